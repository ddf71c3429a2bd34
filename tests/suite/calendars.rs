//! Calendars, as Outlook, Google and Apple write them.

use reservo_domain::{Interval, Zone};
use reservo_files::{BookingOptions, read_bookings};

use crate::support::{assert_has, moment};

/// Each booking of 2027 in UTC, and then each problem. `|` stands for the end of a line.
fn read(body: &str) -> Vec<String> {
    let text = format!("BEGIN:VCALENDAR|VERSION:2.0|{body}|END:VCALENDAR|").replace('|', "\r\n");
    let window = Interval::new(moment("2027-01-01T00:00Z"), moment("2028-01-01T00:00Z")).unwrap();
    let options =
        BookingOptions { zone: &Zone::named("Europe/Lisbon").unwrap(), window, room: Some("loft"), date_order: None };
    let rows = match read_bookings(&text, &options) {
        Ok(rows) => rows,
        Err(problem) => return vec![problem.to_string()],
    };
    let line = |(_, row): &(_, reservo_domain::BookingRow)| {
        let title = row.title.as_ref().map_or(String::new(), |title| format!(" {title}"));
        format!("{} {}{title}", row.interval.start().timestamp().strftime("%m-%d %R"), row.interval.minutes())
    };
    rows.rows.iter().map(line).chain(rows.problems.iter().map(ToString::to_string)).collect()
}

fn events(each: &[&str]) -> String {
    each.iter().map(|lines| format!("BEGIN:VEVENT|{lines}|END:VEVENT")).collect::<Vec<_>>().join("|")
}

const WEEKLY: &str =
    "UID:a|DTSTART;TZID=Europe/Oslo:20270315T090000|DTEND;TZID=Europe/Oslo:20270315T100000|RRULE:FREQ=WEEKLY;COUNT=4";

#[test]
fn each_kind_of_zone_follows_its_summer_time() {
    let custom = "BEGIN:VTIMEZONE|TZID:Head Office|BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0200|TZOFFSETTO:+0100|\
                  RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:+0100|\
                  TZOFFSETTO:+0200|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE";
    let display_name = "\"(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna\"";
    for zone in ["Europe/Oslo", "W. Europe Standard Time", display_name, "Head Office"] {
        let found = read(&format!("{custom}|{}", events(&[&WEEKLY.replace("Europe/Oslo", zone)])));
        assert_eq!(found, ["03-15 08:00 60", "03-22 08:00 60", "03-29 07:00 60", "04-05 07:00 60"], "{zone}");
    }
    for zone in ["Somewhere", "\"(UTC+01:00) Somewhere\""] {
        assert_has(&read(&events(&[&WEEKLY.replace("Europe/Oslo", zone)]))[0], "line 3: the time zone");
    }
}

#[test]
fn utc_stays_utc_and_days_and_floating_times_are_the_venues() {
    assert_eq!(
        read(&events(&["DTSTART:20270322T090000Z|DURATION:PT30M|RRULE:FREQ=WEEKLY;UNTIL=20270329T090000Z"])),
        ["03-22 09:00 30", "03-29 09:00 30"]
    );
    assert_eq!(read(&events(&["DTSTART:20270601T090000|DTEND:20270601T091000"])), ["06-01 08:00 10"]);
    assert_eq!(
        read(&events(&["DTSTART;VALUE=DATE:20270327|DTEND;VALUE=DATE:20270329", "DTSTART;VALUE=DATE:20270601"])),
        ["03-27 00:00 2820", "05-31 23:00 1440"]
    );
}

