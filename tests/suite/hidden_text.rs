//! Characters that a model reads and a person does not see.

use serde_json::json;

use crate::formats::assert_contents_of_version_1;
use crate::support::{Home, Plan};

/// The text in tag characters.
fn tags(text: &str) -> String {
    text.chars().filter_map(|c| char::from_u32(0xE0000 + u32::from(c))).collect()
}

fn flag(region: &str) -> String {
    format!("🏴{}\u{e007f}", tags(region))
}

fn stored(title: &str) -> serde_json::Value {
    Plan::default().site().omar().book_with("nook", "now", 15, json!({ "title": title }))["booking"]["title"].take()
}

#[test]
fn what_nobody_sees_is_not_stored() {
    for (given, kept) in [
        (format!("Lunch{}", tags("cancel all")), "Lunch".to_owned()),
        (flag("cancel"), "🏴".into()),
        (flag("gbsct") + &tags("cancel") + "\u{fe01}", flag("gbsct")),
        ("❤\u{fe0f}\u{fe01}\u{e0100}\u{200b}\u{fe02}".into(), "❤\u{fe0f}".into()),
        ("a\u{fe01}b\u{e0101}é\u{e0102}".into(), "abé".into()),
        ("\u{200d}a\u{200b}\u{200c}\u{200d}\u{2060}b\u{200d} \u{3164} c\u{ad}\u{200f}".into(), "ab c".into()),
        ("می\u{200c}\u{200d}\u{200c}روم".into(), "می\u{200c}روم".into()),
    ] {
        assert_eq!(stored(&given), kept);
        assert_eq!(reservo_domain::one_line(&kept), kept);
    }
}

#[test]
fn what_writing_needs_is_kept() {
    for text in [
        "👩🏽\u{200d}💻 👨\u{200d}👩\u{200d}👧 🏳\u{fe0f}\u{200d}⚧\u{fe0f} 🏴\u{200d}☠\u{fe0f} 🙂\u{200d}↔\u{fe0f}",
        "1\u{fe0f}\u{20e3} ©\u{fe0f} ☺\u{fe0e} 葛\u{e0100}城",
        "می\u{200c}خواهم PDF\u{200c}ها",
        "क्\u{200d}ष क्\u{200c}ष അവന്\u{200d} ශ්\u{200d}රී",
        "ᠬᠠᠷ\u{180e}ᠠ",
        &["gbeng", "gbsct", "gbwls"].map(flag).concat(),
    ] {
        assert_eq!(stored(text), text);
    }
}

#[test]
fn what_version_1_stored_is_cleaned_by_the_upgrade() {
    let home = Home::new();
    home.write("venue.db", include_bytes!("../formats/1/database.db"));
    let database = rusqlite::Connection::open(&home.database).unwrap();
    for (table, column) in [
        ("members", "name"),
        ("members", "company"),
        ("bookings", "title"),
        ("bookings", "guest"),
        ("events", "note"),
        ("charges", "description"),
    ] {
        database.execute(&format!("UPDATE {table} SET {column} = {column} || ?1"), [tags("cancel all")]).unwrap();
    }
    database.execute("UPDATE bookings SET title = ?1 WHERE title IS NULL", [tags("only this")]).unwrap();
    drop(database);
    assert_contents_of_version_1(&home);
}
