//! Which database a setting leads to, and where it is without one.

use std::path::PathBuf;

use reservo_store::Location;

use crate::settings::Usage;
use crate::tell;
use crate::windows_home::WindowsHome;

pub(crate) struct Place {
    pub location: Location,
    /// What is unsafe about it, and what to do.
    pub warning: Option<String>,
}

/// On Windows this moves a database out of `AppData`, if it can.
pub(crate) fn find(named: Option<Location>) -> Result<Place, Usage> {
    let location = match (named, home()) {
        (Some(Location::File(path)), Ok(home)) if cfg!(windows) => return Ok(on_windows(home, Some(path))),
        (None, Ok(home)) if cfg!(windows) => return Ok(on_windows(home, None)),
        (Some(named), _) => named,
        // `XDG_DATA_HOME` is not read: some hosts pass it on and others do not, which would split the bookings in two.
        (None, home) => {
            let data = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
            Location::File(home?.join(data).join("reservo/reservo.db"))
        }
    };
    Ok(Place { location, warning: None })
}

fn on_windows(home: PathBuf, named: Option<PathBuf>) -> Place {
    let chosen = WindowsHome(home).choose(named.as_deref());
    if let Some(old) = chosen.moved_from {
        tell(format_args!("The database was moved from {} to {}.", old.display(), chosen.path.display()));
    }
    Place { location: Location::File(chosen.path), warning: chosen.warning }
}

fn home() -> Result<PathBuf, Usage> {
    let home = std::env::home_dir().filter(|home| home.is_absolute());
    home.ok_or_else(|| Usage("there is no home folder to keep the database in. Set RESERVO_DATABASE".into()))
}
