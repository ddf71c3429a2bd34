//! The default database on Windows, and its way out of `AppData`, where 0.1 kept it.
//!
//! Claude Desktop and the servers that it starts get a private copy of `AppData`. A database there can split in two,
//! and is deleted with that program. Nothing here needs Windows, so that it is tested everywhere.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

const FILE_NAME: &str = "reservo.db";

/// A user's home folder, laid out as on Windows.
pub struct WindowsHome(pub PathBuf);

/// The database to use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chosen {
    /// Its file, which may not exist yet.
    pub path: PathBuf,
    /// Where this call has moved it from.
    pub moved_from: Option<PathBuf>,
    /// Says which databases are still in `AppData`, why, and what to do.
    pub warning: Option<String>,
}

impl WindowsHome {
    /// The database for a setting that names this file, or none. A place in `AppData` stands for the default, because
    /// 0.1 wrote it into hosts' entries. If only one database is there and nobody uses it, it is moved first.
    pub fn choose(&self, named: Option<&Path>) -> Chosen {
        if let Some(path) = named.filter(|path| !self.is_default(path)) {
            return Chosen { path: path.to_owned(), moved_from: None, warning: None };
        }
        let moved = self.move_the_only_one();
        let place = self.place();
        let left = self.old_databases();
        // Whoever has been using one of several keeps that one.
        let path = match (named, left.first()) {
            (Some(named), _) if named.is_file() => named.to_owned(),
            (_, Some(old)) if !place.exists() => old.clone(),
            _ => place,
        };
        let warning = (!left.is_empty()).then(|| self.warning(&left, &path, moved.as_ref().err()));
        Chosen { path, moved_from: moved.ok().flatten(), warning }
    }

    fn folder(&self) -> PathBuf {
        self.0.join(".reservo")
    }

    fn place(&self) -> PathBuf {
        self.folder().join(FILE_NAME)
    }

    fn app_data(&self) -> PathBuf {
        self.0.join("AppData").join("Local")
    }

    fn shared_place(&self) -> PathBuf {
        self.app_data().join("reservo").join(FILE_NAME)
    }

    /// `None` unless the package is Claude Desktop.
    fn private_place(&self, package: &OsStr) -> Option<PathBuf> {
        let mut path = self.app_data().join("Packages").join(package);
        path.extend(["LocalCache", "Local", "reservo", FILE_NAME]);
        package.to_string_lossy().starts_with("Claude_").then_some(path)
    }

    /// It goes by the name alone, because the package may have been uninstalled since.
    fn is_default(&self, path: &Path) -> bool {
        let private = path.iter().filter_map(|part| self.private_place(part));
        private.chain([self.shared_place(), self.place()]).any(|place| is_same_name(&place, path))
    }

    /// Inside Claude Desktop, its private copy shows under both names. It counts once.
    fn old_databases(&self) -> Vec<PathBuf> {
        let mut seen = HashSet::new();
        let packages = self.app_data().join("Packages").read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = packages.filter_map(|package| self.private_place(&package.file_name())).collect();
        files.sort();
        files.insert(0, self.shared_place());
        files.retain(|path| path.is_file() && seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        files
    }

    /// Gives where it was, if one was moved.
    fn move_the_only_one(&self) -> anyhow::Result<Option<PathBuf>> {
        if self.old_databases().is_empty() {
            return Ok(None);
        }
        fs::create_dir_all(self.folder())?;
        let turn = File::options().create(true).append(true).read(true).open(self.folder().join("move.lock"))?;
        turn.lock()?;
        // Another process may have had its turn first.
        let old = match &self.old_databases()[..] {
            [only] if !self.place().exists() => only.clone(),
            _ => return Ok(None),
        };
        reservo_store::move_database(&old, &self.place())?;
        // A folder under the old name makes 0.1 stop with an error, where it would start an empty database.
        let note = format!("The database is now {}\n", self.place().display());
        if let Err(cause) = fs::create_dir(&old).and_then(|()| fs::write(old.join("moved.txt"), note)) {
            tracing::warn!(%cause, "no note was left where the database was");
        }
        Ok(Some(old))
    }

    fn warning(&self, left: &[PathBuf], used: &Path, failure: Option<&anyhow::Error>) -> String {
        let place = self.place();
        if let Some(cause) = failure.filter(|_| left.len() == 1 && !place.exists()) {
            return format!(
                "{} could not be moved to {}, so it is used where it is. {cause}. Close every host, and run \
                 `reservo-server doctor`.",
                used.display(),
                place.display()
            );
        }
        let all = left.iter().chain(Some(&place).filter(|place| place.exists()));
        let list: String = all.map(|path| format!("\n- {}", path.display())).collect();
        format!(
            "there are several databases, and each may hold bookings that the others lack:{list}\nThis run uses {}. \
             None was moved or merged, and uninstalling Claude Desktop deletes one under Packages. Look at each with \
             --database. Then close every host, and move the folder of each that you do not want to a safe place.",
            used.display()
        )
    }
}

/// Windows does not tell letter cases apart.
fn is_same_name(one: &Path, other: &Path) -> bool {
    let parts =
        |path: &Path| Vec::from_iter(path.components().map(|it| it.as_os_str().to_string_lossy().to_lowercase()));
    parts(one) == parts(other)
}
