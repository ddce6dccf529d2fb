use ryvas_core::Rows;

/// Stands for "no row" in [`Values::Rows`]. As an `i32` it is −1.
pub const NO_ROW: u32 = u32::MAX;

/// The same number of values for each input row.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// Its name, which is also that of its column in a table.
    pub name: &'static str,
    /// The number of values a row.
    pub width: usize,
    /// All values, row after row.
    pub values: Values,
}

/// The values of an [`Array`]. Each variant says what stands for a row that was left out.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers; NaN.
    F32(Vec<f32>),
    /// Numbers; NaN.
    F64(Vec<f64>),
    /// Counts or hashes; 0.
    U32(Vec<u32>),
    /// Row numbers; [`NO_ROW`].
    Rows(Vec<u32>),
    /// Whether to keep the row; true.
    Keep(Vec<bool>),
    /// Roles in a density clustering; none.
    Roles(Vec<Option<crate::Role>>),
}

impl Array {
    pub(crate) fn of_dense(name: &'static str, rows: Rows<'_>) -> Option<Self> {
        let width = rows.width();
        match rows {
            Rows::Dense32(rows) => Some(Self { name, width, values: Values::F32(rows.into_values()) }),
            Rows::Dense64(rows) => Some(Self { name, width, values: Values::F64(rows.into_values()) }),
            _ => None,
        }
    }

    /// An array like this one in which all of `rows` rows are left out.
    pub(super) fn blank(&self, rows: usize, width: usize) -> Self {
        let cells = rows * width;
        let values = match self.values {
            Values::F32(_) => Values::F32(vec![f32::NAN; cells]),
            Values::F64(_) => Values::F64(vec![f64::NAN; cells]),
            Values::U32(_) => Values::U32(vec![0; cells]),
            Values::Rows(_) => Values::Rows(vec![NO_ROW; cells]),
            Values::Keep(_) => Values::Keep(vec![true; cells]),
            Values::Roles(_) => Values::Roles(vec![None; cells]),
        };
        Self { name: self.name, width, values }
    }

    /// Copies in `part`, whose rows are these `rows` here.
    pub(super) fn insert(&mut self, part: &Self, rows: &[u32]) {
        fn copy<T: Copy>(
            whole: &mut [T],
            part: &[T],
            widths: [usize; 2],
            rows: &[u32],
            map: impl Fn(T) -> T,
        ) {
            for (values, &row) in part.chunks(widths[1].max(1)).zip(rows) {
                let places = &mut whole[row as usize * widths[0]..];
                places.iter_mut().zip(values).for_each(|(place, &value)| *place = map(value));
            }
        }
        let widths = [self.width, part.width];
        match (&mut self.values, &part.values) {
            (Values::F32(whole), Values::F32(part)) => copy(whole, part, widths, rows, |same| same),
            (Values::F64(whole), Values::F64(part)) => copy(whole, part, widths, rows, |same| same),
            (Values::U32(whole), Values::U32(part)) => copy(whole, part, widths, rows, |same| same),
            (Values::Keep(whole), Values::Keep(part)) => copy(whole, part, widths, rows, |same| same),
            (Values::Roles(whole), Values::Roles(part)) => copy(whole, part, widths, rows, |same| same),
            (Values::Rows(whole), Values::Rows(part)) => {
                copy(whole, part, widths, rows, |row| *rows.get(row as usize).unwrap_or(&NO_ROW));
            }
            _ => unreachable!("a method gives the same kind of array for every group"),
        }
    }
}
