use ryvas_core::Meaning;

/// An enum with one name a variant, for arguments and recipes alike.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident, $option:literal { $($(#[$about:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word $(, alias = $alias)*)] $variant,)+
        }

        impl $name {
            /// The name of each variant, as `FromStr` takes it and `Display` gives it.
            pub const NAMES: &[&str] = &[$($word),+];
        }

        impl std::str::FromStr for $name {
            type Err = ryvas_core::Error;

            fn from_str(word: &str) -> ryvas_core::Result<Self> {
                match word.to_ascii_lowercase().as_str() {
                    $($word $(| $alias)* => Ok(Self::$variant),)+
                    _ => {
                        let problem = format!("must be one of {}, not {word:?}", Self::NAMES.join(", "));
                        Err(ryvas_core::Error::parameter($option, problem))
                    }
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(Self::NAMES[*self as usize])
            }
        }
    };
}
pub(crate) use named;

named! {
    /// A file format. Its names are also the extensions that imply it.
    Format, "format" {
        /// A table of delimited text.
        Csv = "csv",
        /// A table of delimited text, by tabs unless it shows otherwise.
        Tsv = "tsv" | "tab",
        /// An Excel workbook.
        Xlsx = "xlsx" | "xlsm",
        /// Apache Parquet.
        Parquet = "parquet" | "pq",
        /// One JSON object a line, or an array of objects.
        Jsonl = "jsonl" | "ndjson" | "json",
        /// A NumPy array.
        Npy = "npy",
        /// A SciPy sparse matrix, or an archive of one NumPy array.
        Npz = "npz",
        /// Matrix Market.
        Mtx = "mtx" | "mm",
        /// svmlight and LIBSVM.
        Svmlight = "svmlight" | "svm" | "libsvm",
        /// Weka's ARFF, dense or sparse.
        Arff = "arff",
        /// A CLUTO matrix, dense or sparse.
        Cluto = "cluto" | "mat",
        /// A METIS graph.
        Metis = "metis" | "graph" | "mgraph",
        /// One edge a line.
        Edges = "edges" | "edgelist" | "el",
        /// One set of items a line.
        Baskets = "baskets" | "basket",
        /// Fingerprints in hexadecimal, as chemfp writes them.
        Fps = "fps",
        /// One document a line, or one a file in a folder.
        Text = "text",
    }
}

named! {
    /// What the numbers in a file stand for.
    ReadAs, "as" {
        /// One row of features each.
        Rows = "rows",
        /// A square, condensed or sparse matrix of distances.
        Distances = "distances",
        /// A square, condensed or sparse matrix of similarities.
        Similarities = "similarities",
        /// An adjacency matrix, or a table of edges.
        Graph = "graph",
    }
}

named! {
    /// What separates the cells of a line.
    Delimiter, "delimiter" {
        /// `,`
        Comma = "comma" | ",",
        /// `;`
        Semicolon = "semicolon" | ";",
        /// A tab.
        Tab = "tab" | "\t" | "\\t",
        /// `|`
        Pipe = "pipe" | "|",
        /// `:`
        Colon = "colon" | ":",
        /// Any run of spaces and tabs.
        Space = "space" | " " | "spaces" | "whitespace",
        /// Two or more spaces, so that a cell may hold single ones.
        Aligned = "aligned",
    }
}

named! {
    /// What comes before the fraction of a number.
    DecimalMark, "decimal" {
        /// 1,234.5
        Point = "point" | ".",
        /// 1.234,5
        Comma = "comma" | ",",
    }
}

named! {
    /// How to read a date such as 01/02/2024.
    DateOrder, "dates" {
        /// The first of February.
        DayFirst = "day-first",
        /// The second of January.
        MonthFirst = "month-first",
    }
}

/// Settles what a file leaves open. By default everything follows from its name and contents.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The format, whatever the file's name.
    pub format: Option<Format>,
    /// The format of text that shows none by its name or contents. By default it is documents.
    pub plain_text: Option<Format>,
    /// What the numbers stand for.
    pub read_as: Option<ReadAs>,
    /// What the weights of a graph mean.
    pub edges: Option<Meaning>,
    /// Whether the edges of a list that does not say so lead one way only.
    pub directed: bool,
    /// Whether a table's first row names its columns.
    pub header: Option<bool>,
    /// What separates cells, or the items of a basket.
    pub delimiter: Option<Delimiter>,
    /// The encoding of text without a byte-order mark, by its WHATWG label. By default it is UTF-8.
    pub encoding: Option<String>,
    /// A workbook's sheet, by name or by number from 1.
    pub sheet: Option<String>,
    /// The decimal mark of numbers in a table.
    pub decimal: Option<DecimalMark>,
    /// The order of day and month in a table.
    pub dates: Option<DateOrder>,
}
