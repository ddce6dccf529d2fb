//! Records of delimited text, split into fields.
//!
//! The `csv` crate reads a quote that is never closed as a long cell, and takes neither runs of spaces as a
//! delimiter nor a space before a quote. It is the independent check in our tests.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use memchr::{memchr, memchr3};

use crate::Delimiter;
use crate::limits::{MAX_COLUMNS, MAX_LINE};

impl Delimiter {
    /// The delimiter's byte, unless it is a run of spaces.
    pub(crate) fn byte(self) -> Option<u8> {
        match self {
            Self::Comma => Some(b','),
            Self::Semicolon => Some(b';'),
            Self::Tab => Some(b'\t'),
            Self::Pipe => Some(b'|'),
            Self::Colon => Some(b':'),
            Self::Space | Self::Aligned => None,
        }
    }

    /// Whether a field ends before these bytes.
    fn ends_field(self, rest: &[u8]) -> bool {
        match (self, rest) {
            (_, [] | [b'\n' | b'\r', ..]) | (Self::Space, [b' ' | b'\t', ..]) => true,
            (Self::Aligned, [b'\t', ..] | [b' '] | [b' ', b' ' | b'\t' | b'\n' | b'\r', ..]) => true,
            (_, [first, ..]) => self.byte() == Some(*first),
        }
    }
}

/// Why a record cannot be split.
#[derive(Clone, Copy, Debug)]
pub(super) enum Unsplit {
    OpenQuote,
    TooLong,
}

/// The fields of one record at a time. Blank lines are no records, so any kind of line end will do.
pub(super) struct Splitter<'a> {
    bytes: &'a [u8],
    /// The last record, without its line end. The next is sought after it.
    pub(super) record: Range<usize>,
    /// Each field, without its quotes.
    pub(super) spans: Vec<Range<usize>>,
    /// The fields that hold doubled quotes.
    escaped: Vec<usize>,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(bytes: &'a [u8], start: usize) -> Self {
        Self { bytes, record: start..start, spans: Vec::new(), escaped: Vec::new() }
    }

    /// Where the next record starts; the end of the text if there is none.
    #[inline]
    pub(super) fn next_start(&self) -> usize {
        let rest = &self.bytes[self.record.end..];
        self.record.end + rest.iter().position(|byte| !matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len())
    }

    /// The end of the line at `start`, unless it holds a quote.
    #[inline]
    fn plain_line_end(&self, start: usize) -> Option<usize> {
        let rest = &self.bytes[start..self.bytes.len().min(start + MAX_LINE)];
        match memchr3(b'\n', b'\r', b'"', rest) {
            Some(length) => (rest[length] != b'"').then_some(start + length),
            None => (rest.len() < MAX_LINE).then_some(self.bytes.len()),
        }
    }

    /// Passes over the next record if it is a line of `count` unquoted fields, which is quicker than splitting it.
    #[inline]
    pub(super) fn skip_plain(&mut self, delimiter: Delimiter, count: usize) -> bool {
        let start = self.next_start();
        let Some((byte, end)) = delimiter.byte().zip(self.plain_line_end(start)) else { return false };
        let fits = memchr::memchr_iter(byte, &self.bytes[start..end]).count() + 1 == count;
        if fits {
            self.record = start..end;
        }
        fits
    }

    /// Splits the next record, and tells whether there was one.
    #[inline]
    pub(super) fn advance(&mut self, delimiter: Delimiter) -> Result<bool, Unsplit> {
        let start = self.next_start();
        self.record = start..start;
        self.spans.clear();
        self.escaped.clear();
        if start == self.bytes.len() {
            return Ok(false);
        }
        match delimiter.byte().zip(self.plain_line_end(start)).filter(|(_, end)| end - start <= MAX_COLUMNS) {
            Some((byte, end)) => {
                self.record.end = end;
                ryvas_core::vectorized!(simd => self.split_plain(simd, byte));
            }
            None => self.split_any(delimiter)?,
        }
        Ok(true)
    }

    #[inline(always)]
    fn split_plain<S: Simd>(&mut self, simd: S, delimiter: u8) {
        let (mut start, end) = (self.record.start, self.record.end);
        for first in self.record.clone().step_by(64) {
            let mut found = load(simd, self.bytes, first).simd_eq(delimiter).to_bitmask();
            found &= u64::MAX >> 64usize.saturating_sub(end - first);
            while found != 0 {
                let at = first + found.trailing_zeros() as usize;
                self.spans.push(start..at);
                (start, found) = (at + 1, found & (found - 1));
            }
        }
        self.spans.push(start..end);
    }

    fn split_any(&mut self, delimiter: Delimiter) -> Result<(), Unsplit> {
        let (limit, byte) = (self.record.start + MAX_LINE, delimiter.byte());
        let bytes = &self.bytes[..self.bytes.len().min(limit)];
        let after_blanks = |at: usize| {
            at + bytes[at..].iter().take_while(|&&it| matches!(it, b' ' | b'\t') && Some(it) != byte).count()
        };
        let mut at = if byte.is_some() { self.record.start } else { after_blanks(self.record.start) };
        loop {
            let opening = after_blanks(at);
            let quoted =
                (bytes.get(opening) == Some(&b'"')).then(|| closing_quote(bytes, opening)).transpose()?;
            let after = |closing: usize| if byte.is_some() { after_blanks(closing + 1) } else { closing + 1 };
            // Quotes that do not enclose the whole field are part of its text.
            if let Some(closing) = quoted.filter(|&closing| delimiter.ends_field(&bytes[after(closing)..])) {
                self.escaped.extend(bytes[opening + 1..closing].contains(&b'"').then_some(self.spans.len()));
                self.spans.push(opening + 1..closing);
                at = after(closing);
            } else {
                let end = match byte {
                    Some(byte) => memchr3(byte, b'\n', b'\r', &bytes[at..]).map(|length| at + length),
                    None => (at..bytes.len()).find(|&end| delimiter.ends_field(&bytes[end..])),
                };
                self.spans.push(at..end.unwrap_or(bytes.len()));
                at = end.unwrap_or(bytes.len());
            }
            at = if byte.is_some() { at } else { after_blanks(at) };
            if at == limit || self.spans.len() > MAX_COLUMNS {
                return Err(Unsplit::TooLong);
            }
            if matches!(bytes.get(at), None | Some(b'\n' | b'\r')) {
                self.record.end = at;
                return Ok(());
            }
            at += usize::from(byte.is_some());
        }
    }

    /// Each field, with any doubled quotes still doubled.
    pub(super) fn raw_fields(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.spans.iter().map(|span| &self.bytes[span.clone()])
    }

    pub(super) fn first_byte(&self) -> Option<u8> {
        self.bytes.get(self.record.start).copied()
    }
}