#[test]
fn exceptions_apply_to_their_own_series_only() {
    let found = read(&events(&[
        "UID:a|SEQUENCE:7|RECURRENCE-ID:20270329T070000Z|DTSTART:20270330T120000Z|DTEND:20270330T123000Z|SUMMARY:Moved\\, twice",
        "UID:a|SEQUENCE:2|RECURRENCE-ID:20270329T070000Z|DTSTART:20270331T120000Z|DTEND:20270331T123000Z",
        &format!("{WEEKLY}|EXDATE;TZID=Europe/Oslo:20270315T090000|RDATE;VALUE=PERIOD:20270501T100000Z/PT2H"),
        "UID:a|RECURRENCE-ID;TZID=Europe/Oslo:20270405T090000|DTSTART:20270405T070000Z|DTEND:20270405T080000Z|STATUS:CANCELLED",
        &format!("{}|SUMMARY:Other|EXDATE;VALUE=DATE:20270315,20270322", WEEKLY.replace("UID:a", "UID:b")),
    ]));
    assert_eq!(
        found,
        [
            "03-22 08:00 60",
            "03-29 07:00 60 Other",
            "03-30 12:00 30 Moved, twice",
            "04-05 07:00 60 Other",
            "05-01 10:00 120"
        ]
    );
}

#[test]
fn a_change_to_this_and_future_moves_the_later_ones_on_the_wall_clock() {
    for (original, start) in [
        ("TZID=Europe/Oslo:20270322T090000", ";TZID=Europe/Oslo:20270323T140000"),
        ("X=1:20270322T080000Z", ":20270323T130000Z"),
    ] {
        let change =
            format!("UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE;{original}|DTSTART{start}|DURATION:PT45M|SUMMARY:New");
        assert_eq!(
            read(&events(&[WEEKLY, &change])),
            ["03-15 08:00 60", "03-23 13:00 45 New", "03-30 12:00 45 New", "04-06 12:00 45 New"]
        );
    }
}

#[test]
fn an_old_endless_series_gives_the_windows_dates_and_starves_no_other() {
    let found = read(&events(&[
        "DTSTART:19950101T090000Z|DURATION:PT1H|RRULE:FREQ=DAILY",
        "DTSTART:20271231T120000Z|DURATION:PT1H",
    ]));
    assert_eq!((found.len(), &*found[365]), (366, "12-31 12:00 60"));
}

#[test]
fn a_broken_event_or_file_is_named() {
    for (lines, problem) in [
        ("DTSTART:20270230T090000Z", "DTSTART is no date"),
        ("DTSTART:20270301T090000Z|DTEND:soon", "DTEND is no date"),
        ("DTSTART:20270301T090000Z", "does not end after its start"),
        ("DTSTART:20270301T090000Z|DURATION:PT1H|RRULE:FREQ=HOURLY", "RRULE needs FREQ"),
        ("DTSTART:20270301T090000Z|DURATION:PT1H|RRULE:FREQ=WEEKLY;BYDAY=XX", "RRULE"),
        ("DTSTART:20270301T090000Z|DURATION:PT1H|RRULE:FREQ=WEEKLY;UNTIL=never", "RRULE"),
        ("DTSTART:20270301T090000Z|DURATION:PT1H|RRULE:FREQ=WEEKLY;COUNT=x", "RRULE"),
        ("DTSTART:20270301T090000Z|BEGIN:VALARM", "does not match"),
    ] {
        assert_has(&read(&events(&[lines]))[0], problem);
    }
}

#[test]
fn a_rule_is_read_as_it_was_written() {
    let with_rule = |rule| read(&events(&[&format!("DTSTART:20270301T090000Z|DURATION:PT1H|{rule}")]));
    for (rule, part) in [("RRULE:FREQ=DAILY;COUNT=0", "COUNT"), ("RRULE:FREQ=MONTHLY;BYMONTHDAY=257", "BYMONTHDAY")] {
        assert_has(&with_rule(rule)[0], &format!("line 3: its RRULE needs {part}"));
    }
    let folded = "rrule;VALUE=RECUR:FREQ=WEEKLY;X-EVOLUTION-ENDDATE=20270304T090000Z;BYD| AY=MO,TH;COUNT=2;";
    assert_eq!(with_rule(folded), ["03-01 09:00 60", "03-04 09:00 60"]);
}
