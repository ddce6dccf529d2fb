//! Fast, exact clustering of tables, map points, embeddings, documents and graphs.
