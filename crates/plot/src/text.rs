//! Users' text and numbers, made fit for a page or picture.

use std::fmt::{self, Write};

/// Text that stays text in HTML and XML, in an element or a quoted attribute.
pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '&' => out.write_str("&amp;"),
            '"' => out.write_str("&quot;"),
            '\'' => out.write_str("&#39;"),
            _ => out.write_char(printable(letter)),
        })
    }
}

/// A space for the characters that XML forbids or that draw nothing.
pub(crate) fn printable(letter: char) -> char {
    if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') { ' ' } else { letter }
}

/// At most `limit` characters, the last an ellipsis if some were dropped.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// `1234567` as `1,234,567`.
pub(crate) fn count(count: usize) -> String {
    group_thousands(&count.to_string())
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A share of 1 as a percentage that never rounds to none or all unless it is.
pub(crate) fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.1 => "<0.1%".into(),
        percent if percent > 99.0 && percent < 100.0 => ">99%".into(),
        percent if percent > 0.0 && percent < 9.95 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

/// A number to about three digits, or to more if they are needed to show a difference of `resolution`.
pub(crate) fn number(value: f64, resolution: f64) -> String {
    let step = (value.abs() / 100.0).min(if resolution > 0.0 { resolution } else { f64::INFINITY });
    let text = rounded(value, step);
    match text.contains('.') && !text.contains('e') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text,
    }
}

/// A number with the decimals of `step`.
pub(crate) fn rounded(value: f64, step: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        return value.abs().to_string();
    }
    let power = |value: f64| (value.abs().log10() + 1e-9).floor().max(-330.0) as i32;
    let digits = (power(value) - power(step)).clamp(0, 15);
    let text = if (-4..9).contains(&power(value)) {
        group_thousands(&format!("{:.*}", (digits - power(value)).max(0) as usize, value.abs()))
    } else {
        format!("{:.*e}", digits as usize, value.abs())
    };
    if value < 0.0 { format!("−{text}") } else { text }
}

fn group_thousands(digits: &str) -> String {
    let mut grouped = digits.to_owned();
    let whole = digits.find('.').unwrap_or(digits.len());
    (1..whole).rev().skip(2).step_by(3).for_each(|at| grouped.insert(at, ','));
    grouped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_the_digits_that_matter() {
        let cases =
            [(58_123.4, 0.0), (-0.012_345, 0.0), (60.123_45, 0.001), (2.0, 0.0), (1.234e12, 0.0), (0.0, 0.0)];
        let shown = cases.map(|(value, resolution)| number(value, resolution));
        assert_eq!(shown, ["58,123", "−0.0123", "60.123", "2", "1.23e12", "0"]);
        assert_eq!([999, 1000, 123_456, 1_234_567].map(count), ["999", "1,000", "123,456", "1,234,567"]);
        assert_eq!(
            [0.0, 0.0001, 0.052, 0.5, 0.999, 1.0].map(percent),
            ["0%", "<0.1%", "5.2%", "50%", ">99%", "100%"]
        );
    }
}
