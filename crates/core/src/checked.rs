/// Implements serde for a type so that loading runs its `fn checked(self) -> Result<Self>`.
///
/// The type derives both traits with `serde(remote = "Self")`, which turns the derived code into inherent
/// functions for this macro to wrap. Everything is conditional on the calling crate's `serde` feature.
#[macro_export]
macro_rules! checked_serde {
    ($name:ty $(, $parameter:ident : $bound:path)?) => {
        #[cfg(feature = "serde")]
        impl$(<$parameter: $bound + serde::Serialize>)? serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> ::core::result::Result<S::Ok, S::Error> {
                Self::serialize(self, serializer)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de $(, $parameter: $bound + serde::Deserialize<'de>)?> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> ::core::result::Result<Self, D::Error> {
                Self::deserialize(deserializer)?.checked().map_err(serde::de::Error::custom)
            }
        }
    };
}
