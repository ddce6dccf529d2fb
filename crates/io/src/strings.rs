use std::fmt;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A list of strings in one allocation.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    /// The number of strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One string. Panics past the end, as indexing does.
    pub fn get(&self, at: usize) -> &str {
        &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
    }

    /// Each string in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|at| self.get(at))
    }

    /// Appends a string.
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    /// The position of each string; of the last, where one is repeated.
    pub(crate) fn positions(&self) -> HashMap<&str, u32> {
        self.iter().zip(0..).collect()
    }
}

impl<S: AsRef<str>> Extend<S> for Strings {
    fn extend<I: IntoIterator<Item = S>>(&mut self, strings: I) {
        strings.into_iter().for_each(|string| self.push(string.as_ref()));
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        all.extend(strings);
        all
    }
}

impl fmt::Debug for Strings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl Serialize for Strings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<String>::deserialize(deserializer).map(Self::from_iter)
    }
}

/// Numbers distinct strings as they come.
#[derive(Default)]
pub(crate) struct Interner {
    codes: HashMap<Box<str>, u32>,
    strings: Strings,
}

impl Interner {
    pub(crate) fn code(&mut self, string: &str) -> u32 {
        if let Some(&code) = self.codes.get(string) {
            return code;
        }
        let code = self.strings.len() as u32;
        self.codes.insert(string.into(), code);
        self.strings.push(string);
        code
    }

    pub(crate) fn finish(self) -> Strings {
        self.strings
    }
}

/// The distinct strings of several lists, sorted (by value if all are numbers), and where each list's went.
pub(crate) fn merge_sorted(lists: &[&Strings]) -> (Strings, Vec<Vec<u32>>) {
    let mut interner = Interner::default();
    let mut places: Vec<Vec<u32>> =
        lists.iter().map(|list| list.iter().map(|string| interner.code(string)).collect()).collect();
    let distinct = interner.finish();
    let values: Option<Vec<f64>> = distinct.iter().map(|string| string.parse().ok()).collect();
    let mut order: Vec<usize> = (0..distinct.len()).collect();
    order.par_sort_unstable_by(|&a, &b| {
        let by_value = values.as_ref().map_or(std::cmp::Ordering::Equal, |all| all[a].total_cmp(&all[b]));
        by_value.then_with(|| distinct.get(a).cmp(distinct.get(b)))
    });
    let mut ranks = vec![0; order.len()];
    (0..).zip(&order).for_each(|(rank, &code)| ranks[code] = rank);
    places.iter_mut().flatten().for_each(|code| *code = ranks[*code as usize]);
    (order.iter().map(|&code| distinct.get(code)).collect(), places)
}
