//! SciPy's sparse matrices, which are zip archives of NumPy arrays.

use std::io::{Cursor, Read};

use ryvas_core::{Error, Real, Result, Rows, Sparse};
use zip::ZipArchive;

use super::npy::{self, Header};
use super::sparse::{from_cells, from_rows};
use crate::fault::{damaged, quoted};
use crate::limits::{check_unpacked, declared_rows, declared_width};
use crate::source::Source;

/// Opens an archive, unless it would expand past the limit.
pub(crate) fn open_archive(bytes: &[u8]) -> Result<ZipArchive<Cursor<&[u8]>>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut unpacked = 0u64;
    for member in 0..archive.len() {
        unpacked = unpacked.saturating_add(archive.by_index_raw(member).map_err(damaged)?.size());
    }
    check_unpacked(unpacked, bytes.len())?;
    Ok(archive)
}

struct Arrays<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    file_bytes: usize,
}

pub(crate) fn read(source: &Source) -> Result<Rows<'static>> {
    let mut arrays = Arrays { archive: open_archive(source)?, file_bytes: source.len() };
    if arrays.archive.len() == 1 {
        let (member, mut bytes) = (arrays.archive.by_index(0).map_err(damaged)?, Vec::new());
        let size = member.size();
        member.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        return npy::read(&bytes.into());
    }
    if arrays.archive.index_for_name("format.npy").is_none() {
        return Err(Error::input(
            "it holds several arrays and is no SciPy sparse matrix; save the one that you mean as .npy",
        ));
    }
    match arrays.with("data", |header, _| Ok(header.is_narrow()))? {
        true => arrays.sparse::<f32>().map(Rows::from),
        false => arrays.sparse::<f64>().map(Rows::from),
    }
}

impl Arrays<'_> {
    fn with<T>(&self, name: &str, read: impl FnOnce(&Header, &mut dyn Read) -> Result<T>) -> Result<T> {
        let mut archive = self.archive.clone();
        let mut member =
            archive.by_name(&format!("{name}.npy")).map_err(|error| damaged(format!("{name}: {error}")))?;
        let length = member.size();
        read(&Header::read(&mut member, length)?, &mut member)
    }

    fn values<T: Clone + Default>(&self, name: &str, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        const VALUES: usize = 1 << 14;
        self.with(name, |header, stream| {
            let (mut values, mut bytes) = (vec![T::default(); header.count], Vec::new());
            for out in values.chunks_mut(VALUES) {
                bytes.resize(out.len() * header.size, 0);
                stream.read_exact(&mut bytes).map_err(damaged)?;
                header.decode(&bytes, out, &convert)?;
            }
            // Reaching the end verifies the checksum.
            stream.read(&mut [0]).map_err(damaged)?;
            Ok(values)
        })
    }

    /// An array of positions. A negative one becomes too large, which the matrix then refuses.
    fn positions(&self, name: &str) -> Result<Vec<u32>> {
        self.values(name, |value| if value < 0.0 { u32::MAX } else { value as u32 })
    }

    fn sparse<T: Real>(&self) -> Result<Sparse<'static, T>> {
        let layout = self.with("format", |_, stream| {
            let mut name = Vec::new();
            stream.take(64).read_to_end(&mut name).map_err(damaged)?;
            name.retain(|&byte| byte != 0);
            Ok(name)
        })?;
        let [rows, width] = self.values("shape", |extent| extent as u64)?[..] else {
            return Err(Error::input("the sparse array does not have two dimensions; reshape it"));
        };
        let (rows, width) = (declared_rows(rows, self.file_bytes)?, declared_width(width)?);
        let with_data = |name: &str| {
            let (positions, data) = rayon::join(|| self.positions(name), || self.values("data", T::from_f64));
            Ok::<_, Error>((positions?, data?))
        };
        let compressed = |major: usize, minor: usize| {
            let ((positions, data), offsets) =
                (with_data("indices")?, self.values("indptr", |at| at as usize)?);
            if offsets.len() != major + 1 {
                return Err(damaged("its offsets do not match its shape"));
            }
            from_rows(offsets, positions, data, minor)
        };
        match &layout[..] {
            b"csr" => compressed(rows, width),
            b"csc" => {
                let by_column = compressed(width, rows)?;
                let columns: Vec<u32> = (0..width)
                    .flat_map(|at| std::iter::repeat_n(at as u32, by_column.row(at).0.len()))
                    .collect();
                from_cells(rows, width, by_column.columns(), &columns, by_column.values())
            }
            b"coo" => {
                let (columns, data) = with_data("col")?;
                from_cells(rows, width, &self.positions("row")?, &columns, &data)
            }
            other => Err(Error::input(format!("its layout is {}; save it after .tocsr()", quoted(other)))),
        }
    }
}
