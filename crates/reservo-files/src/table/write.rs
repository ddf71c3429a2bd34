use std::borrow::Cow;
use std::io::{self, Write};

pub(crate) enum Cell<'a> {
    Empty,
    /// Words, which a spreadsheet must never run.
    Text(Cow<'a, str>),
    /// A decimal, which stays a number in a spreadsheet and is a string in JSON.
    Amount(String),
    /// A whole number, `true` or `false`.
    Plain(String),
}

impl<'a> Cell<'a> {
    pub(crate) fn text(text: impl Into<Option<&'a str>>) -> Self {
        text.into().map_or(Self::Empty, |text| Self::Text(text.into()))
    }

    pub(crate) fn shown(value: impl ToString) -> Self {
        Self::Text(value.to_string().into())
    }

    /// How long the text is in CSV, with its formula guards, for a program that counts in UTF-16.
    pub(crate) fn length_of(text: &str) -> usize {
        super::formula::guarded(text).encode_utf16().count()
    }
}

pub(crate) enum TableWriter<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Json { out: W, columns: &'static [&'static str], is_empty: bool },
}

impl<W: Write> TableWriter<W> {
    pub(crate) fn csv(out: W, columns: &[&str]) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(columns).map_err(io_error)?;
        Ok(Self::Csv(Box::new(writer)))
    }

    pub(crate) fn json(mut out: W, columns: &'static [&'static str]) -> io::Result<Self> {
        out.write_all(b"[")?;
        Ok(Self::Json { out, columns, is_empty: true })
    }

    pub(crate) fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        match self {
            Self::Csv(writer) => writer.write_record(cells.iter().map(csv_field)).map_err(io_error),
            Self::Json { out, columns, is_empty } => {
                let mut opening = if std::mem::take(is_empty) { "\n{" } else { ",\n{" };
                for (column, cell) in columns.iter().zip(cells).filter(|(_, cell)| !matches!(cell, Cell::Empty)) {
                    write!(out, "{}\"{column}\":", std::mem::replace(&mut opening, ","))?;
                    match cell {
                        Cell::Text(text) => serde_json::to_writer(&mut *out, text)?,
                        Cell::Amount(amount) => write!(out, "\"{amount}\"")?,
                        Cell::Plain(plain) => out.write_all(plain.as_bytes())?,
                        Cell::Empty => {}
                    }
                }
                out.write_all(b"}")
            }
        }
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        match self {
            Self::Csv(mut writer) => writer.flush(),
            Self::Json { mut out, .. } => out.write_all(b"\n]\n").and_then(|()| out.flush()),
        }
    }
}

fn csv_field<'a>(cell: &'a Cell) -> Cow<'a, [u8]> {
    match cell {
        Cell::Empty => Cow::Borrowed(b""),
        Cell::Text(text) => match super::formula::guarded(text) {
            Cow::Borrowed(text) => text.as_bytes().into(),
            Cow::Owned(text) => text.into_bytes().into(),
        },
        Cell::Amount(text) | Cell::Plain(text) => text.as_bytes().into(),
    }
}

/// Keeps the kind, so that a closed pipe is known for one.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
