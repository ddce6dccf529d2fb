//! Hierarchical clustering in linear memory, and ROCK.
