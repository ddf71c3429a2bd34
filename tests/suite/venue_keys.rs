//! The keys of a venue file: the guide names them all, and a wrong one gets a hint only if that is a good one.

use std::collections::BTreeSet;

use reservo_domain::Venue;
use serde_json::{Value, json};

use crate::support::{Plan, assert_has, each, text};

const PROBE: &str = "zzzz";

fn guide() -> String {
    text(&Plan::default().site().desk().ok("get_venue", json!({}))["guide"]).to_owned()
}

/// Whether it has the key with its default, with a value, or as the name of a table.
fn mentions(guide: &str, key: &str) -> bool {
    guide.match_indices(key).any(|(at, _)| {
        let before = &guide[..at];
        let after = &guide[at + key.len()..];
        let is_table = before.ends_with('[') && after.starts_with([']', '.']);
        is_table || (before.ends_with([' ', '\n']) && (after.starts_with(" (") || after.starts_with(" =")))
    })
}

fn to_toml(value: &Value) -> String {
    match value {
        Value::Object(table) => {
            format!(
                "{{ {} }}",
                Vec::from_iter(table.iter().map(|(key, it)| format!("{key} = {}", to_toml(it)))).join(", ")
            )
        }
        Value::Array(_) => format!("[{}]", each(value, to_toml).join(", ")),
        _ => value.to_string(),
    }
}

/// The keys that the parser offers for an unknown one at this path, in which `0` is a list's first item.
fn keys_at(path: &[&str]) -> Vec<String> {
    let mut venue = json!({ "name": "A", "timezone": "UTC", "currency": "EUR", "rooms": { "a": { "capacity": 1 } } });
    let mut place = &mut venue;
    for step in path.iter().chain([&PROBE]) {
        if *step == "0" {
            *place = json!([{}]);
            place = &mut place[0];
        } else {
            if !place.is_object() {
                *place = json!({});
            }
            place = &mut place[step];
        }
    }
    *place = 1.into();
    let lines = venue.as_object().unwrap().iter().map(|(key, value)| format!("{key} = {}\n", to_toml(value)));
    let problem = Venue::parse(&String::from_iter(lines)).err().map(|it| it.problem).unwrap_or_default();
    let keys = problem.split_once(&format!("{PROBE}` is not a known key. The keys here are: "));
    keys.map_or_else(Vec::new, |(_, keys)| keys.split(", ").map(Into::into).collect())
}

/// The path of each key, found by trying each as a table, a list of tables and a table of named tables.
fn discover(path: &[&str], found: &mut BTreeSet<String>) {
    for key in keys_at(path) {
        let path = [path, &[&key]].concat();
        found.insert(path.join("."));
        for shape in [&[][..], &["0"], &["a"]] {
            discover(&[&path, shape].concat(), found);
        }
    }
}

#[test]
fn the_guide_has_each_key_that_the_parser_takes_under_its_table() {
    let mut paths = BTreeSet::new();
    discover(&[], &mut paths);
    for path in ["closed", "rooms.a.packages.0.price", "tiers.a.refunds.0.percent", "accounting.tax_codes.0.code"] {
        assert!(paths.contains(path), "{path} was not discovered");
    }
    let guide = guide();
    let (guide, _) = guide.split_once("Example:").unwrap();
    let is_missing = |path: &&String| {
        let Some((table, rest)) = path.split_once('.') else { return !mentions(guide, path) };
        let section =
            guide.split("\n\n").find(|it| it.starts_with('[') && it.trim_start_matches('[').starts_with(table));
        // A tier's steps are explained with the venue's.
        let section = if rest.contains("refunds.") { guide } else { section.unwrap_or_default() };
        !mentions(section, rest.rsplit('.').next().unwrap())
    };
    let missing = Vec::from_iter(paths.iter().filter(is_missing));
    assert!(missing.is_empty(), "add these to venue_guide.txt in reservo-operations: {missing:?}");
}

/// Trying keys cannot reach a table that is read only after a required key beside it, so the code is searched too.
#[test]
fn the_guide_has_each_key_that_the_parser_reads_by_name() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/reservo-domain/src/venue/file");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let code = String::from_iter(files.map(|path| std::fs::read_to_string(path).unwrap()));
    let calls = [".required(\"", ".optional(\""].into_iter().flat_map(|call| code.split(call).skip(1));
    let keys = BTreeSet::from_iter(calls.map(|rest| rest.split('"').next().unwrap()));
    assert!(keys.contains("capacity"));
    let guide = guide();
    let missing = Vec::from_iter(keys.into_iter().filter(|key| !mentions(&guide, key)));
    assert!(missing.is_empty(), "add these to venue_guide.txt in reservo-operations: {missing:?}");
}

#[test]
fn the_guide_is_short_and_its_example_is_a_venue() {
    let guide = guide();
    assert!(guide.len() < 6000, "{} bytes", guide.len());
    assert_eq!(Venue::parse(guide.split_once("Example:").unwrap().1).unwrap().name(), "Mill Lane");
}

/// What is said of a key in the table that `Plan` has under this name.
fn problem(table: &str, key: &str) -> String {
    let line = format!("'{key}' = 1");
    let plan = match table {
        "top" => Plan { top: &line, ..Plan::default() },
        "cancellation" => Plan { cancellation: &line, ..Plan::default() },
        "tier" => Plan { flex: &line, ..Plan::default() },
        _ => Plan { loft: &line, ..Plan::default() },
    };
    Venue::parse(&plan.toml()).unwrap_err().problem
}

#[test]
fn a_near_key_is_suggested() {
    for (table, typed, meant) in [
        ("room", "capcity", "capacity"),
        ("room", "cuont", "count"),
        ("room", "hourlyRate", "hourly_rate"),
        ("room", "Hourly-Rate", "hourly_rate"),
        ("room", "amenity", "amenities"),
        ("room", "package", "packages"),
        ("room", "hourly", "hourly_rate"),
        ("room", "buffer", "buffer_minutes"),
        ("room", "opening_hours", "hours"),
        ("tier", "discount", "discount_percent"),
        ("tier", "max_hours", "max_hours_per_week"),
        ("top", "time_zone", "timezone"),
        ("top", "tax", "tax_percent"),
        ("cancellation", "refund", "refunds"),
    ] {
        assert_has(problem(table, typed), &format!("Did you mean `{meant}`?"));
    }
}

#[test]
fn a_far_or_ambiguous_key_gets_the_keys_of_its_table() {
    for (table, typed, listed) in [
        ("tier", "description", "discount_percent"),
        ("tier", "colour", "included_hours"),
        ("tier", "name", "horizon_days"),
        ("room", "wifi", "amenities"),
        ("room", "discount", "capacity"),
        ("room", "daily_rate", "packages"),
        ("room", "max_hours", "max_minutes"),
        ("room", "minutes", "min_minutes"),
        ("room", "", "capacity"),
        ("top", "owner", "timezone"),
        ("top", "会議室", "rooms"),
        ("cancellation", "tax_percent", "grace_minutes"),
    ] {
        let problem = problem(table, typed);
        let (_, keys) = problem.split_once("The keys here are: ").unwrap_or_else(|| panic!("{problem}"));
        assert_has(keys, listed);
    }
}
