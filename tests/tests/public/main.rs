//! Tests on public data sets, whose licences keep them out of the repository:
//! `RYVAS_DATA=FOLDER cargo test -p ryvas-tests --test public -- --ignored`.

mod auto;
mod centroid;
mod density;
mod io;
mod linalg;
mod linkage;
mod partition;

use std::path::PathBuf;

/// A file of the folder that `RYVAS_DATA` names.
fn data(name: &str) -> PathBuf {
    let folder = std::env::var_os("RYVAS_DATA").expect("RYVAS_DATA must name the folder of public data");
    let path = PathBuf::from(folder).join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
