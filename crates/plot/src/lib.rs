//! Dendrograms, scatter plots and the HTML report of a clustering.
