use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use ryvas_core::{Error, Result};
use tempfile::NamedTempFile;

use crate::fault::{in_file, plain};
use crate::parallel::stream;
use crate::{Format, format};

/// Where a writer puts its bytes.
pub(crate) type Sink<'a> = &'a mut (dyn Write + Send);

/// An output that has been checked, and not yet touched.
///
/// A file is written under a temporary name and then renamed, so it appears whole or not at all. A name that
/// ends in `.gz` or `.zst` is compressed.
#[derive(Clone, Debug)]
pub struct Target {
    path: PathBuf,
    extension: String,
}

impl Target {
    /// Standard output, where tables are CSV.
    pub fn stdout() -> Self {
        Self { path: "-".into(), extension: "csv".into() }
    }

    /// A file, or standard output for `-`. Fails if it is one of the `inputs` or inside one, or cannot be made.
    pub fn new(path: impl AsRef<Path>, inputs: &[&Path]) -> Result<Self> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Ok(Self::stdout());
        }
        let extension = Some(format::extension(path)).filter(|it| !it.is_empty()).unwrap_or("csv".into());
        let target = Self { path: path.into(), extension };
        if path.is_dir() {
            return Err(in_file(path, "it is a folder; name a file to write"));
        }
        if !target.is_stream() {
            if inputs.iter().any(|input| target.would_replace(input)) {
                return Err(in_file(path, "it is an input, which is never replaced; choose another name"));
            }
            target.temporary().map_err(|error| target.cannot_write(error))?;
        }
        Ok(target)
    }

    /// The file's path, or `-`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether this is standard output.
    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    /// The extension in lower case, under any `.gz` or `.zst`; `csv` if there is none.
    pub fn extension(&self) -> &str {
        &self.extension
    }

    /// Whether the extension is that of a table.
    pub fn holds_table(&self) -> bool {
        self.table_format().is_some()
    }

    pub(crate) fn table_format(&self) -> Option<Format> {
        match self.extension.parse() {
            Ok(format @ (Format::Csv | Format::Tsv | Format::Jsonl | Format::Parquet | Format::Xlsx)) => {
                Some(format)
            }
            _ => (self.extension == "txt").then_some(Format::Tsv),
        }
    }

    /// Writes the whole output. That the reader of a pipe has left is no error.
    pub fn write(&self, write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<()> {
        let mut write = Some(write);
        match self.write_dyn(&mut |out| write.take().map_or(Ok(()), |write| write(out))) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(self.cannot_write(error)),
            _ => Ok(()),
        }
    }

    fn write_dyn(&self, write: &mut dyn FnMut(Sink<'_>) -> io::Result<()>) -> io::Result<()> {
        if self.is_stdout() {
            return self.encode(&mut io::stdout(), write);
        }
        if self.is_stream() {
            return self.encode(&mut OpenOptions::new().append(true).open(&self.path)?, write);
        }
        let mut temporary = self.temporary()?;
        self.encode(temporary.as_file_mut(), write)?;
        if let Ok(former) = fs::metadata(&self.path) {
            temporary.as_file().set_permissions(former.permissions())?;
        }
        temporary.persist(self.resolved())?;
        Ok(())
    }

    fn encode(&self, out: Sink<'_>, write: &mut dyn FnMut(Sink<'_>) -> io::Result<()>) -> io::Result<()> {
        let mut buffered = |out: Sink<'_>| {
            let mut out = BufWriter::with_capacity(1 << 16, out);
            write(&mut out)?;
            out.flush()
        };
        match self.path.extension().map(|it| it.to_ascii_lowercase()).as_ref().and_then(|it| it.to_str()) {
            Some("gz") => {
                let mut encoder = flate2::write::GzEncoder::new(out, flate2::Compression::new(3));
                buffered(&mut encoder)?;
                encoder.try_finish()
            }
            Some("zst") => {
                let mut encoder = zstd::Encoder::new(out, 0)?;
                encoder.include_checksum(true)?;
                buffered(&mut encoder)?;
                encoder.do_finish()
            }
            _ => buffered(out),
        }
    }

    /// Whether the output is a pipe or a device, which cannot be replaced by renaming.
    fn is_stream(&self) -> bool {
        self.path == Path::new("/dev/stdout") || fs::metadata(&self.path).is_ok_and(|about| !about.is_file())
    }

    /// The file that a link leads to, so that the link itself stays.
    fn resolved(&self) -> PathBuf {
        fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone())
    }

    fn would_replace(&self, input: &Path) -> bool {
        let Ok(existing) = same_file::Handle::from_path(&self.path) else { return false };
        if input == Path::new("-") {
            return same_file::Handle::stdin().is_ok_and(|stdin| stdin == existing);
        }
        if input.is_dir() {
            return fs::canonicalize(input).is_ok_and(|folder| self.resolved().starts_with(folder));
        }
        input.is_file() && same_file::Handle::from_path(input).is_ok_and(|input| input == existing)
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        let resolved = self.resolved();
        let folder = resolved.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // `File::create_new` gives the permissions of any new file, where a temporary one would be private.
        tempfile::Builder::new().prefix(".ryvas-").make_in(folder, |path| File::create_new(path))
    }

    fn cannot_write(&self, error: io::Error) -> Error {
        let name = if self.is_stdout() { Path::new("standard output") } else { &self.path };
        match error.kind() {
            io::ErrorKind::NotFound => in_file(name, "its folder does not exist"),
            _ => in_file(name, format!("cannot write it: {error}")),
        }
    }

    /// An error for an extension that cannot hold `what`.
    pub(crate) fn unsuited(&self, what: &str, extensions: &str) -> Error {
        in_file(&self.path, format!("{what} cannot be written as .{}; use {extensions}", self.extension))
    }
}

/// Formats `count` blocks in parallel, and writes them in order.
pub(crate) fn write_blocks(
    out: Sink<'_>,
    count: usize,
    format: &(dyn Fn(usize, &mut String) -> Result<()> + Sync),
) -> io::Result<()> {
    let mut failure = None;
    let make = |block: usize| {
        let mut text = String::new();
        format(block, &mut text).map(|()| text)
    };
    let written = stream(count, make, |text| {
        out.write_all(text.as_bytes()).map_err(|error| plain(failure.insert(error)))
    });
    written.map_err(|error| failure.unwrap_or_else(|| io::Error::other(error)))
}

/// Writes what `format` makes of each of `rows` rows.
pub(crate) fn write_rows(
    out: Sink<'_>,
    rows: usize,
    format: impl Fn(usize, &mut String) + Sync,
) -> io::Result<()> {
    const ROWS: usize = 4096;
    write_blocks(out, rows.div_ceil(ROWS), &|block, text| {
        (block * ROWS..rows.min((block + 1) * ROWS)).for_each(|row| format(row, text));
        Ok(())
    })
}
