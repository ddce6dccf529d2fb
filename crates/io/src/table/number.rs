//! Numbers as people write them: with grouped digits, currencies, units, and other signs than `-`.

use unicode_normalization::UnicodeNormalization;

use crate::DecimalMark;

const CURRENCIES: &str = "$€£¥₹₩₽₺₪฿₫₴₦¢";
const GROUP_MARKS: [char; 3] = [' ', '\'', '’'];

/// A finite number and its currency or unit, if it has one. A percentage is a fraction, without a unit.
pub(super) fn parse(text: &str, decimal: DecimalMark) -> Option<(f64, &str)> {
    let text = text.trim();
    if let Ok(value) = fast_float2::parse::<f64, _>(text)
        && (decimal == DecimalMark::Point || !text.contains('.'))
    {
        return value.is_finite().then_some((value, ""));
    }
    if text.len() > 64 {
        return None;
    }
    let bracketed = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    let inner = bracketed.unwrap_or(text);
    let is_digit = |it: char| matches!(it, '0'..='9' | '０'..='９');
    let start = inner.find(|it| is_digit(it) || matches!(it, '.' | ',' | '．'))?;
    let (last, last_digit) = inner.char_indices().rfind(|(_, it)| is_digit(*it))?;
    let digits = inner.get(start..last + last_digit.len_utf8())?;
    let (before, after) = (&inner[..start], &inner[start + digits.len()..]);

    let is_minus = |it: char| matches!(it, '-' | '−' | '–');
    let minuses =
        before.matches(is_minus).count() + after.matches(is_minus).count() + usize::from(bracketed.is_some());
    let bare = |it: char| is_minus(it) || it == '+' || it.is_whitespace();
    let unit = match (
        before.trim_matches(bare),
        after.trim_matches(|it: char| is_minus(it) || it.is_whitespace()),
    ) {
        ("", "") => "",
        (currency, "") if is_currency(currency) && !before.trim_end().ends_with(char::is_alphabetic) => {
            currency
        }
        (code, "") if is_currency_code(code) => code,
        ("", unit) if unit == "%" || is_currency(unit) || (is_unit(unit) && !after.contains(is_minus)) => {
            unit
        }
        _ => return None,
    };
    let mut plain = ungrouped(digits, decimal).filter(|_| minuses <= 1)?;
    // Shifting the point rounds once, where dividing would round twice.
    let (shift, unit) = if unit == "%" { ("e-2", "") } else { ("", unit) };
    plain.push_str(shift);
    let value: f64 = fast_float2::parse(&plain).ok().filter(|value: &f64| value.is_finite())?;
    Some((if minuses == 1 { -value } else { value }, unit))
}

/// A symbol, perhaps after letters as in `US$`.
fn is_currency(text: &str) -> bool {
    let symbol = text.trim_start_matches(|it: char| it.is_ascii_uppercase());
    text.len() - symbol.len() <= 2 && symbol.chars().count() == 1 && CURRENCIES.contains(symbol)
}

fn is_currency_code(text: &str) -> bool {
    ["USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "SEK", "NOK", "DKK", "PLN"]
        .contains(&text)
}

/// A short word such as `kg` or `km/h`. Not the ending of an ordinal, or a single capital as in a seat number.
fn is_unit(text: &str) -> bool {
    text.len() <= 8
        && text.chars().all(|it| it.is_alphabetic() || "/°²³".contains(it))
        && !["st", "nd", "rd", "th", "e", "k"].contains(&text)
        && !(text.len() == 1 && text.starts_with(char::is_uppercase))
}

/// The digits without marks between their groups, and with a point for the decimal mark.
fn ungrouped(digits: &str, decimal: DecimalMark) -> Option<String> {
    let digits: String = digits.nfkc().collect();
    let (point, other) = if decimal == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) =
        digits.split_once(point).map_or((&*digits, None), |(whole, rest)| (whole, Some(rest)));
    let mark = whole.chars().find(|it| *it == other || GROUP_MARKS.contains(it));
    if let Some(mark) = mark {
        let lengths: Vec<usize> = whole.split(mark).map(|group| group.chars().count()).collect();
        let [first, middle @ .., 3] = &lengths[..] else { return None };
        let are_all = |length: usize| (1..=length).contains(first) && middle.iter().all(|&it| it == length);
        // Groups of two are lakhs and crores.
        if !(are_all(3) || are_all(2)) || whole.starts_with('0') {
            return None;
        }
    }
    let mut plain: String = whole.chars().filter(|&it| Some(it) != mark).collect();
    if plain.contains(['.', ',']) {
        return None;
    }
    if let Some(fraction) = fraction {
        plain.push('.');
        plain.push_str(fraction);
    }
    Some(plain)
}
