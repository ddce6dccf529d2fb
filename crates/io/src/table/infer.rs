//! The kind of each column, and how it writes its numbers and dates, from a sample of its cells.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use ryvas_core::Result;
use unicode_normalization::UnicodeNormalization;

use super::cell::{is_missing, is_missing_number};
use super::header::is_number;
use super::stored::Stored;
use super::values::list_items;
use super::{Cell, Column, Kind, Table, date, number};
use crate::fault::quoted;
use crate::parallel::try_map;
use crate::{DateOrder, DecimalMark, Delimiter, ReadOptions};

/// About how many cells are sampled in all, the most of one column, and from how many places.
const SAMPLE_CELLS: usize = 1 << 16;
const SAMPLE_ROWS: usize = 4096;
const SAMPLE_BLOCKS: usize = 8;

/// So many distinct numbers beside one word are measurements, even if the word fills most cells.
const MANY_NUMBERS: usize = 10;

/// How a column writes its values. `None` is undecided: a cell that could be read both ways is then an error.
#[derive(Clone, Default)]
pub(super) struct Notation {
    pub(super) decimal: Option<DecimalMark>,
    pub(super) order: Option<DateOrder>,
    /// The currency or unit that cells may carry.
    pub(super) unit: String,
    /// The length of each list in a column of vectors.
    pub(super) length: usize,
}

/// How many cells can be read only the first way, and only the second.
#[derive(Clone, Copy, Default)]
struct Votes([usize; 2]);

impl Votes {
    fn cast<T>(&mut self, readings: &[Option<T>; 2]) {
        if readings[0].is_some() != readings[1].is_some() {
            self.0[usize::from(readings[1].is_some())] += 1;
        }
    }

    fn winner<T: Copy>(self, ways: [T; 2]) -> Option<T> {
        (self.0 != [0, 0]).then(|| ways[usize::from(self.0[1] > self.0[0])])
    }

    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }
}

pub(super) const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
pub(super) const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];

/// What the sampled cells of a column spell.
#[derive(Default)]
struct Tally {
    /// The cells that are not missing, and of those the ones that would be among numbers.
    filled: usize,
    dashes: usize,
    distinct: usize,
    words: usize,
    /// Whether all text that is no number is one word, however often it comes.
    has_one_word: bool,
    numbers: usize,
    /// Runs of digits that a number would not keep: with leading zeros, or very long.
    codes: usize,
    fractions: usize,
    /// The commonest unit, and how many cells have it.
    unit: (usize, String),
    dates: usize,
    lists: usize,
    list_length: usize,
    marks: Votes,
    orders: Votes,
    /// A number that the other decimal mark would change.
    ambiguous: Option<String>,
    /// Two values that differ only in spelling.
    twins: Option<(String, String)>,
}

impl Tally {
    fn of(sample: &Stored) -> Self {
        let (mut tally, mut units, mut seen) = (Self::default(), HashMap::default(), HashSet::default());
        let mut values = HashSet::default();
        for cell in sample.iter() {
            tally.filled += 1;
            let (count, bits) = match cell {
                Cell::Text(text) | Cell::Json(text) => {
                    seen.insert(text.trim());
                    tally.add_text(text.trim(), &mut units);
                    continue;
                }
                Cell::Integer(value) => (&mut tally.numbers, value as u64),
                Cell::Float32(value) => (&mut tally.numbers, value.to_bits().into()),
                Cell::Float(value) => (&mut tally.numbers, value.to_bits()),
                Cell::Date(days) => (&mut tally.dates, days as u64),
                Cell::Timestamp(micros) => (&mut tally.dates, micros as u64),
                _ => (&mut 0, 0),
            };
            *count += 1;
            values.insert(bits);
        }
        tally.distinct = seen.len() + values.len();
        let is_word = |text: &&&str| !is_missing_number(text) && !is_number(text);
        tally.has_one_word = seen.iter().filter(is_word).take(2).count() == 1;
        tally.unit = units
            .into_iter()
            .map(|(unit, count): (&str, usize)| (count, unit.into()))
            .max()
            .unwrap_or_default();
        tally.twins = (seen.len() <= 100).then(|| twins(&seen)).flatten();
        tally
    }

