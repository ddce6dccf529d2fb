//! Text as lower-cased words.
//!
//! A word is a run of letters, digits and combining marks, in Unicode's NFKC form. In scripts that are written
//! without spaces, each two neighbouring characters make one.

use fearless_simd::prelude::*;
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

use crate::table::split::load;

/// Passes each lower-cased word to `each`.
pub fn for_each_word(text: &str, mut each: impl FnMut(&str)) {
    words_of(text, &mut each);
}

fn words_of(text: &str, each: &mut dyn FnMut(&str)) {
    let mut word = String::new();
    ryvas_core::vectorized!(simd => for_each_run(simd, text.as_bytes(), #[inline(always)] |start, end, _| {
        let run = &text[start..end];
        if !run.is_ascii() {
            unicode_words(run, &mut word, each);
        } else if run.bytes().any(|byte| byte.is_ascii_uppercase()) {
            run.clone_into(&mut word);
            word.make_ascii_lowercase();
            each(&word);
        } else {
            each(run);
        }
    }));
}

/// Appends a hash of each word that [`for_each_word`] gives. Saved fingerprints rest on it, so it never changes.
pub fn word_hashes(text: &str, out: &mut Vec<u64>) {
    let (bytes, mut word) = (text.as_bytes(), String::new());
    ryvas_core::vectorized!(simd => for_each_run(simd, bytes, #[inline(always)] |start, end, is_near_unicode| {
        if is_near_unicode && !bytes[start..end].is_ascii() {
            unicode_words(&text[start..end], &mut word, &mut |word| out.push(hash(word.as_bytes(), word.len())));
        } else {
            out.push(hash(&bytes[start..], end - start));
        }
    }));
}

/// Hashes the first `length` bytes, eight at a time, with ASCII letters in lower case.
#[inline(always)]
fn hash(bytes: &[u8], length: usize) -> u64 {
    const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
    let eight = |at: usize| {
        let loaded = match bytes[at..].first_chunk() {
            Some(&eight) => u64::from_le_bytes(eight),
            None => bytes[at..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        // Digits have the bit that makes a letter lower case already.
        loaded | (!loaded & HIGH_BITS) >> 2
    };
    let mix = |state: u64, eight: u64| {
        let product = u128::from(state ^ eight) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    let (mut state, mut at) = (0x2d35_8dcc_aa6c_78a5, 0);
    while length - at > 8 {
        (state, at) = (mix(state, eight(at)), at + 8);
    }
    mix(state, eight(at) & (u64::MAX >> (64 - 8 * (length - at))))
}

/// Passes the start and end of each run of ASCII letters, digits and other than ASCII characters to `each`,
/// and whether the text so far had any of the last.
#[inline(always)]
fn for_each_run<S: Simd>(simd: S, bytes: &[u8], mut each: impl FnMut(usize, usize, bool)) {
    let (mut open, mut has_unicode) = (None, false);
    // One block past the end, if need be, so that the last run ends too.
    for first in (0..=bytes.len()).step_by(64) {
        let block = load(simd, bytes, first);
        let unicode = block.simd_ge(0x80).to_bitmask();
        let inside =
            (((block | 0x20) - b'a').simd_lt(26) | (block - b'0').simd_lt(10)).to_bitmask() | unicode;
        has_unicode |= unicode != 0;
        let before = inside << 1 | u64::from(open.is_some());
        let (mut starts, mut ends) = (inside & !before, !inside & before);
        let take = |bits: &mut u64| {
            let at = first + bits.trailing_zeros() as usize;
            *bits &= bits.wrapping_sub(1);
            at
        };
        while ends != 0 {
            let start = open.take().unwrap_or_else(|| take(&mut starts));
            each(start, take(&mut ends), has_unicode);
        }
        if starts != 0 {
            open = Some(take(&mut starts));
        }
    }
}

/// Han, kana, Thai, Lao, Myanmar and Khmer.
fn lacks_spaces(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{3007}'
        | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

#[inline(never)]
fn unicode_words(run: &str, folded: &mut String, each: &mut dyn FnMut(&str)) {
    // A final sigma is the same letter as the other.
    let fold = |character: char| character.to_lowercase().map(|lower| if lower == 'ς' { 'σ' } else { lower });
    folded.clear();
    match is_nfkc_quick(run.chars()) {
        IsNormalized::Yes => folded.extend(run.chars().flat_map(fold)),
        _ => folded.extend(run.nfkc().flat_map(fold)),
    }
    for word in folded.split(|it: char| !it.is_alphanumeric() && !is_combining_mark(it)) {
        let mut rest = word.trim_start_matches(is_combining_mark);
        while let Some(first) = rest.chars().next() {
            let is_break = |it: char| lacks_spaces(it) != lacks_spaces(first) && !is_combining_mark(it);
            let (part, after) = rest.split_at(rest.find(is_break).unwrap_or(rest.len()));
            if lacks_spaces(first) {
                character_pairs(part, each)
            } else {
                each(part)
            }
            rest = after;
        }
    }
}

/// Each two neighbouring characters with their marks, or the only one.
fn character_pairs(text: &str, each: &mut dyn FnMut(&str)) {
    let starts = text.char_indices().filter(|(_, it)| !is_combining_mark(*it)).map(|(at, _)| at);
    let mut pairs = starts.clone().zip(starts.chain([text.len()]).skip(2)).peekable();
    if pairs.peek().is_none() {
        each(text);
    }
    pairs.for_each(|(start, end)| each(&text[start..end]));
}
