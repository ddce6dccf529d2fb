/// Why a job gave no result. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The caller cancelled the job.
    #[error("cancelled")]
    Cancelled,
    /// The job would not fit in the memory budget.
    #[error("{job} needs {}, but the memory budget is {}; {remedy}", size(*needed), size(*budget))]
    OverBudget {
        /// What would be stored.
        job: String,
        /// Its size in bytes.
        needed: u64,
        /// The budget in bytes.
        budget: u64,
        /// What to do instead.
        remedy: String,
    },
    /// A parameter is out of range, or does not suit the input.
    #[error("{name} {problem}")]
    Parameter {
        /// Its name in Rust and in a recipe; the command line spells it with hyphens.
        name: &'static str,
        /// The rest of a sentence that starts with the name.
        problem: String,
    },
    /// One cell cannot be used.
    #[error("row {row}, column {column}: {problem}")]
    Cell {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The cause and the remedy.
        problem: String,
    },
    /// One row or vertex cannot be used.
    #[error("row {row}: {problem}")]
    Row {
        /// Its number.
        row: usize,
        /// The cause and the remedy.
        problem: String,
    },
    /// The distance or edge between two rows cannot be used.
    #[error("rows {first} and {second}: {problem}")]
    Pair {
        /// One row.
        first: usize,
        /// The other.
        second: usize,
        /// The cause and the remedy.
        problem: String,
    },
    /// The input as a whole cannot be used.
    #[error("{0}")]
    Input(String),
}

/// The result of any ryvas algorithm.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An [`Error::Parameter`].
    pub fn parameter(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Parameter { name, problem: problem.into() }
    }

    /// An [`Error::Input`].
    pub fn input(problem: impl Into<String>) -> Self {
        Self::Input(problem.into())
    }
}

/// Checks one parameter: `require(k > 0, "k", "must be at least 1")?`.
pub fn require(holds: bool, name: &'static str, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::parameter(name, problem)) }
}

/// Checks that there is one finite weight of at least 0 for each of `rows` rows.
pub fn check_weights(weights: Option<&[f64]>, rows: usize) -> Result<()> {
    let Some(weights) = weights else { return Ok(()) };
    require(weights.len() == rows, "weights", &format!("has {} values for {rows} rows", weights.len()))?;
    match weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        Some(row) => Err(Error::Row { row, problem: "its weight must be finite and at least 0".into() }),
        None => Ok(()),
    }
}

pub(crate) fn check_row_count(rows: usize) -> Result<()> {
    if rows > crate::MAX_ROWS {
        return Err(Error::input(format!("{rows} rows are more than the limit of {}", crate::MAX_ROWS)));
    }
    Ok(())
}

fn size(bytes: u64) -> String {
    let step = (bytes.max(1).ilog2() / 10).min(4);
    let unit = ["bytes", "KiB", "MiB", "GiB", "TiB"][step as usize];
    format!("{:.*} {unit}", usize::from(step > 0), bytes as f64 / (1u64 << (10 * step)) as f64)
}