    fn add_text<'a>(&mut self, text: &'a str, units: &mut HashMap<&'a str, usize>) {
        let readings = MARKS.map(|mark| number::parse(text, mark));
        if let Some((_, unit)) = readings[0].or(readings[1]) {
            self.marks.cast(&readings);
            if readings[0].zip(readings[1]).is_some_and(|(point, comma)| point != comma) {
                self.ambiguous.get_or_insert_with(|| text.into());
            }
            match unit {
                "" => self.numbers += 1,
                _ => *units.entry(unit).or_default() += 1,
            }
            let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
            self.fractions += usize::from(!is_digits);
            self.codes +=
                usize::from(is_digits && (text.len() > 15 || (text.len() > 2 && text.starts_with('0'))));
        } else if is_missing_number(text) {
            self.dashes += 1;
        } else if fast_float2::parse::<f64, _>(text).is_ok() {
            self.numbers += 1;
        } else if let Some(items) =
            list_items(text).filter(|items| items.clone().take(8).all(|item| item.is_some()))
        {
            (self.lists, self.list_length) =
                (self.lists + 1, if self.lists == 0 { items.count() } else { self.list_length });
        } else if let readings @ ([Some(_), _] | [_, Some(_)]) = ORDERS.map(|order| date::parse(text, order))
        {
            self.dates += 1;
            self.orders.cast(&readings);
        } else {
            // Scripts without spaces have about a word in two characters, of three bytes each.
            let dense = text.chars().take(100).filter(|it| it.len_utf8() == 3 && it.is_alphabetic()).count();
            self.words += text.split_whitespace().take(50).count().max(dense / 2);
        }
    }

    /// A column is of the kind of most of its cells, so that a stray word is an error and not a category.
    fn kind(&self) -> Kind {
        let values = self.filled - self.dashes;
        let is_most = |count: usize| count > 0 && 2 * count >= values;
        let is_currency = !self.unit.1.contains(char::is_alphabetic);
        let amounts = self.numbers + self.unit.0;
        let is_stray = self.has_one_word && self.distinct > MANY_NUMBERS;
        let are_amounts = is_most(amounts) && (is_currency || 5 * amounts >= 4 * values);
        if self.filled == 0 {
            Kind::Empty
        } else if is_most(self.numbers) || are_amounts || (is_stray && self.numbers >= MANY_NUMBERS) {
            if self.holds_codes() { Kind::Category } else { Kind::Number }
        } else if is_most(self.dates) {
            Kind::Date
        } else if is_most(self.lists) && self.list_length > 0 {
            Kind::Vector
        } else if self.words >= 5 * self.filled && 4 * self.distinct > self.filled {
            Kind::Text
        } else {
            Kind::Category
        }
    }

    fn holds_codes(&self) -> bool {
        self.codes > 0 && self.fractions == 0
    }
}

/// Two spellings of what may be one category, such as `Male` and `male.`.
fn twins(values: &HashSet<&str>) -> Option<(String, String)> {
    let folded = |text: &str| {
        let text = text.trim_end_matches(|it: char| it == '.' || it.is_control());
        text.nfkc().flat_map(char::to_lowercase).collect::<String>()
    };
    let mut spellings: Vec<(String, &str)> = values.iter().map(|&text| (folded(text), text)).collect();
    spellings.retain(|(folded, _)| folded.len() > 1 && folded.parse::<bool>().is_err());
    spellings.sort_unstable();
    let differ = |a: &str, b: &str| !a.nfc().eq(b.nfc());
    let pair = spellings.windows(2).find(|pair| pair[0].0 == pair[1].0 && differ(pair[0].1, pair[1].1))?;
    Some((pair[0].1.into(), pair[1].1.into()))
}

