//! NumPy arrays.

use std::io::{self, Read};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use bytemuck::Pod;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use rayon::prelude::*;
use ryvas_core::{Bits, Buffer, Dense, Error, Real, Result, Rows};

use super::Element;
use crate::fault::{catching, damaged, in_file};
use crate::parallel::pieces;
use crate::source::Source;
use crate::target::Sink;

/// The longest header, and the most brackets in it. The parser of Python literals recurses into each.
const MAX_HEADER: usize = 1 << 14;
const MAX_BRACKETS: usize = 4;

/// What the header of an array says.
pub(super) struct Header {
    pub(super) kind: TypeChar,
    /// The bytes in one value.
    pub(super) size: usize,
    is_big_endian: bool,
    is_column_major: bool,
    shape: Vec<u64>,
    /// The number of values.
    pub(super) count: usize,
    /// Where the values start.
    start: usize,
}

impl Header {
    /// Reads the header of an array that is `length` bytes long in all, and checks that the values fit.
    pub(super) fn read(stream: &mut dyn Read, length: u64) -> Result<Self> {
        let mut bytes = vec![0; 12];
        stream.read_exact(&mut bytes).map_err(damaged)?;
        let start = match bytes[..] {
            [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _, a, b, ..] => {
                10 + usize::from(u16::from_le_bytes([a, b]))
            }
            [0x93, b'N', b'U', b'M', b'P', b'Y', _, _, a, b, c, d] => {
                12 + u32::from_le_bytes([a, b, c, d]) as usize
            }
            _ => return Err(Error::input("it is not a NumPy array")),
        };
        if !(12..=MAX_HEADER).contains(&start) {
            return Err(damaged(format!("its header claims {start} bytes")));
        }
        bytes.resize(start, 0);
        stream.read_exact(&mut bytes[12..]).map_err(damaged)?;
        let structured =
            || Error::input("it holds records with fields; save a plain array of numbers, or a table");
        if bytes[12..].iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS {
            return Err(structured());
        }
        let header = catching(|| NpyHeader::from_reader(&bytes[..]).map_err(damaged))?;
        let DType::Plain(scalar) = header.dtype() else { return Err(structured()) };
        let size = scalar.num_bytes().filter(|&size| size > 0 && !scalar.uses_pickled_array());
        let size = size.ok_or_else(|| Error::input("it holds Python objects; save an array of numbers"))?;
        let needed = header.shape().iter().try_fold(size as u64, |bytes, &extent| bytes.checked_mul(extent));
        let Some(needed) = needed.filter(|&needed| needed <= length.saturating_sub(start as u64)) else {
            return Err(damaged(format!(
                "it claims the shape {:?}, but has only {length} bytes",
                header.shape()
            )));
        };
        Ok(Self {
            kind: scalar.type_char(),
            size,
            is_big_endian: scalar.endianness() == Endianness::Big,
            is_column_major: header.order() == Order::Fortran,
            shape: header.shape().to_vec(),
            count: needed as usize / size,
            start,
        })
    }

    /// Whether `f32` holds every value exactly.
    pub(super) fn is_narrow(&self) -> bool {
        self.size <= 2 || (self.kind, self.size) == (TypeChar::Float, 4)
    }

    /// Fills `out` with the values in `bytes`, through `convert`.
    pub(super) fn decode<T>(&self, bytes: &[u8], out: &mut [T], convert: impl Fn(f64) -> T) -> Result<()> {
        macro_rules! each {
            ($type:ty, $widen:expr) => {{
                let pairs = out.iter_mut().zip(bytes.as_chunks().0);
                match self.is_big_endian {
                    true => {
                        pairs.for_each(|(out, &bytes)| *out = convert($widen(<$type>::from_be_bytes(bytes))))
                    }
                    false => {
                        pairs.for_each(|(out, &bytes)| *out = convert($widen(<$type>::from_le_bytes(bytes))))
                    }
                }
            }};
        }
        match (self.kind, self.size) {
            (TypeChar::Float, 2) => each!(half::f16, half::f16::to_f64),
            (TypeChar::Float, 4) => each!(f32, f64::from),
            (TypeChar::Float, 8) => each!(f64, f64::from),
            (TypeChar::Int, 1) => each!(i8, f64::from),
            (TypeChar::Int, 2) => each!(i16, f64::from),
            (TypeChar::Int, 4) => each!(i32, f64::from),
            (TypeChar::Int, 8) => each!(i64, |value| value as f64),
            (TypeChar::Uint | TypeChar::Bool, 1) => each!(u8, f64::from),
            (TypeChar::Uint, 2) => each!(u16, f64::from),
            (TypeChar::Uint, 4) => each!(u32, f64::from),
            (TypeChar::Uint, 8) => each!(u64, |value| value as f64),
            (TypeChar::Complex, _) => return Err(Error::input(COMPLEX)),
            (TypeChar::Float, _) => {
                return Err(Error::input(
                    "it holds long doubles, which differ between machines; save float64",
                ));
            }
            _ => {
                return Err(Error::input(
                    "it holds text, dates or raw bytes; save an array of numbers, or a table",
                ));
            }
        }
        Ok(())
    }

