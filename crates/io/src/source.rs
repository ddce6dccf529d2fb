//! The bytes of an input: mapped where possible, and unpacked if they are compressed.

use std::fs::File;
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use ryvas_core::Result;
use tempfile::{SpooledData, SpooledTempFile};

use crate::fault::{damaged, plain};
use crate::limits::{check_unpacked, max_unpacked};

/// A stream longer than this goes to a temporary file, which is then mapped.
const MAX_IN_MEMORY: usize = 32 << 20;

/// The contents of a file. Clones share them.
#[derive(Clone)]
pub(crate) enum Source {
    Mapped(Arc<Mmap>),
    Held(Arc<Vec<u8>>),
}

impl Source {
    /// Opens a file, or standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let open = || {
            if path == Path::new("-") {
                return Self::spool(&mut io::stdin().lock());
            }
            let mut file = File::open(path)?;
            let about = file.metadata()?;
            // Small files are cheaper to read, and a folder may hold more of them than a process may map.
            if about.is_file() && about.len() >= 1 << 16 { Self::map(&file) } else { Self::spool(&mut file) }
        };
        open().map_err(plain)?.unpacked()
    }

    #[allow(unsafe_code)]
    fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the map is read-only, and we never write to an input. That no other process changes the
        // file meanwhile is a documented condition of `read`.
        unsafe { Mmap::map(file) }.map(|map| Self::Mapped(Arc::new(map)))
    }

    fn spool(stream: &mut dyn Read) -> io::Result<Self> {
        let mut spool = io::BufWriter::with_capacity(1 << 16, SpooledTempFile::new(MAX_IN_MEMORY));
        io::copy(stream, &mut spool)?;
        match spool.into_inner()?.into_inner() {
            SpooledData::InMemory(bytes) => Ok(bytes.into_inner().into()),
            SpooledData::OnDisk(file) => Self::map(&file),
        }
    }

    fn unpacked(self) -> Result<Self> {
        let decoder: Box<dyn Read> = match *self {
            [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(&*self)),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Box::new(zstd::Decoder::with_buffer(&*self).map_err(damaged)?)
            }
            _ => return Ok(self),
        };
        let unpacked = Self::spool(&mut decoder.take(max_unpacked(self.len()) + 1)).map_err(|error| {
            // The system's errors concern the temporary file, and the decoders' the input.
            if error.raw_os_error().is_some() {
                plain(format!("cannot unpack it: {error}"))
            } else {
                damaged(error)
            }
        })?;
        check_unpacked(unpacked.len() as u64, self.len())?;
        Ok(unpacked)
    }

    /// Hands mapped pages back to the system, so that a large file never counts as our memory all at once.
    #[allow(unsafe_code)]
    pub(crate) fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        if let Self::Mapped(map) = self {
            // SAFETY: the pages of a read-only, shared map of a file come back unchanged when next read.
            // It is only advice, so a failure does not matter.
            let _ = unsafe {
                map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len())
            };
        }
    }
}

impl From<Vec<u8>> for Source {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Held(Arc::new(bytes))
    }
}

impl Deref for Source {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Held(bytes) => bytes,
        }
    }
}

impl AsRef<[u8]> for Source {
    fn as_ref(&self) -> &[u8] {
        self
    }
}
