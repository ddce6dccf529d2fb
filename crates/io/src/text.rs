//! Documents, their words, and counts of them.

pub(crate) mod baskets;
mod documents;
mod vocabulary;
mod words;

pub use documents::Documents;
pub use vocabulary::{Terms, Vocabulary};
pub use words::{for_each_word, word_hashes};
