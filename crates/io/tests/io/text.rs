//! Documents, words and baskets.

use std::collections::HashMap;

use proptest::prelude::*;
use ryvas_io::{Documents, Strings, Terms, Vocabulary, for_each_word, word_hashes};

use super::*;

fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word.to_owned()));
    words
}

fn hashes(text: &str) -> Vec<u64> {
    let mut hashes = Vec::new();
    word_hashes(text, &mut hashes);
    hashes
}

fn documents(input: Input) -> Documents {
    let Data::Documents(documents) = input.data else { panic!("{input:?} are no documents") };
    documents
}

#[test]
fn words_in_many_scripts() {
    assert_eq!(words("“Café”—CAFE\u{301} Ｘ1 ΟΔΟΣ οδος"), ["café", "café", "x1", "οδοσ", "οδοσ"]);
    assert_eq!(
        words("東京都に、犬。abc語 हिन्दी 한국어"),
        ["東京", "京都", "都に", "犬", "abc", "語", "हिन्दी", "한국어"]
    );
    assert_eq!(words("กินข้าว"), ["กิน", "นข้", "ข้า", "าว"]);
}

#[test]
fn hashes_stay_those_of_saved_fingerprints() {
    assert_eq!(
        hashes("A Clustering É"),
        [0x98ac_18ba_7057_a61c, 0xa7a0_7ce1_6041_8768, 0xafbf_55e6_0b8d_2191]
    );
}

#[test]
fn a_saved_vocabulary_counts_new_texts() {
    let texts = |texts: &[&str]| Documents::from(texts.iter().collect::<Strings>());
    let fitted = texts(&["The dog, the DOG and a cat", "of the", "cat bird"]);
    let (vocabulary, counts) = Vocabulary::fit(&fitted, &Terms::default()).unwrap();
    assert!(vocabulary.terms().iter().eq(["bird", "cat", "dog"]));
    assert_eq!(values(&counts.view().into()), [0.0, 1.0, 2.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    let saved: Vocabulary = serde_json::from_str(&serde_json::to_string(&vocabulary).unwrap()).unwrap();
    assert_eq!(saved.count(&fitted).unwrap(), counts);
    assert_eq!(values(&saved.count(&texts(&["fish dog"])).unwrap().into()), [0.0, 0.0, 1.0]);
    let common = Vocabulary::fit(&fitted, &Terms { keep_stop_words: true, min_rows: 2 }).unwrap().0;
    assert!(common.terms().iter().eq(["cat", "the"]));
}

#[test]
fn lines_come_in_batches_and_are_kept_byte_for_byte() {
    let lines: Vec<String> =
        (0..60_000).map(|row| format!("  word{} and more words of a text\r\n", row % 7)).collect();
    let folder = Folder::new();
    folder.put("d.txt", lines.concat() + "\nlast");
    let documents = documents(folder.read("d.txt"));
    let batches = documents
        .map_batches(|_, texts| texts.iter().map(|text| format!("{text}\r\n")).collect::<String>())
        .unwrap();
    assert!(batches.len() > 1 && batches.concat() == lines.concat() + "\r\nlast\r\n");
    let (vocabulary, counts) = Vocabulary::fit(&documents, &Terms::default()).unwrap();
    assert!(vocabulary.count(&documents).unwrap() == counts);
    let keep: Vec<bool> = (0..documents.len()).map(|row| row == 3 || row >= 60_000).collect();
    documents.write_kept(&folder.target("kept.txt"), &keep).unwrap();
    assert_eq!(folder.text("kept.txt"), format!("{}\nlast", lines[3]));
}

#[test]
fn a_folder_is_a_document_a_file() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("b")).unwrap();
    for (name, text) in [("b/1.txt", "two\nlines"), ("a.md", "one"), (".hidden", "none")] {
        folder.put(name, text);
    }
    let input = folder.read("");
    assert_eq!(input.row_names.as_ref().map(|names| (names.len(), names.get(0))), Some((2, "a.md")));
    assert_eq!(documents(input).get(1).unwrap(), "two\nlines");
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn words_follow_their_definition(text in "([a-cA-C0-1]{0,20}[ _@\\[`{/:éÉ—]{0,2}){0,30}") {
        let lower = text.to_lowercase();
        let expected: Vec<&str> = lower.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        ryvas_core::simd::for_each_level(|level| {
            assert_eq!(words(&text), expected, "{level}");
            assert_eq!(hashes(&text), expected.iter().flat_map(|word| hashes(word)).collect::<Vec<_>>(), "{level}");
        });
        let mut seen = HashMap::new();
        prop_assert!(hashes(&text).into_iter().zip(expected).all(|(hash, word)| *seen.entry(hash).or_insert(word) == word));
    }

    #[test]
    fn baskets_round_trip(
        baskets in prop::collection::vec(prop::collection::btree_set("[a-d]{1,2}", 2..5), 1..6),
        separator in prop::sample::select(&[" ", ", ", "\t", ";"][..]),
    ) {
        let line = |items: &std::collections::BTreeSet<String>| Vec::from_iter(items.iter().chain(items.first()).cloned()).join(separator) + "\n";
        let input = input("b.baskets", baskets.iter().map(line).collect::<String>());
        let (Data::Rows(Rows::Sparse32(sets)), Some(items)) = (&input.data, &input.column_names) else { panic!() };
        prop_assert!(sets.len() == baskets.len() && sets.values().iter().all(|&value| value == 1.0));
        for (row, basket) in baskets.iter().enumerate() {
            prop_assert!(sets.row(row).0.iter().map(|&item| items.get(item as usize)).eq(basket));
        }
    }
}
