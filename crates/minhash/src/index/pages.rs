//! A file as a sequence of little-endian 64-bit words, in pages that each end with a checksum.

use std::fs::File;
use std::io;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(super) const PAGE_BYTES: u64 = 1024;
/// The words of a page, without its checksum.
pub(super) const PAGE_WORDS: u64 = PAGE_BYTES / 8 - 1;
/// The bytes that a writer gathers for one call.
pub(super) const WRITE_BYTES: usize = 64 << 10;

/// The error of a file whose content is wrong.
pub(super) fn damaged(how: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("the index is damaged ({how}); build it again"))
}

#[cfg(unix)]
pub(super) fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(unix)]
pub(super) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, offset)
}

#[cfg(windows)]
pub(super) fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let read = std::os::windows::fs::FileExt::seek_read(file, bytes, offset)?;
    if read == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

#[cfg(windows)]
pub(super) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    let written = std::os::windows::fs::FileExt::seek_write(file, bytes, offset)?;
    if written == bytes.len() { Ok(()) } else { Err(io::ErrorKind::WriteZero.into()) }
}

/// The pages of one index. Checksums cover its digest and the page's number, so a page from elsewhere fails.
#[derive(Clone, Copy)]
pub(super) struct Pages<'a> {
    pub(super) file: &'a File,
    pub(super) digest: u64,
}

impl<'a> Pages<'a> {
    fn checksum(&self, page: u64, content: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(content, self.digest.wrapping_add(page)).to_le_bytes()
    }

    /// Some `bytes` of the section that starts at page `first`.
    pub(super) fn read_bytes(&self, first: u64, bytes: Range<u64>) -> io::Result<Vec<u8>> {
        let size = 8 * PAGE_WORDS;
        let pages = first + bytes.start / size..first + bytes.end.div_ceil(size);
        let mut raw = vec![0; ((pages.end - pages.start) * PAGE_BYTES) as usize];
        read_at(self.file, &mut raw, pages.start * PAGE_BYTES)?;
        for (at, page) in pages.enumerate() {
            let (start, size) = (at * PAGE_BYTES as usize, size as usize);
            if raw[start + size..][..8] != self.checksum(page, &raw[start..start + size]) {
                return Err(damaged(&format!("page {page} fails its checksum")));
            }
            raw.copy_within(start..start + size, at * size);
        }
        raw.drain(..(bytes.start % size) as usize);
        raw.truncate((bytes.end - bytes.start) as usize);
        Ok(raw)
    }

    /// Some `words` of the section that starts at page `first`.
    pub(super) fn read_words(&self, first: u64, words: Range<u64>) -> io::Result<Vec<u64>> {
        let bytes = self.read_bytes(first, 8 * words.start..8 * words.end)?;
        Ok(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }

    /// Starts to write the section at page `first`.
    pub(super) fn section(self, first: u64) -> Section<'a> {
        Section { pages: self, page: first, pending: Vec::with_capacity(WRITE_BYTES) }
    }
}

/// Writes consecutive pages.
pub(super) struct Section<'a> {
    pages: Pages<'a>,
    /// The page that is being filled.
    page: u64,
    pending: Vec<u8>,
}

impl Section<'_> {
    /// The bytes that the page being filled still takes.
    fn room(&self) -> usize {
        8 * PAGE_WORDS as usize - self.pending.len() % PAGE_BYTES as usize
    }

    #[inline]
    pub(super) fn write(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some(filling) = bytes.split_off(..self.room()) {
            self.pending.extend_from_slice(filling);
            let content = &self.pending[self.pending.len() - 8 * PAGE_WORDS as usize..];
            self.pending.extend(self.pages.checksum(self.page, content));
            self.page += 1;
            if self.pending.len() == WRITE_BYTES {
                self.flush()?;
            }
        }
        self.pending.extend_from_slice(bytes);
        Ok(())
    }

    /// Fills the last page with zeros.
    pub(super) fn finish(mut self) -> io::Result<()> {
        if !self.pending.len().is_multiple_of(PAGE_BYTES as usize) {
            self.write(&vec![0; self.room()])?;
        }
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        write_at(self.pages.file, &self.pending, self.page * PAGE_BYTES - self.pending.len() as u64)?;
        self.pending.clear();
        Ok(())
    }
}
