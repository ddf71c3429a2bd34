//! What reading a file gives: rows, and problems with their lines.

/// More rows than this are refused, however few bytes a recurrence rule needs for them.
pub(crate) const MAX_ROWS: usize = 2_000_000;

/// What is wrong at one place in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Problem {
    /// Where, from 1.
    pub line: usize,
    /// What, and how to put it right.
    pub message: String,
}

impl Problem {
    pub(crate) fn new(line: usize, message: impl Into<String>) -> Self {
        // A message may repeat what the file says, and is shown in a terminal.
        Self { line, message: message.into().chars().map(|c| if c.is_control() { ' ' } else { c }).take(600).collect() }
    }
}

/// What a file holds.
#[derive(Clone, Debug)]
pub struct Rows<T> {
    /// The rows that could be read, each with its line.
    pub rows: Vec<(usize, T)>,
    /// The rows that could not.
    pub problems: Vec<Problem>,
    /// What was assumed or passed over, for the operator to see.
    pub notes: Vec<String>,
}

impl<T> Rows<T> {
    pub(crate) fn new(notes: Vec<String>) -> Self {
        Self { rows: Vec::new(), problems: Vec::new(), notes }
    }

    /// The error is for the whole file.
    pub(crate) fn push(&mut self, line: usize, row: Result<T, String>) -> Result<(), Problem> {
        match row {
            _ if self.rows.len() + self.problems.len() == MAX_ROWS => {
                return Err(Problem::new(line, format!("the file has more than {MAX_ROWS} rows. Split it")));
            }
            Ok(row) => self.rows.push((line, row)),
            Err(message) => self.problems.push(Problem::new(line, message)),
        }
        Ok(())
    }

    pub(crate) fn note_left_out(&mut self, count: usize, why: &str) {
        self.notes.extend((count > 0).then(|| format!("Left out {count} that {why}.")));
    }
}
