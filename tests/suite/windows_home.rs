//! The default database's way out of `AppData`, in a scratch home that is laid out as on Windows.

use std::path::{Path, PathBuf};

use reservo_server::{Chosen, WindowsHome};
use serde_json::{Value, json};

use crate::support::{Home, Host, assert_has, each};

const NEW: &str = ".reservo/reservo.db";
const SHARED: &str = "AppData/Local/reservo/reservo.db";
const PRIVATE: &str = "AppData/Local/Packages/Claude_abc123/LocalCache/Local/reservo/reservo.db";

fn choose(home: &Home, named: Option<&str>) -> Chosen {
    WindowsHome(home.path("")).choose(named.map(|name| home.path(name)).as_deref())
}

/// A running server, whose log holds a new member.
fn serve(home: &Home, file: &str, email: &str) -> Host {
    let mut server = Host::start(home.command(&[]).env("RESERVO_DATABASE", home.path(file)));
    server.call("save_member", json!({ "email": email }));
    server
}

fn members(home: &Home, file: &Path) -> Vec<Value> {
    let listed = home.run(&["call", "list_members", "--database", file.to_str().unwrap()]).success();
    each(&serde_json::from_str::<Value>(&listed).unwrap()["members"], |member| member["email"].clone())
}

fn plainly(path: PathBuf) -> Chosen {
    Chosen { path, moved_from: None, warning: None }
}

#[test]
fn a_new_database_is_outside_appdata_and_any_other_name_stays() {
    let home = Home::new();
    assert_eq!(choose(&home, None), plainly(home.path(NEW)));
    drop(serve(&home, SHARED, "ada@example.org"));
    assert_eq!(choose(&home, Some("rooms.db")), plainly(home.path("rooms.db")));
    assert!(home.path(SHARED).is_file());
}

#[test]
fn an_old_database_is_moved_with_its_log_and_its_old_name_follows_it() {
    for old in [SHARED, PRIVATE] {
        let home = Home::new();
        drop(serve(&home, old, "ada@example.org"));
        assert!(home.path(&format!("{old}-wal")).metadata().unwrap().len() > 0);
        assert_eq!(choose(&home, Some(SHARED)), Chosen { moved_from: Some(home.path(old)), ..plainly(home.path(NEW)) });
        assert_eq!(members(&home, &home.path(NEW)), ["ada@example.org"]);
        for named in [None, Some(SHARED), Some(PRIVATE), Some("appdata/local/Reservo/reservo.db")] {
            assert_eq!(choose(&home, named), plainly(home.path(NEW)));
        }
        assert_has(std::fs::read_to_string(home.path(old).join("moved.txt")).unwrap(), ".reservo");
    }
}

#[test]
fn starting_together_moves_it_once() {
    let home = Home::new();
    drop(serve(&home, PRIVATE, "ada@example.org"));
    let all: Vec<_> = std::thread::scope(|scope| {
        let starters: Vec<_> = (0..8).map(|_| scope.spawn(|| choose(&home, None))).collect();
        starters.into_iter().map(|starter| starter.join().unwrap()).collect()
    });
    assert!(all.iter().all(|chosen| chosen.path == home.path(NEW) && chosen.warning.is_none()), "{all:?}");
    assert_eq!(all.iter().filter(|chosen| chosen.moved_from.is_some()).count(), 1);
    assert_eq!(members(&home, &home.path(NEW)), ["ada@example.org"]);
}

#[test]
fn one_that_a_server_has_open_is_shared_and_moved_later() {
    let home = Home::new();
    let mut server = serve(&home, PRIVATE, "ada@example.org");
    let chosen = choose(&home, Some(SHARED));
    assert_eq!(chosen.path, home.path(PRIVATE));
    assert_has(chosen.warning.unwrap(), "could not be moved");
    server.call("save_member", json!({ "email": "bob@example.org" }));
    drop(server);
    assert_eq!(choose(&home, None).path, home.path(NEW));
    assert_eq!(members(&home, &home.path(NEW)), ["ada@example.org", "bob@example.org"]);
}

#[test]
fn of_two_neither_is_moved_until_one_is_set_aside() {
    let home = Home::new();
    drop(serve(&home, SHARED, "ada@example.org"));
    drop(serve(&home, PRIVATE, "bob@example.org"));
    for (named, email) in [(None, "ada@example.org"), (Some(PRIVATE), "bob@example.org")] {
        let Chosen { path, warning, .. } = choose(&home, named);
        assert_eq!(members(&home, &path), [email]);
        assert_has(warning.as_ref().unwrap(), "several databases");
        assert_has(warning.unwrap(), "Claude_abc123");
    }
    std::fs::rename(home.path("AppData/Local/reservo"), home.path("aside")).unwrap();
    assert_eq!(choose(&home, Some(SHARED)).path, home.path(NEW));
    assert_eq!(members(&home, &home.path(NEW)), ["bob@example.org"]);
}

#[test]
fn an_old_one_never_replaces_a_new_one() {
    let home = Home::new();
    drop(serve(&home, NEW, "ada@example.org"));
    drop(serve(&home, SHARED, "bob@example.org"));
    for (named, email) in [(None, "ada@example.org"), (Some(SHARED), "bob@example.org")] {
        let chosen = choose(&home, named);
        assert_eq!(members(&home, &chosen.path), [email]);
        assert_has(chosen.warning.unwrap(), "several databases");
    }
}

#[cfg(unix)]
#[test]
fn one_that_shows_under_both_names_is_one() {
    let home = Home::new();
    drop(serve(&home, PRIVATE, "ada@example.org"));
    std::os::unix::fs::symlink(home.path(PRIVATE).parent().unwrap(), home.path("AppData/Local/reservo")).unwrap();
    assert_eq!(choose(&home, None), Chosen { moved_from: Some(home.path(SHARED)), ..plainly(home.path(NEW)) });
    assert_eq!(members(&home, &home.path(NEW)), ["ada@example.org"]);
}
