//! Each search and graph against a naive version of its definition.

mod graphs;
mod inputs;
mod search;
mod spanning;
