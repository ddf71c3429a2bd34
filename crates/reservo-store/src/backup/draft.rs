//! A backup that is still being written. However the process ends, it leaves no hidden copy of the data.
//!
//! On Linux the draft has no name while it holds any data, so the system deletes it. Where that cannot be done, it is
//! `NAME.RANDOM.reservo-part`, and the next backup to that name deletes it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::OpenFlags;
use tempfile::NamedTempFile;

use crate::StoreError;
use crate::error::Result;
use crate::sql::Connection;
use crate::sqlite::{self, Sqlite, from_io};

const PART_SUFFIX: &str = ".reservo-part";
const RANDOM_CHARS: usize = 6;

pub(super) struct Draft {
    /// It is in a write transaction. It comes first, because Windows deletes no file that is open.
    pub database: Sqlite,
    file: Storage,
    path: PathBuf,
}

enum Storage {
    Named(NamedTempFile),
    /// SQLite opens only a file that has a name, and one that has lost its name can get no other. So what is written
    /// is copied in the end, to a file that never had one.
    Nameless {
        written: File,
        copy: File,
    },
}

impl Draft {
    pub(super) fn for_file(path: &Path) -> Result<Self> {
        if path.exists() {
            return Err(taken(path));
        }
        let part = create_part(path).map_err(from_io)?;
        let database = Sqlite::open(part.path(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        super::begin_scratch(&database)?;
        let file = match nameless::create(sqlite::folder_of(path)) {
            Ok(copy) => Storage::Nameless { written: part.into_file(), copy },
            Err(_) => Storage::Named(part),
        };
        Ok(Self { database, file, path: path.to_owned() })
    }

    /// Commits it, and gives it its name once it is on disk.
    pub(super) fn finish(self) -> Result<()> {
        self.database.commit()?;
        drop(self.database);
        let named = match self.file {
            Storage::Named(part) => {
                part.as_file().sync_all().and_then(|()| Ok(part.persist_noclobber(&self.path).map(drop)?))
            }
            Storage::Nameless { mut written, mut copy } => io::copy(&mut written, &mut copy)
                .and_then(|_| copy.sync_all())
                .and_then(|()| nameless::name(&copy, &self.path)),
        };
        named.map_err(
            |cause| if cause.kind() == ErrorKind::AlreadyExists { taken(&self.path) } else { from_io(cause) },
        )?;
        sqlite::sync_folder_of(&self.path)
    }
}

fn taken(path: &Path) -> StoreError {
    StoreError::Refused(format!("{} exists. Name a new file for the backup", path.display()))
}

/// An empty file that only its owner can read. If a draft that it deletes is still being written, that backup fails.
fn create_part(path: &Path) -> io::Result<NamedTempFile> {
    let folder = sqlite::folder_of(path);
    let prefix = format!("{}.", path.file_name().ok_or(ErrorKind::InvalidFilename)?.display());
    let is_earlier_draft = |name: &str| {
        let random = name.strip_prefix(&prefix).and_then(|rest| rest.strip_suffix(PART_SUFFIX));
        random.is_some_and(|random| random.len() == RANDOM_CHARS)
    };
    // A folder may take new files, and still not be listed.
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_earlier_draft) {
            fs::remove_file(entry.path())?;
        }
    }
    tempfile::Builder::new().prefix(&prefix).rand_bytes(RANDOM_CHARS).suffix(PART_SUFFIX).tempfile_in(folder)
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// It fails on a file system that has no such files, and without `/proc`, through which it gets its name.
    pub(super) fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::RUSR | Mode::WUSR)?);
        handle(&file).metadata().map(|_| file)
    }

    pub(super) fn name(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

/// Other systems cannot name a file after it is written.
#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::path::Path;

    pub(super) fn create(_: &Path) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(super) fn name(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}
