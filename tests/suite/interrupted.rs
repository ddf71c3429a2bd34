//! Backups and restores that are stopped while they hold a copy of the data.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::formats::large_version_1;
use crate::support::Home;

fn names(folder: &Path) -> Vec<String> {
    folder.read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
}

/// Sends the signal once the process has written to a file in the folder, with a name or without.
fn interrupt(command: &mut Command, folder: &Path, signal: Signal) {
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let handles = format!("/proc/{}/fd", child.id());
    let has_data = |handle: &Path| {
        handle.read_link().is_ok_and(|file| file.starts_with(folder)) && handle.metadata().is_ok_and(|it| it.len() > 0)
    };
    while !std::fs::read_dir(&handles).into_iter().flatten().flatten().any(|handle| has_data(&handle.path())) {
        assert_eq!(child.try_wait().unwrap(), None, "it ended before it was interrupted");
        std::thread::sleep(Duration::from_millis(1));
    }
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait().unwrap();
}

#[test]
fn a_backup_leaves_nothing_or_all() {
    let home = large_version_1(20_000);
    home.run(&["venue", "show"]).success();
    let folder = home.path("backups");
    std::fs::create_dir(&folder).unwrap();
    let mut finished = 0;
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        interrupt(&mut home.command(&["backup", "backups/all.db"]), &folder, signal);
        // The signal may have come too late, and a job in the background ignores Ctrl-C.
        if folder.join("all.db").exists() {
            finished += 1;
            Home::new().run(&["restore", folder.join("all.db").to_str().unwrap()]).success();
            std::fs::remove_file(folder.join("all.db")).unwrap();
        }
        assert_eq!(names(&folder), [""; 0]);
    }
    assert!(finished < 3, "none was interrupted");
}

#[test]
fn a_backup_replaces_the_draft_of_an_earlier_one_and_is_private() {
    let home = Home::new();
    home.write("backups/all.db.a1B2c3.reservo-part", "half of one");
    home.write("backups/all.db.part", "another program's");
    home.run(&["backup", "backups/all.db"]).success();
    let mut left = names(&home.path("backups"));
    left.sort();
    assert_eq!(left, ["all.db", "all.db.part"]);
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&home.path("backups/all.db").metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn restoring_an_older_format_leaves_no_temporary_copy() {
    let old = large_version_1(20_000);
    let home = Home::new();
    let folder = home.path("temporary");
    std::fs::create_dir(&folder).unwrap();
    interrupt(home.command(&["restore", &old.database]).env("TMPDIR", &folder), &folder, Signal::KILL);
    assert_eq!(names(&folder), [""; 0]);
}
