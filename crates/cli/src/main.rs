//! The ryvas command line.
fn main() {}
