//! Text files as blocks of whole lines, and lines as words and numbers.

use std::fmt::Display;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memchr_iter};
use ryvas_core::{Error, Result};

use crate::fault::quoted;
use crate::limits::MAX_LINE;
use crate::parallel::stream;
use crate::source::Source;

/// About how many bytes one thread takes at a time.
pub(crate) const BLOCK: usize = 1 << 20;

/// A text file in UTF-8. Its bytes are checked only where they become strings.
#[derive(Clone)]
pub(crate) struct Text {
    pub(crate) source: Source,
    /// Where the text starts, after any byte-order mark.
    pub(crate) start: usize,
    newline: u8,
}

impl Text {
    pub(crate) fn new(source: Source, label: Option<&str>) -> Result<Self> {
        let named = label.map_or(Some(UTF_8), |label| {
            Encoding::for_label(label.as_bytes()).or(Encoding::for_label(label.replace('-', "").as_bytes()))
        });
        let named = named.ok_or_else(|| {
            Error::parameter("encoding", "must be a label such as utf-8, utf-16, windows-1252 or shift_jis")
        })?;
        let (source, start) = match Encoding::for_bom(&source).unwrap_or((named, 0)) {
            (encoding, mark) if encoding == UTF_8 => (source, mark),
            (encoding, mark) => {
                let decoded = encoding.decode_without_bom_handling_and_without_replacement(&source[mark..]);
                let problem =
                    || format!("it is not valid {}; name its encoding with --encoding", encoding.name());
                (decoded.ok_or_else(|| Error::input(problem()))?.into_owned().into_bytes().into(), 0)
            }
        };
        let head = &source[..source.len().min(BLOCK)];
        let newline =
            if memchr(b'\n', head).is_none() && memchr(b'\r', head).is_some() { b'\r' } else { b'\n' };
        Ok(Self { source, start, newline })
    }

    pub(crate) fn len(&self) -> usize {
        self.source.len()
    }

    /// The lines from the start of the text.
    pub(crate) fn all_lines(&self) -> Lines<'_> {
        self.lines(self.start..self.len())
    }

    pub(crate) fn lines(&self, range: Range<usize>) -> Lines<'_> {
        Lines { text: self, at: range.start, end: range.end }
    }

    /// Cuts the text from `start` on into blocks of whole lines.
    pub(crate) fn blocks(&self, mut start: usize) -> Result<Vec<Range<usize>>> {
        let mut blocks = Vec::new();
        while start < self.len() {
            let least = self.len().min(start + BLOCK);
            let mut end = least;
            while end < self.len() && (end == least || self.source[end - 1] != self.newline) {
                let window = &self.source[end..self.len().min(end + BLOCK)];
                let next = end + memchr(self.newline, window).map_or(window.len(), |at| at + 1);
                // Reading one page maps its neighbours too.
                self.source.release(end - BLOCK..self.len().min(next + BLOCK));
                end = next;
                if end - least > MAX_LINE {
                    return Err(
                        self.fault(least, format!("it is longer than the limit of {} MiB", MAX_LINE >> 20))
                    );
                }
            }
            blocks.push(start..end);
            start = end;
        }
        Ok(blocks)
    }

    /// Parses the blocks from `start` on in parallel, and hands the results to `consume` in order.
    pub(crate) fn parse_blocks<T: Send>(
        &self,
        start: usize,
        parse: impl Fn(Lines<'_>) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let blocks = self.blocks(start)?;
        let parse_block = |block: usize| {
            let parsed = parse(self.lines(blocks[block].clone()));
            self.source.release(blocks[block].clone());
            parsed
        };
        stream(blocks.len(), parse_block, consume)
    }

    pub(crate) fn str(&self, range: Range<usize>) -> Result<&str> {
        std::str::from_utf8(&self.source[range.clone()]).map_err(|error| {
            let problem = "the text is not UTF-8; name its encoding, as in --encoding windows-1252";
            self.fault(range.start + error.valid_up_to(), problem)
        })
    }

    /// The number, from 1, of the line that holds this byte.
    pub(crate) fn line_number(&self, offset: usize) -> usize {
        memchr_iter(self.newline, &self.source[..offset]).count() + 1
    }

    #[cold]
    pub(crate) fn fault(&self, offset: usize, problem: impl Display) -> Error {
        Error::input(format!("line {}: {problem}", self.line_number(offset)))
    }
}

