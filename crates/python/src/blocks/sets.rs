use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use ryvas::minhash::{self, Dedup, Sets, Shingles, fingerprints};
use ryvas::{Error, Result};

use crate::data::{Array, matrix};
use crate::running::execute;

/// The hashes of each text's words.
struct Words(Vec<PyBackedStr>);

impl Sets for Words {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn read(&self, row: usize, out: &mut Vec<u64>) -> Result<()> {
        ryvas::io::word_hashes(&self.0[row], out);
        Ok(())
    }
}

/// Each text's band keys; all 0 for an empty text.
#[pyfunction]
pub(crate) fn band_keys(
    py: Python<'_>,
    texts: Vec<PyBackedStr>,
    shingle: usize,
    threshold: f64,
    hashes: usize,
    seed: u64,
    threads: usize,
) -> PyResult<Array<'_>> {
    let words = Words(texts);
    let (keys, bands) = execute(py, threads, |control| {
        let parameters = Dedup::new(threshold)?.with_hashes(hashes)?.with_seed(seed);
        let (banding, sets) = (parameters.banding()?, Shingles::new(&words, shingle)?);
        Ok((banding.keys(&fingerprints(&sets, parameters.minhash(), control)?)?, banding.bands()))
    })?;
    matrix(py, keys, bands)
}

/// Pairs that connect the similar texts of each bucket. Bucket i is `members[starts[i]..starts[i + 1]]`.
#[pyfunction]
pub(crate) fn verify_buckets<'py>(
    py: Python<'py>,
    texts: Vec<PyBackedStr>,
    members: PyReadonlyArray1<'py, u32>,
    starts: PyReadonlyArray1<'py, usize>,
    shingle: usize,
    threshold: f64,
    threads: usize,
) -> PyResult<Array<'py>> {
    let (words, members, starts) = (Words(texts), members.as_slice()?, starts.as_slice()?);
    let pairs = execute(py, threads, |control| {
        let buckets: Option<Vec<&[u32]>> =
            starts.windows(2).map(|ends| members.get(ends[0]..ends[1])).collect();
        let buckets =
            buckets.ok_or_else(|| Error::input("the buckets' starts must rise within their members"))?;
        minhash::verify_buckets(&Shingles::new(&words, shingle)?, &buckets, threshold, control)
    })?;
    matrix(py, pairs.into_flattened(), 2)
}
