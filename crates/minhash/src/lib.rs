//! Finds similar sets, such as texts and baskets: MinHash fingerprints, near-duplicate groups, and an index
//! on disk. Embeddings are deduplicated by cosine.
//!
//! ```
//! use ryvas_minhash::{Control, Dedup, dedup};
//!
//! let baskets: Vec<Vec<u64>> = vec![vec![1, 2, 3, 4, 5], vec![7, 8, 9], vec![1, 2, 3, 4]];
//! let found = dedup(&baskets, &Dedup::new(0.75)?, &Control::default())?;
//! assert_eq!(found.groups, [0, 1, 0]);
//! assert_eq!(found.keep, [true, true, false]);
//! # Ok::<(), ryvas_minhash::Error>(())
//! ```
//!
//! A job that spans machines can take the steps of [`dedup`] itself: [`fingerprints`] and [`Banding::keys`] on
//! each batch, then [`verify_buckets`] or [`verify_pairs`] on the rows that share a key.

mod banding;
mod dedup;
mod fingerprint;
mod index;
mod sets;

pub use banding::Banding;
pub use dedup::{Dedup, Duplicates, dedup, dedup_dense, verify_buckets, verify_pairs};
pub use fingerprint::{EMPTY, Fingerprints, Match, MinHash, estimate, fingerprints};
pub use index::{Description, Index, build_index};
pub use ryvas_core::{Control, Dense, Error, Result, Rows, Sparse};
pub use sets::{Items, Sets, Shingles};