/// The lines of a stretch of text, without their ends.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    text: &'a Text,
    /// Where the next line starts.
    pub(crate) at: usize,
    end: usize,
}

impl<'a> Lines<'a> {
    /// The bytes that are left.
    pub(crate) fn range(&self) -> Range<usize> {
        self.at..self.end
    }

    /// The next line that is neither blank nor starts with the `comment` mark.
    pub(crate) fn next_filled(&mut self, comment: u8) -> Option<Line<'a>> {
        self.find(|line| line.first().is_some_and(|first| first != comment))
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        let (bytes, at) = (&*self.text.source, self.at);
        let rest = bytes.get(at..self.end).filter(|rest| !rest.is_empty())?;
        let length = memchr(self.text.newline, rest).unwrap_or(rest.len());
        self.at = self.end.min(at + length + 1);
        let end = at + length - usize::from(rest[..length].ends_with(b"\r"));
        Some(Line { text: self.text, bytes, at, end })
    }
}

/// What is left of a line, read as words between white space.
#[derive(Clone)]
pub(crate) struct Line<'a> {
    text: &'a Text,
    /// The whole file, so that a number can be loaded eight bytes at a time even at the end of a line.
    bytes: &'a [u8],
    pub(crate) at: usize,
    end: usize,
}

impl<'a> Line<'a> {
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..self.end]
    }

    pub(crate) fn str(&self) -> Result<&'a str> {
        self.text.str(self.at..self.end)
    }

    /// The first byte that is not white space.
    #[inline]
    pub(crate) fn first(&self) -> Option<u8> {
        self.rest().trim_ascii_start().first().copied()
    }

    /// Skips white space, and tells whether a word follows.
    #[inline]
    pub(crate) fn has_more(&mut self) -> bool {
        while self.at < self.end && self.bytes[self.at].is_ascii_whitespace() {
            self.at += 1;
        }
        self.at < self.end
    }

    pub(crate) fn word(&mut self) -> Option<&'a [u8]> {
        let rest = self.has_more().then(|| self.rest())?;
        let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        self.at += length;
        Some(&rest[..length])
    }

    /// The next word as a whole number of at least 0.
    #[inline]
    pub(crate) fn integer(&mut self) -> Result<u64> {
        if self.has_more()
            && let Some(&eight) = self.bytes[self.at..].first_chunk()
            && let Some((value, digits)) = short_integer(eight)
        {
            self.at = self.end.min(self.at + digits + 1);
            return Ok(value);
        }
        self.parsed("a whole number", |word| std::str::from_utf8(word).ok()?.parse().ok())
    }

    /// The next word as a number from 1 to `count`, less 1.
    #[inline]
    pub(crate) fn position(&mut self, count: usize, of: &str) -> Result<u32> {
        match self.integer()? {
            number if number.wrapping_sub(1) < count as u64 => Ok(number as u32 - 1),
            number => Err(self.fault(format!("there is no {of} {number}: they count from 1 to {count}"))),
        }
    }

    pub(crate) fn number(&mut self) -> Result<f64> {
        self.parsed("a number", |word| fast_float2::parse(word).ok())
    }

    fn parsed<T>(&mut self, wanted: &str, parse: impl Fn(&[u8]) -> Option<T>) -> Result<T> {
        let word = self.word().ok_or_else(|| self.fault(format!("it ends where {wanted} should follow")))?;
        parse(word).ok_or_else(|| self.fault(format!("{} is not {wanted}", quoted(word))))
    }

    /// Fails if a word is left.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.word().map_or(Ok(()), |word| Err(self.fault(format!("{} is one value too many", quoted(word)))))
    }

    #[cold]
    pub(crate) fn fault(&self, problem: impl Display) -> Error {
        self.text.fault(self.at, problem)
    }
}

/// Up to seven digits and the white space after them, without a branch for each digit.
#[inline]
fn short_integer(eight: [u8; 8]) -> Option<(u64, usize)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(eight) ^ (0x30 * EACH);
    let not_digits = (values.wrapping_add(0x76 * EACH) | values) & (0x80 * EACH);
    let digits = not_digits.trailing_zeros() as usize / 8;
    if digits == 0 || !eight.get(digits)?.is_ascii_whitespace() {
        return None;
    }
    let padded = values << (64 - 8 * digits);
    let pairs = (padded.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, digits))
}
