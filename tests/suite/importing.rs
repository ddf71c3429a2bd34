//! Tables, as people and spreadsheets save them.

use reservo_domain::{Interval, Zone};
use reservo_files::{BookingOptions, DateOrder, read_bookings, read_members};
use serde_json::json;

use crate::support::{Home, Plan, assert_has, each};

/// `room start end title` for each row and then each problem, or the file's own problem.
fn read(text: &str, date_order: Option<DateOrder>) -> Vec<String> {
    let zone = Zone::named("Europe/Lisbon").unwrap();
    let rows = match read_bookings(text, &BookingOptions { zone: &zone, window: Interval::ALL, room: None, date_order })
    {
        Ok(rows) => rows,
        Err(problem) => return vec![problem.to_string()],
    };
    let wall = |moment| zone.local(moment).wall().strftime("%F %R").to_string();
    let line = |(_, row): &(_, reservo_domain::BookingRow)| {
        format!(
            "{} {} {} {}",
            row.room,
            wall(row.interval.start()),
            wall(row.interval.end()),
            row.title.as_deref().unwrap_or("-")
        )
    };
    rows.rows.iter().map(line).chain(rows.problems.iter().map(ToString::to_string)).collect()
}

#[test]
fn every_layout_gives_the_same_booking() {
    for text in [
        "room,start,end,title\nloft,2027-05-14T14:00,2027-05-14T15:30,\"a, b\"\n",
        "sep=;\r\nTitle;END;Start; Room \r\n;;;\r\na, b;14.05.2027 15:30;14.5.2027 14:00:00;loft;\r\n\r\n",
        "Bookings, by room\n\nLocation\tStart Date\tStart Time\tEnd Time\tSubject\rloft\t5/14/2027\t2:00 PM\t3:30 p.m.\ta, b\r",
        "room|date|start|Duration (minutes)|title\nloft|Friday, May 14th, 2027|2pm|90,0|a, b\nroom|date|start|Duration (minutes)|title",
        "room;start;end;title\nloft;14-May-27 14:00;2027/05/14 14:30 UTC;a, b\n",
        r#"[{"room": "loft", "start": "2027-05-14T13:00Z", "duration_minutes": 90, "title": "a, b"}]"#,
    ] {
        assert_eq!(read(text, None), ["loft 2027-05-14 14:00 2027-05-14 15:30 a, b"], "{text}");
    }
}

#[test]
fn day_and_month_are_never_guessed() {
    let file = |dates: &[&str]| {
        dates.iter().fold("room,start,minutes".to_owned(), |text, date| format!("{text}\nloft,{date} 10:00,60"))
    };
    let first = |dates: &[&str], order| read(&file(dates), order).remove(0);
    assert_has(
        first(&["06/06/2027", "06/07/2027"], None),
        "line 3: in \"06/07/2027 10:00\", day and month could be swapped. Say which with --date-order",
    );
    assert_has(first(&["25/06/27"], None), "--date-order");
    assert_has(first(&["13/06/2027", "06/14/2027"], None), "another order");
    assert_has(first(&["06/07/2027"], Some(DateOrder::Dmy)), "2027-07-06");
    assert_has(first(&["06/07/2027", "12/25/2027"], None), "2027-06-07");
    assert_has(first(&["27-06-07"], Some(DateOrder::Ymd)), "2027-06-07");
}

#[test]
fn what_cannot_be_read_for_certain_is_named_with_its_line() {
    for (row, problem) in [
        ("loft,2027-05-14 22:00,02:00,", "give the end a date"),
        ("loft,2027-10-31 01:30,03:00,", "happens twice"),
        ("loft,2027-05-14,15:00,", "no time of day"),
        ("loft,46521.5,15:00,", "`start` must be a date and a time"),
        ("loft,2027-05-14 14:00 EST,15:00,", "`start` must be"),
        ("loft,Mon 14 May 2027 14:00,15:00,", "`start` must be"),
        ("loft,2027-05-14 14:00,15:00,Lunch, then talks", "beyond the last column"),
        ("loft,2027-05-14 14:00,15:00,\"Open\nloft,2027-05-15 14:00,15:00,x", "not closed"),
        ("loft,2027-05-14 14:00,15:00,\"One\nloft,2027-05-15 14:00,15:00,\"Two", "not closed"),
    ] {
        let found =
            read(&format!("room,start,end,title\r\n\r\nnook,2027-05-01 23:00,24:00,\"Two\nlines\"\r\n{row}\r\n"), None);
        assert_eq!((found.len(), &found[1][..7]), (2, "line 5:"), "{found:?}");
        assert_has(&found[1], problem);
    }
    for (text, problem) in [
        ("name\nAda", "column `email`"),
        ("email,teir\na@b.c,x", "meant to be `tier`"),
        ("Email,E-mail\n", "several columns"),
    ] {
        assert_has(read_members(text).unwrap_err(), problem);
    }
}

