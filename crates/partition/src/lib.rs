//! Multilevel graph partitioning, OPOSSUM, Chameleon and Leiden.