impl Table {
    /// Sets the kind and notation of these columns. Gives notices of what was assumed.
    pub(super) fn infer(&mut self, columns: Range<usize>, options: &ReadOptions) -> Result<Vec<String>> {
        let offset = self.width() - self.stored.len();
        let list_length = |column: usize| match self.stored.get(column.checked_sub(offset)?)? {
            Stored::Cells { .. } => None,
            lists => Some(lists.width()),
        };
        let (lists, scalars): (Vec<usize>, Vec<usize>) =
            columns.partition(|&column| list_length(column).is_some());
        let lists: Vec<_> =
            lists.into_iter().filter_map(|column| Some((column, list_length(column)?))).collect();
        for (column, length) in lists {
            (self.columns[column].kind, self.columns[column].notation.length) = (Kind::Vector, length);
        }

        let tallies: Vec<Tally> = self.sample(&scalars)?.par_iter().map(Tally::of).collect();
        let of_kind = |kind: Kind| tallies.iter().filter(move |tally| tally.kind() == kind);
        let marks = of_kind(Kind::Number).fold(Votes::default(), |votes, tally| votes.add(tally.marks));
        let orders = of_kind(Kind::Date).fold(Votes::default(), |votes, tally| votes.add(tally.orders));
        // Spreadsheets that write decimal commas delimit by semicolons.
        let delimiter = self.delimited.as_ref().map(|text| text.delimiter);
        let customary = |example: &str| {
            let is_point = delimiter == Some(Delimiter::Comma)
                || (delimiter != Some(Delimiter::Semicolon) && !example.contains(','));
            is_point.then_some(DecimalMark::Point)
        };
        let mut notices = Vec::new();
        for (&column, tally) in scalars.iter().zip(&tallies) {
            let shown = options.decimal.or(tally.marks.winner(MARKS)).or(marks.winner(MARKS));
            let example = tally.ambiguous.as_deref().unwrap_or_default();
            let notation = Notation {
                decimal: shown.or(customary(example)),
                order: options.dates.or(tally.orders.winner(ORDERS)).or(orders.winner(ORDERS)),
                unit: tally.unit.1.clone(),
                length: tally.list_length,
            };
            let is_assumed = shown.is_none() && notation.decimal.is_some() && example.contains(',');
            let notice = match (tally.kind(), &tally.twins) {
                (Kind::Number, _) if is_assumed => Some(format!(
                    "has numbers like {example}, whose comma is taken to group thousands; if not, pass --decimal comma"
                )),
                (Kind::Number, _) if notation.unit.contains(char::is_alphabetic) => {
                    Some(format!("is read as numbers in {}", quoted(&notation.unit)))
                }
                (Kind::Category, _) if tally.holds_codes() && 2 * tally.numbers >= tally.filled => Some(
                    "has leading zeros or very long numbers, so it is read as codes; --types can make it a number".into(),
                ),
                (Kind::Category, Some((one, other))) => {
                    Some(format!("has both {} and {}, which count as different", quoted(one), quoted(other)))
                }
                _ => None,
            };
            notices.extend(notice.map(|notice| format!("{} {notice}", self.label(column))));
            let looks_distinct = 10 * tally.distinct >= 9 * tally.filled;
            let name = std::mem::take(&mut self.columns[column].name);
            self.columns[column] = Column { name, kind: tally.kind(), notation, looks_distinct };
        }
        Ok(notices)
    }

    /// Cells of each column that are not missing, from several places. It is empty only if the column is.
    fn sample(&self, columns: &[usize]) -> Result<Vec<Stored>> {
        let wanted = (SAMPLE_CELLS / self.width().max(1)).clamp(64, SAMPLE_ROWS);
        let step = self.blocks.len().div_ceil(SAMPLE_BLOCKS).max(1);
        let each_block = wanted.div_ceil(self.blocks.len().div_ceil(step).max(1));
        let gather = |columns: &[usize], step: usize, rows: usize| -> Result<Vec<Stored>> {
            let parts = try_map(self.blocks.iter().step_by(step), |block| {
                let mut samples = vec![Stored::default(); columns.len()];
                self.visit(block, rows, &mut |row| {
                    for (sample, &column) in samples.iter_mut().zip(columns) {
                        match row.cell(column) {
                            Cell::Empty => {}
                            Cell::Text(text) if is_missing(text.trim()) => {}
                            cell if sample.len() < each_block => sample.push(cell),
                            _ => {}
                        }
                    }
                    Ok(())
                })?;
                Ok(samples)
            })?;
            let mut samples = vec![Stored::default(); columns.len()];
            for part in parts {
                samples
                    .iter_mut()
                    .zip(&part)
                    .filter(|(all, _)| all.len() < wanted)
                    .for_each(|(all, more)| all.append(more));
            }
            Ok(samples)
        };
        let mut samples = gather(columns, step, each_block)?;
        let unseen: Vec<usize> =
            columns.iter().zip(&samples).filter(|it| it.1.len() == 0).map(|it| *it.0).collect();
        if !unseen.is_empty() {
            let found = gather(&unseen, 1, usize::MAX)?;
            samples
                .iter_mut()
                .filter(|sample| sample.len() == 0)
                .zip(found)
                .for_each(|(sample, found)| *sample = found);
        }
        Ok(samples)
    }
}
