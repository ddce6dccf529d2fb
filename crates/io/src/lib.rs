//! Files to rows and back, and text to terms.