#[test]
fn members_read_the_same_in_any_encoding_and_the_second_time_adds_nothing() {
    let text = "E-Mail;First name;Last name;Tier\r\nZOE@example.org;Zoë;Müller-Lüdenscheidt;PRO\r\n";
    let utf16 = [0xFF, 0xFE].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let windows = text.chars().map(|c| c as u8).collect();
    let home = Home::new();
    for (index, bytes) in [format!("\u{feff}{text}").into_bytes(), utf16, windows].into_iter().enumerate() {
        home.write("members.csv", bytes);
        let told = home.run(&["import", "members", "members.csv"]).success();
        assert_eq!(told, if index == 0 { "Added 1 member.\n" } else { "Added 0 members, 1 already there.\n" });
    }
    assert_eq!(home.call("list_members", json!({}))["members"][0]["name"], "Zoë Müller-Lüdenscheidt");
}

#[test]
fn an_import_is_all_or_nothing_and_counts_what_it_stores() {
    let home = Home::new();
    home.apply(&Plan { tables: "[hours]\nmon = '09:00-10:00'", ..Plan::default() }.toml());
    home.call("save_member", json!({ "email": "ada@example.org", "name": "Ada King" }));
    let rows = [
        "room,start,end,member",
        "The Loft,2090-05-02 10:05,10:50,ada king",
        "loft,2090-05-02 10:50,12:00,",
        "attic,2090-05-02 10:00,11:00,",
        "nook,2090-05-02 10:00,11:00,bob@example.org",
        "nook,2090-05-03 10:00,11:00,",
        "nook,2090-05-03 10:00,11:00,",
        "nook,2001-05-03 10:00,11:00,",
    ];
    home.write("old.csv", rows.join("\n"));
    let import = |more: &[&str]| home.run(&[&["import", "bookings", "old.csv", "--to", "2091-01-01"], more].concat());
    let stored = || {
        each(&home.call("list_bookings", json!({}))["bookings"], |it| {
            json!([it["start"], it["end"], it["member"], it["price"]["total"]])
        })
    };

    let refused = import(&[]).failure(1);
    for told in
        ["line 3: Tue 2 May 2090", "In the way: line 2.", "line 4: There is no room", "line 5: \"bob@", "Left out 1"]
    {
        assert_has(&refused, told);
    }
    assert_has(import(&["--skip-invalid", "--dry-run"]).success(), "would add 2 bookings");
    assert!(stored().is_empty());
    assert_eq!(import(&["--skip-invalid"]).success(), "Added 2 bookings, 1 already there, 3 skipped as invalid.\n");
    assert_has(import(&["--skip-invalid", "--charge"]).success(), "Added 0 bookings, 3 already there");
    assert_eq!(
        stored()[0],
        json!(["2090-05-02T10:00:00+01:00", "2090-05-02T11:00:00+01:00", "ada@example.org", "0.00"])
    );

    home.write("old.csv", "room,start,end\nloft,2090-06-01 10:00,11:00");
    import(&["--charge"]).success();
    assert_eq!(stored()[2][3], "48.00");
}

#[test]
fn a_member_who_is_in_a_file_twice_with_other_details_is_refused() {
    let home = Home::new();
    home.write("members.csv", "email,tier\na@example.org,pro\nA@example.org,basic\n");
    assert_has(
        home.run(&["import", "members", "members.csv"]).failure(1),
        "line 3: `email` a@example.org is on an earlier line",
    );
    assert_eq!(home.call("list_members", json!({}))["members"], json!([]));
}

#[test]
fn a_key_counts_however_late_in_a_json_file_it_first_stands() {
    let plain = r#"{"email":"a@example.org","name":"A","tier":"pro"},"#.repeat(34_000);
    let text = format!(r#"[{plain}{{"email":"b@example.org","role":"king"}}]"#);
    assert_has(reservo_files::read_members(&text).unwrap().problems[0].to_string(), "`role` must be");
}
