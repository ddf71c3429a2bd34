//! A database's URL that is typed in the wrong place.

use serde_json::Value;

use crate::support::{Home, Output, assert_has};

#[test]
fn no_message_repeats_a_password() {
    let home = Home::new();
    let long = format!("postgres://me:{}@localhost/rooms", "hunter2".repeat(20));
    let token = format!("rsv_{}x", "hunter2".repeat(6));
    for secret in [
        "postgres://me:hunter2@localhost/rooms",
        "postgresql://me@work:é/hunter2@hunter2=@localhost/rooms",
        "postgres://me:my hunter2@localhost/rooms",
        "postgres://localhost:5432/rooms?password=hunter2",
        "host=localhost password='my hunter2'",
        "me:hunter2@localhost",
        &long,
        &token,
    ] {
        for words in [
            "URL",
            "serve URL",
            "register URL",
            "export members --format URL",
            "export charges --month URL",
            "call URL",
            "call list_rooms URL",
            "call get_booking booking_id=URL",
            "agenda URL",
            "backup URL",
            "restore URL",
            "doctor URL",
            "venue check URL",
            "import members URL",
            "token create URL",
            "token revoke URL",
        ] {
            let arguments: Vec<_> = words.split(' ').map(|word| word.replace("URL", secret)).collect();
            let output = home.run(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
            let said = format!("{}{}", output.stdout, output.stderr);
            assert!(matches!(output.code, Some(1 | 2)) && !said.contains("hunter2"), "{arguments:?}: {output:?}");
        }
    }
}

#[test]
fn the_rest_of_a_message_stays() {
    let home = Home::new();
    let url = "postgres://me:hunter2@localhost/rooms";
    let masked = "postgres://me:***@localhost/rooms";
    assert_has(home.run(&["serve", "--http", url]).failure(1), masked);
    assert_has(home.run(&["serve", url]).failure(2), masked);
    let refused = home.run(&["call", "get_booking", &format!("booking_id={url}")]).stdout;
    assert_has(serde_json::from_str::<Value>(&refused).unwrap(), masked);
    for harmless in ["http://localhost:8080/mcp", "http://[::1]:80", "mailto:ada@example.org", r"C:\ada@work\a.csv"] {
        assert_has(home.run(&["call", harmless]).failure(2), harmless);
    }
    assert_has(home.run(&["agenda", "--database", "postgres://["]).failure(2), "USER:PASSWORD@HOST");
}

#[test]
fn printing_an_entry_does_not_show_the_password_that_its_file_has() {
    let home = Home::new();
    home.run(&["register", "cursor", "--database", "postgres://me@localhost/rooms?password=hunter2"]).success();
    let printed = Output::of(home.command(&["register", "cursor", "--print"]).env_remove("RESERVO_DATABASE"));
    assert_has(serde_json::from_str::<Value>(&printed.success()).unwrap(), "rooms?password=***\"");
}

#[test]
fn spaces_around_the_equals_sign_hide_no_password() {
    let home = Home::new();
    let setting = "host=db password = hunter2";
    home.run(&["agenda", "--database", setting]).failure(2);
    assert_has(home.run(&["serve", setting]).failure(2), "password = ***");
}

#[test]
fn a_url_is_never_made_a_file() {
    let home = Home::new();
    for url in ["postgres://me:hunter2@localhost", "postgres:/me:hunter2@localhost", "me:hunter2@localhost"] {
        assert_has(home.run(&["backup", url]).failure(2), "looks like a URL");
    }
    assert_has(home.run(&["agenda", "--database", "me:hunter2@localhost"]).failure(2), "must be the path");
    assert_eq!(home.path("").read_dir().unwrap().count(), 0);
}
