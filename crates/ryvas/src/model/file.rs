//! A model as bytes: a signature, a version, a checksum, and then MessagePack.

use ryvas_core::{Error, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::Model;

const SIGNATURE: &[u8] = b"ryvas model\n";
/// Later releases read every earlier version.
const VERSION: u32 = 1;

impl Model {
    /// The model as a file holds it.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = [SIGNATURE, &VERSION.to_le_bytes(), &[0; 8]].concat();
        let start = bytes.len();
        rmp_serde::encode::write_named(&mut bytes, self)
            .map_err(|error| Error::input(format!("cannot save the model: {error}")))?;
        let checksum = xxh3_64(&bytes[start..]);
        bytes[start - 8..start].copy_from_slice(&checksum.to_le_bytes());
        Ok(bytes)
    }

    /// Reads what [`Model::to_bytes`] wrote. Fails on anything truncated or damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Error::input("the model is truncated or damaged; fit it again");
        let bytes = bytes
            .strip_prefix(SIGNATURE)
            .ok_or_else(|| Error::input("it is not a model that --save wrote"))?;
        let (version, bytes) = bytes.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(Error::input(format!(
                "the model has version {version}, and this ryvas reads version {VERSION}"
            )));
        }
        let (checksum, body) = bytes.split_first_chunk().ok_or_else(damaged)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(damaged());
        }
        let model: Self = rmp_serde::from_slice(body)
            .map_err(|error| Error::input(format!("the model cannot be read: {error}")))?;
        let groups = model.within.as_ref().map_or(1, |(_, names)| names.len());
        let is_sound = model.assigners.len() == groups
            && model.assigners.iter().flatten().all(|assigner| assigner.is_sound());
        if is_sound && model.source.is_sound() { Ok(model) } else { Err(damaged()) }
    }
}

/// Keeps a recipe in its own versioned form.
pub(super) mod as_toml {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use crate::Recipe;

    pub(crate) fn serialize<S: Serializer>(recipe: &Recipe, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&recipe.to_toml().map_err(ser::Error::custom)?)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Recipe, D::Error> {
        Recipe::from_toml(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
