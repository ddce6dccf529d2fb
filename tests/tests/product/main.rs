//! Tests of the product as a whole: what holds for every method, every command and every page of the docs.

#[cfg(unix)]
mod browser;
mod contract;
#[cfg(unix)]
mod docs;
mod fixtures;
mod hard_cases;
#[cfg(unix)]
mod interrupted;
mod random;
