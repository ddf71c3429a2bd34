//! No value makes anything panic or overflow. Debug builds check all arithmetic, so either would show as `internal`.

use reservo_protocol::Audience;
use serde_json::{Value, json};

use crate::support::{IRIS, Plan, Site, text};

fn values_for(argument: &str, kind: &str, ids: &[Value]) -> Value {
    match (argument, kind) {
        ("booking_id" | "series", _) => json!(ids),
        ("room", _) => json!(["loft", "nook", "vast"]),
        ("member", _) => json!([IRIS, "me", "\0"]),
        ("start" | "end" | "from" | "to" | "month", _) => json!([
            "1980-01-01T00:00+23:59",
            "2999-12-31T23:45",
            "2999-12-31T24:00",
            "2999-12-31",
            "2999-12",
            "1980-01",
            "-009999-01-01T00:00Z",
            "now",
            "tomorrow 00:00",
            "2027-06-04T00:00",
            "2028-05-04T00:00",
            "2027-05-04T23:59:60",
        ]),
        ("repeat", _) => {
            json!(["FREQ=YEARLY;COUNT=99", "FREQ=DAILY;INTERVAL=65535;UNTIL=99991231", "FREQ=MONTHLY;COUNT=12"])
        }
        ("amount" | "expected_total", _) => {
            json!(["10000000000", "-10000000000.00", "9".repeat(40), "1e308", "-0", "0.001"])
        }
        ("cursor", _) => {
            json!(["9223372036854775807.ZZZZZZZZ", "-9223372036854775808.00000000", "18446744073709551615 ~", "loft"])
        }
        ("scope", _) => json!(["all", "following"]),
        ("hours", _) => json!(["23:59-00:01", "00:00-24:00", "99:99-24:01"]),
        (_, "integer") => json!([0, 1, 15, 15, 1000, 44_640, 527_100, 1_000_000, u32::MAX]),
        (_, "boolean") => json!([true]),
        (_, "array") => json!([["gold"], []]),
        _ => json!(["a@b", "all", "\u{202e}", "𝔘".repeat(200)]),
    }
}

#[test]
fn extreme_dates_amounts_and_counts_get_an_answer_or_a_refusal() {
    let vast = "[rooms.vast]\ncapacity = 100000\ncount = 1000\nhourly_rate = 10000000000\nincluded_weight = 100\n\
                [extras.gold]\nprice = 10000000000\nper = 'attendee'\n[[rate_bands]]\npercent = 1000";
    let plus = "included_hours = 1000000\nmax_hours_per_week = 1000000\nhorizon_days = 36500";
    let site = Site::new(
        &Plan { top: "tax_percent = 100", plus, loft: "buffer_minutes = 1440", tables: vast, ..Plan::default() }.toml(),
    );
    let (tools, mut random) = (
        reservo_tools::server().tool_definitions(Audience { privileged: true, ..Audience::default() }),
        fastrand::Rng::with_seed(3),
    );
    let mut ids = vec![
        site.iris().book_with("loft", "05-10 10:00", 60, json!({ "repeat": "FREQ=WEEKLY;COUNT=3" }))["booking"]["id"]
            .take(),
    ];
    for _ in 0..2500 {
        let (tool, mut arguments) = (&tools[random.usize(..tools.len())], json!({}));
        for (name, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let is_needed =
                tool["inputSchema"]["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            if is_needed || random.u8(..if ["duration_minutes", "override"].contains(&&**name) { 2 } else { 5 }) == 0 {
                arguments[name] =
                    random.choice(values_for(name, text(&schema["type"]), &ids).as_array().unwrap()).unwrap().clone();
            }
        }
        match site.desk().call(text(&tool["name"]), arguments.clone()) {
            Ok(result) => ids.extend(result["booking"].get("id").cloned()),
            Err(refusal) => assert!(
                !["internal", "unavailable"].contains(&text(&refusal["error"])),
                "{} {arguments}: {refusal}",
                tool["name"]
            ),
        }
    }
    assert!(ids.len() > 20);
}
