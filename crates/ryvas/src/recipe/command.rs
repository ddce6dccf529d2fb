//! A recipe as the command that runs it. Each field is the option of the same name.

use ryvas_core::DEFAULT_SEED;
use serde_json::Value;

use super::Recipe;
use crate::text::{fields, plain};

impl Recipe {
    /// The words after `ryvas` that run this recipe on the file `input`.
    pub fn arguments(&self, input: &str) -> Vec<String> {
        let mut shared = fields(self);
        shared.retain(|name, value| !value.is_object() && (name != "seed" || self.seed != DEFAULT_SEED));
        let groups = [self.method.parameters(), fields(&self.preparation), shared, fields(&self.reading)];
        let mut words = vec![self.method.name().to_owned(), input.to_owned()];
        for (name, value) in groups.into_iter().flatten() {
            let option = if name == "k" { "-k".into() } else { format!("--{}", name.replace('_', "-")) };
            let values = match (name.as_str(), &value) {
                ("header", Value::Bool(has_header)) => vec![if *has_header { "yes" } else { "no" }.into()],
                ("where", Value::Array(conditions)) => conditions.iter().map(plain).collect(),
                (_, Value::Bool(is_set)) => {
                    words.extend(is_set.then_some(option));
                    continue;
                }
                _ => vec![plain(&value)],
            };
            for value in values {
                match value.starts_with('-') {
                    true => words.push(format!("{option}={value}")),
                    false => words.extend([option.clone(), value]),
                }
            }
        }
        words
    }

    /// The shell command that runs this recipe on the file `input`.
    pub fn command(&self, input: &str) -> String {
        let quote = |word: String| {
            // The quoting library also quotes commas and equals signs, which no shell needs after the first word.
            let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./:,=".contains(letter);
            if !word.is_empty() && word.chars().all(is_plain) {
                return word;
            }
            shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
        };
        let words: Vec<_> = self.arguments(input).into_iter().map(quote).collect();
        format!("ryvas {}", words.join(" "))
    }
}
