//! The FPS format of chemical fingerprints: hexadecimal bytes, a tab and a name.

use ryvas_core::{Bits, Error, Result};

use crate::fault::quoted;
use crate::lines::{Lines, Text};
use crate::{Format, Input, Strings};

pub(crate) fn read(text: &Text) -> Result<Input> {
    let mut first = text.all_lines().next_filled(b'#').ok_or_else(|| Error::input("it has no rows"))?;
    let start = first.at;
    let bytes = first.word().map_or(0, |digits| digits.len().div_ceil(2));
    let mut width = 8 * bytes;
    for mut line in text.lines(text.start..start).filter(|line| line.rest().starts_with(b"#num_bits=")) {
        line.at += "#num_bits=".len();
        width = line.integer()? as usize;
        if width.div_ceil(8) != bytes {
            return Err(
                line.fault(format!("it claims {width} bits, but the first fingerprint has {bytes} bytes"))
            );
        }
    }
    let (mut words, mut names) = (Vec::new(), Strings::default());
    text.parse_blocks(
        start,
        |lines| parse(lines, bytes),
        |(more_words, more_names)| {
            words.extend(more_words);
            names.extend(more_names.iter());
            Ok(())
        },
    )?;
    let row_names = Some(names).filter(|names| names.iter().any(|name| !name.is_empty()));
    Ok(Input { row_names, ..Input::of_rows(Bits::new(words, width)?, Format::Fps) })
}

fn parse(mut lines: Lines<'_>, bytes: usize) -> Result<(Vec<u64>, Strings)> {
    let (mut words, mut names) = (Vec::new(), Strings::default());
    while let Some(mut line) = lines.next_filled(b'#') {
        let digits = line.word().unwrap_or_default();
        if digits.len() != 2 * bytes || !digits.iter().all(u8::is_ascii_hexdigit) {
            return Err(line.fault(format!("{} is not {} hexadecimal digits", quoted(digits), 2 * bytes)));
        }
        // The first byte holds the first bits, and its first digit is its high half.
        let value = |digit: u8| u64::from((digit & 15) + 9 * (digit >> 6));
        words.extend(digits.chunks(16).map(|digits| {
            digits.iter().enumerate().fold(0, |word, (at, &digit)| word | value(digit) << (4 * (at ^ 1)))
        }));
        names.push(line.str()?.trim_start().split('\t').next().unwrap_or_default().trim_end());
    }
    Ok((words, names))
}