    /// The numbers of rows and columns. A vector is one column.
    fn rows_and_width(&self) -> Result<(usize, usize)> {
        match self.shape[..] {
            [rows] => Ok((rows as usize, 1)),
            [_, 0] => Err(Error::input("the rows have no columns")),
            [rows, width] => Ok((rows as usize, width as usize)),
            _ => Err(Error::input(format!(
                "it has {} dimensions, of shape {:?}; reshape it to rows by columns",
                self.shape.len(),
                self.shape
            ))),
        }
    }

    /// Converts the whole array into `out`, row after row.
    fn fill<T: Real>(&self, source: &Source, out: &mut [T]) -> Result<()> {
        const VALUES: usize = 1 << 18;
        let (rows, width) = self.rows_and_width()?;
        let height = (VALUES / width).max(1);
        let bytes =
            |values: Range<usize>| self.start + values.start * self.size..self.start + values.end * self.size;
        out.par_chunks_mut(height * width).enumerate().try_for_each(|(block, out)| {
            let first = block * height;
            if !self.is_column_major {
                let range = bytes(first * width..first * width + out.len());
                self.decode(&source[range.clone()], out, T::from_f64)?;
                source.release(range);
                return Ok(());
            }
            let mut strip = vec![T::ZERO; out.len() / width];
            for column in 0..width {
                let start = column * rows + first;
                self.decode(&source[bytes(start..start + strip.len())], &mut strip, T::from_f64)?;
                out[column..].iter_mut().step_by(width).zip(&strip).for_each(|(out, &value)| *out = value);
            }
            Ok(())
        })
    }
}

pub(super) const COMPLEX: &str = "it holds complex numbers; save their real parts or magnitudes";

/// Values that lie in a file as they would in memory.
struct InPlace<T> {
    source: Source,
    bytes: Range<usize>,
    values: PhantomData<T>,
}

impl<T: Pod> AsRef<[T]> for InPlace<T> {
    fn as_ref(&self) -> &[T] {
        bytemuck::cast_slice(&self.source[self.bytes.clone()])
    }
}

pub(crate) fn read(source: &Source) -> Result<Rows<'static>> {
    read_shards(&[(PathBuf::new(), source.clone())])
}

/// Stacks arrays of one width.
pub(crate) fn read_shards(shards: &[(PathBuf, Source)]) -> Result<Rows<'static>> {
    let (mut arrays, mut common_width) = (Vec::new(), None);
    for (name, source) in shards {
        let header =
            Header::read(&mut &source[..], source.len() as u64).map_err(|error| in_file(name, error))?;
        let (_, width) = header.rows_and_width().map_err(|error| in_file(name, error))?;
        let common = *common_width.get_or_insert(width);
        if width != common {
            return Err(in_file(
                name,
                format!("it has {width} columns, but the shards before it have {common}"),
            ));
        }
        arrays.push((header, source));
    }
    let Some(width) = common_width.filter(|_| arrays.iter().any(|(header, _)| header.count > 0)) else {
        return Err(Error::input("it has no rows"));
    };
    if arrays.iter().all(|(header, _)| header.kind == TypeChar::Bool) {
        let dense = stack::<f32>(&arrays, width)?;
        let values = dense.values();
        Ok(Bits::from_fn(dense.len(), width, |row, column| values[row * width + column] != 0.0)?.into())
    } else if arrays.iter().all(|(header, _)| header.is_narrow()) {
        Ok(stack::<f32>(&arrays, width)?.into())
    } else {
        Ok(stack::<f64>(&arrays, width)?.into())
    }
}

fn stack<T: Real + Pod>(arrays: &[(Header, &Source)], width: usize) -> Result<Dense<'static, T>> {
    if let [(header, source)] = arrays {
        let bytes = header.start..header.start + header.count * header.size;
        let is_native = (header.kind, header.size) == (TypeChar::Float, size_of::<T>())
            && header.is_big_endian == cfg!(target_endian = "big")
            && !header.is_column_major;
        if is_native && bytemuck::try_cast_slice::<u8, T>(&source[bytes.clone()]).is_ok() {
            let values = InPlace { source: Source::clone(source), bytes, values: PhantomData };
            return Dense::new(Buffer::Shared(Arc::new(values)), width);
        }
    }
    let counts = || arrays.iter().map(|(header, _)| header.count);
    let mut values = vec![T::ZERO; counts().sum()];
    for ((header, source), out) in arrays.iter().zip(pieces(&mut values, counts())) {
        header.fill(source, out)?;
    }
    Dense::new(values, width)
}

/// Writes an array whose shape is the Python tuple of `extents`.
pub(super) fn write<T: Element>(out: Sink<'_>, values: &[T], extents: &str) -> io::Result<()> {
    let order = if cfg!(target_endian = "big") { '>' } else { '<' };
    let (kind, size) = (T::KIND, size_of::<T>());
    let header =
        format!("{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': ({extents}), }}");
    // The values start at byte 128, aligned for mapping.
    out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
    writeln!(out, "{header:117}")?;
    out.write_all(bytemuck::cast_slice(values))
}