/// The 64 bytes from `start` on, padded with zeros.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, bytes: &[u8], start: usize) -> u8x64<S> {
    if let Some(whole) = bytes[start..].first_chunk::<64>() {
        return u8x64::from_slice(simd, whole);
    }
    let mut padded = [0; 64];
    padded[..bytes.len() - start].copy_from_slice(&bytes[start..]);
    u8x64::from_slice(simd, &padded)
}

fn closing_quote(bytes: &[u8], opening: usize) -> Result<usize, Unsplit> {
    let mut at = opening + 1;
    loop {
        at += memchr(b'"', &bytes[at..]).ok_or(Unsplit::OpenQuote)?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Ok(at);
        }
        at += 2;
    }
}

/// A [`Splitter`] over checked text, whose fields are strings.
pub(super) struct Fields<'a> {
    text: &'a str,
    pub(super) splitter: Splitter<'a>,
    /// The fields that held doubled quotes. Their spans lie past the end of `text`, and continue here.
    unescaped: String,
}

impl<'a> Fields<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, splitter: Splitter::new(text.as_bytes(), 0), unescaped: String::new() }
    }

    /// Call once after the splitter has advanced.
    #[inline]
    pub(super) fn unescape(&mut self) {
        self.unescaped.clear();
        for &field in &self.splitter.escaped {
            let (span, start) = (&mut self.splitter.spans[field], self.unescaped.len());
            self.unescaped.push_str(&self.text[span.clone()].replace("\"\"", "\""));
            *span = self.text.len() + start..self.text.len() + self.unescaped.len();
        }
    }

    #[inline]
    pub(super) fn get(&self, field: usize) -> &str {
        let span = self.splitter.spans[field].clone();
        match span.end > self.text.len() {
            false => &self.text[span],
            true => &self.unescaped[span.start - self.text.len()..span.end - self.text.len()],
        }
    }

    /// The record, if it is `count` fields without quotes.
    pub(super) fn plain(&self, count: usize) -> Option<&str> {
        let record = &self.text[self.splitter.record.clone()];
        (count > 0 && self.splitter.spans.len() == count && !record.contains('"')).then_some(record)
    }

    /// The record as it is in the file, with its line end.
    pub(super) fn raw(&self) -> &str {
        let record = self.splitter.record.clone();
        let rest = &self.text[record.end..];
        &self.text[record.start..record.end + if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) }]
    }
}
