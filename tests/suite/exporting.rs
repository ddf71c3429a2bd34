use serde_json::{Value, json};

use crate::support::{Home, Plan, assert_has, each};

const TITLE: &str =
    "=SUM(A1); \"quoted\", back\\slash \\n, 会議室の予約についての長い題名、折り返しが必要になるほど長いもの and more";

fn venue() -> Home {
    let home = Home::new();
    home.apply(
        &Plan { top: "tax_percent = 10", tables: "count = 3\n[extras.kit]\nprice = 5", ..Plan::default() }.toml(),
    );
    home.call("save_member", json!({ "email": "ada@example.org", "name": "@Ada", "company": "'+Co", "tier": "plus" }));
    home
}

fn book(home: &Home, tool: &str, start: &str, more: Value) -> Value {
    let wish = json!({ "room": "nook", "start": format!("2090-{start}"), "duration_minutes": 60 });
    let lifted = if tool == "book_room" { json!({ "override": true }) } else { json!({}) };
    home.call(tool, crate::support::with(crate::support::with(wish, lifted), more))["booking"]["id"].take()
}

#[test]
fn what_is_exported_imports_as_the_same() {
    let source = venue();
    book(
        &source,
        "book_room",
        "05-02T10:00",
        json!({ "member": "ada@example.org", "title": TITLE, "attendees": 3, "quantity": 2, "extras": ["kit"] }),
    );
    book(&source, "book_room", "10-29T01:00+00:00", json!({ "guest": "-Noa, \"N\"" }));
    source.write("guest.csv", "room,start,minutes,guest,email\nloft,2090-05-02 10:00,60,Kai (Birch),kai@example.net");
    source.run(&["import", "bookings", "guest.csv", "--charge"]).success();
    book(&source, "block_room", "05-03T10:00", json!({}));
    book(&source, "block_room", "05-05T09:00", json!({ "unit": 3 }));
    book(&source, "book_room", "05-05T10:00", json!({ "unit": 2 }));
    book(&source, "book_room", "05-06T10:30", json!({ "unit": 1 }));
    book(&source, "book_room", "05-06T10:00", json!({ "quantity": 2 }));
    source.call("cancel_booking", json!({ "booking_id": book(&source, "book_room", "05-04T10:00", json!({})) }));
    let contents = |home: &Home| {
        let bookings = each(&home.call("list_bookings", json!({}))["bookings"], |it| {
            crate::support::with(it.clone(), json!({ "id": 0 }))
        });
        (bookings, home.call("list_members", json!({})))
    };
    for (members, bookings) in [("csv", "csv"), ("json", "json"), ("csv", "ics")] {
        let target = Home::new();
        target.apply(&source.run(&["venue", "show"]).success());
        target.write("members", source.run(&["export", "members", "--format", members]).success());
        target
            .write("bookings", source.run(&["export", "bookings", "--format", bookings, "--status", "all"]).success());
        target.run(&["import", "members", "members"]).success();
        assert_eq!(target.run(&["import", "bookings", "bookings", "--charge"]).success(), "Added 8 bookings.\n");
        assert_eq!(contents(&target), contents(&source), "{bookings}");
        assert_has(
            target.run(&["import", "bookings", "bookings", "--charge"]).success(),
            "Added 0 bookings, 8 already there.\n",
        );
    }
}

