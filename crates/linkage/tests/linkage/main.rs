//! The fast algorithms against the definitions.

mod agglomeration;
mod bisecting;
mod diagnostics;
mod graphs;
mod hard_cases;
mod known_answers;
mod naive;
mod rock;
mod samples;
