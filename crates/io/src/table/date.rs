//! Dates as people write them.

use chrono::{FixedOffset, Month, NaiveDate, NaiveTime};

use crate::DateOrder;

pub(super) const MICROS_PER_DAY: i64 = 86_400_000_000;

/// Microseconds since 1970 of a date and perhaps a time. The `order` matters only where the year comes last
/// and the month is a number.
pub(super) fn parse(text: &str, order: DateOrder) -> Option<i64> {
    if !(6..=48).contains(&text.len()) {
        return None;
    }
    let (day, time) = match text.find(':') {
        Some(colon) => text.split_at(text[..colon].rfind([' ', 'T'])?),
        None => (text, ""),
    };
    let midnight = i64::from(parse_day(day, order)?.to_epoch_days()) * MICROS_PER_DAY;
    if time.is_empty() { Some(midnight) } else { Some(midnight + parse_time(&time[1..])?) }
}

fn parse_day(text: &str, order: DateOrder) -> Option<NaiveDate> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (Some(a), Some(b), Some(c), None) = (parts.next(), parts.next(), parts.next(), parts.next()) else {
        return None;
    };
    let named = |part: &str| part.parse::<Month>().ok().map(|month| month.number_from_month());
    let small = |part: &str| part.parse::<u32>().ok().filter(|_| part.len() <= 2);
    let is_numeric = named(a).or(named(b)).is_none();
    // Spaces and mixed marks between numbers are amounts or codes, and 1.2.10 is a version.
    if is_numeric
        && !["-", "/", "."]
            .iter()
            .any(|&mark| text.matches(mark).count() == 2 && (mark != "." || text.len() >= 8))
    {
        return None;
    }
    let (year, month, day) = match (named(a), named(b), order) {
        _ if a.len() == 4 && named(a).is_none() => (a, named(b).or(small(b))?, c),
        (Some(month), ..) => (c, month, b),
        (_, Some(month), _) => (c, month, a),
        (.., DateOrder::MonthFirst) if !text.contains('.') => (c, small(a)?, b),
        _ => (c, small(b)?, a),
    };
    let year = match (year.len(), year.parse::<i32>().ok()?) {
        (4, year) => year,
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year, month, small(day)?)
}

/// Microseconds since midnight, in UTC where there is an offset.
fn parse_time(text: &str) -> Option<i64> {
    let formats = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
    let (time, zone) = formats.iter().find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())?;
    let east = match zone.trim() {
        "" | "Z" | "UTC" | "GMT" => 0,
        hours if hours.len() == 3 => format!("{hours}:00").parse::<FixedOffset>().ok()?.local_minus_utc(),
        offset => offset.parse::<FixedOffset>().ok()?.local_minus_utc(),
    };
    Some((time - NaiveTime::MIN).num_microseconds()? - i64::from(east) * 1_000_000)
}