#[test]
fn a_months_charges_have_no_formula_and_keep_their_numbers() {
    let home = venue();
    let id = book(&home, "book_room", "05-31T23:00", json!({ "member": "ada@example.org" }));
    book(&home, "book_room", "06-01T00:00", json!({}));
    home.call("add_charge", json!({ "booking_id": id, "amount": -2.2, "reason": "=1+1" }));
    let id = id.as_str().unwrap();
    let expected = format!(
        "date,member,name,company,booking,description,net,tax,total\n\
         2090-05-31,ada@example.org,'@Ada,''+Co,{id},\"Booking: nook, Wed 31 May 2090 23:00\",9.00,0.90,9.90\n\
         2090-05-31,ada@example.org,'@Ada,''+Co,{id},'=1+1,-2.00,-0.20,-2.20\n"
    );
    assert_eq!(home.run(&["export", "charges", "--month", "2090-05"]).success(), expected);
    home.command(&["export", "charges", "--to", "2090-05-31"])
        .stdout(std::fs::File::create(home.path("may.csv")).unwrap())
        .status()
        .unwrap();
    assert_eq!(std::fs::read_to_string(home.path("may.csv")).unwrap(), format!("\u{feff}{expected}"));
    assert_has(home.run(&["export", "charges", "--member", "ada@example.org"]).failure(1), "Only staff");
}

#[test]
fn a_calendar_is_escaped_and_folded_and_its_sequence_rises() {
    let home = venue();
    let id = book(&home, "book_room", "05-02T10:00", json!({ "title": TITLE }));
    let export = || home.run(&["export", "bookings", "--format", "ics"]).success();
    let (calendar, uid) = (export(), format!("UID:{}@reservo\r\nSEQUENCE:", id.as_str().unwrap()));
    assert!(calendar.split("\r\n").all(|line| line.len() <= 75 && !line.contains('\n')), "{calendar}");
    assert_has(calendar.replace("\r\n ", ""), r#"SUMMARY:=SUM(A1)\; "quoted"\, back\\slash \\n\, 会議室"#);
    assert_has(&calendar, &format!("{uid}0"));
    home.call("change_booking", json!({ "booking_id": id, "start": "2090-05-02T12:00", "override": true }));
    assert_has(export(), &format!("{uid}1"));
    assert_has(export(), "DTSTART:20900502T110000Z");
}

#[test]
fn the_agenda_fits_80_columns_and_shows_members_no_one_elses_details() {
    let home = venue();
    book(&home, "book_room", "05-02T10:00", json!({ "guest": "Noa", "title": "Secret", "quantity": 2 }));
    book(&home, "block_room", "05-01T23:30", json!({ "room": "loft" }));
    let day = home.run(&["agenda", "2090-05-02"]).success();
    assert!(day.lines().all(|line| line.chars().count() <= 80), "{day}");
    for line in [
        "Harbour, Tue 2 May 2090 (Europe/Lisbon)",
        "The Loft         x....",
        "nook             ....................++..",
        "Noa (x2): Secret",
        " ... -00:30",
    ] {
        assert_has(&day, line);
    }
    let seen = home.run(&["agenda", "2090-05-02", "--member", "ada@example.org"]).success();
    assert!(seen.contains("10:00-11:00") && !seen.contains("Secret") && !seen.contains("Noa"), "{seen}");
}

#[test]
fn no_separator_lays_a_formula_bare_and_the_text_comes_back() {
    let source = Home::new();
    let names =
        ["a;=1+1", "a,+1", "a; @b;-c", "a;\"=1+1\"", "a;'=1", "a;'' =1", "=a;=b", "\"=1", "-", "a;", "O'Neil, 'Jo'"];
    for (number, name) in names.iter().enumerate() {
        source.call("save_member", json!({ "email": format!("m{number}@example.org"), "name": name }));
    }
    let exported = source.run(&["export", "members"]).success();
    assert_has(&exported, ",a;'=1+1,");
    for csv in [&exported, &source.run(&["token", "create", "--all"]).success()] {
        let mut cells = csv.split([',', ';', '\t', '\n']).map(|cell| cell.trim_start_matches(['"', ' ']));
        assert_eq!(cells.find(|cell| cell.starts_with(['=', '+', '-', '@'])), None);
    }
    for file in [exported, source.run(&["export", "members", "--format", "json"]).success()] {
        let target = Home::new();
        target.write("members", file);
        target.run(&["import", "members", "members"]).success();
        assert_eq!(target.call("list_members", json!({})), source.call("list_members", json!({})));
    }
}
