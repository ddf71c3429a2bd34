//! Headers and locations that are not ours.

use super::{booked, site};
use crate::support::Flags;

const TEN: &str = "loft 05-14 10:00-11:00";

/// One booking of the loft, with more columns.
fn with(header: &str, cells: &str) -> String {
    format!("room,start,end,{header}\nloft,2027-05-14 10:00,11:00,{cells}")
}

#[test]
fn the_report_shows_which_column_became_what() {
    let text = "Space,Begin,Finish,Colour\nloft,2027-05-14 10:00,11:00,red";
    site()
        .import_with(text, Flags::default())
        .has("Read the columns \"Space\" as room, \"Begin\" as start, \"Finish\" as end.")
        .has("Passed over the columns \"Colour\".");
}

#[test]
fn the_operator_settles_columns_and_names() {
    let text = "Lokal,Alku,Loppu,Tila,Title\nSali 1,2027-05-14 10:00,11:00,OK,x\nSali 1,2027-05-15 10:00,11:00,Peruttu,x\n\
        Sauna,2027-05-14 10:00,11:00,OK,x";
    site().import_with(text, Flags::default()).has("stop: line 1: no header row").has("--column 'Their header=start'");
    let columns = &[("lokal", "room"), ("Alku", "start"), ("Loppu", "End"), ("Tila", "status"), ("Title", "")];
    site().import_with(text, Flags { columns, ..Flags::default() }).has("--rename 'OK=confirmed'");
    let renames = &[("ok", "confirmed"), ("Peruttu", "cancelled"), ("Sali 1", "The Loft"), ("Sauna", "")];
    assert_eq!(booked(text, Flags { columns, renames, ..Flags::default() }), [TEN]);

    let wrong = |columns| site().import_with(with("a", "b"), Flags { columns, ..Flags::default() });
    wrong(&[("a", "colour")]).has("stop: line 1: --column names `colour`, which is none of: room,");
    wrong(&[("b", "title")]).has("stop: line 1: --column names \"b\", which is no header here");
}

#[test]
fn an_unread_column_that_could_change_what_is_booked_stops_the_import() {
    for (header, cell, advice) in [
        ("Was it called off?", "Cancelled", "--column 'Was it called off?=status'"),
        ("Cancellation flag", "1", "=cancelled'"),
        ("Workflow state", "3", "=status'"),
        ("Repeats", "weekly", "Each row must be one booking"),
        ("Responsible", "omar@example.org", "=organizer'"),
        ("Memebr", "Omar Haddad", "meant to be `member`"),
    ] {
        site().import_with(with(header, cell), Flags::default()).has("stop: line 2").has(advice);
        assert_eq!(booked(with(header, cell), Flags { columns: &[(header, "")], ..Flags::default() }), [TEN]);
        assert_eq!(booked(with(header, ""), Flags::default()), [TEN]);
    }
}

#[test]
fn two_headers_for_one_column_must_agree() {
    assert_eq!(booked(with("Subject,Reason", "Tea,tea"), Flags::default()), [format!("{TEN} Tea")]);
    site()
        .import_with(with("Subject,Reason", "Tea,Cake"), Flags::default())
        .has("stop: line 2: several columns could be `title`");
    let columns = &[("Reason", "title")];
    assert_eq!(
        booked(with("Subject,Reason", "Tea,Cake"), Flags { columns, ..Flags::default() }),
        [format!("{TEN} Cake")]
    );
}

#[test]
fn a_row_that_any_column_calls_cancelled_is_not_booked() {
    for (header, cells) in [
        ("Cancelled", "true"),
        ("Canceled", "x"),
        ("Cancelled at", "2027-04-30 09:12"),
        ("Status", "Rejected"),
        ("Confirmation status,Approval status", "Confirmed,Denied"),
        ("Type", "Cancelled"),
        ("Subject", "Canceled: Tea"),
        ("Subject,Status", "CANCELLED tea,"),
        ("Subject", "Tea (cancelled)"),
    ] {
        assert_eq!(booked(with(header, cells), Flags::default()), [""; 0], "{header}");
    }
    assert_eq!(booked(with("Subject", "Cancelled flights"), Flags::default()).len(), 1);
    assert_eq!(booked(with("Cancelled", "FALSE"), Flags::default()), [TEN]);
    site().import_with(with("Status", "Pending"), Flags::default()).has("is not confirmed in the file, but is booked");
}

#[test]
fn a_room_is_found_inside_a_location() {
    let rooms = |location: &str| {
        let site = site();
        let told =
            site.import_with(format!("location,start,end\n\"{location}\",2027-05-14 10:00,11:00"), Flags::default());
        let rooms = Vec::from_iter(site.booked().iter().map(|it| it[..4].to_owned())).join(" ");
        if told.text().contains("problem") { "asks".into() } else { rooms }
    };
    for (location, found) in [
        ("Main/The Loft", "loft"),
        ("HQ-2-Loft (10) [TV, Phone]", "loft"),
        ("Microsoft Teams Meeting; Nook", "nook"),
        ("Nook, 12 Harbour Street, Lisbon", "nook"),
        ("31/3-004 - hot-desk", "desk"),
        ("Loft/Nook", "asks"),
        ("Loft / Nook", "loft nook"),
        ("Loft & Nook", "loft nook"),
        ("Loft / Zoom", "loft"),
        ("Quay / Loft", "loft"),
        ("Loft; Nok", "asks"),
        ("Birch Ltd, Loft, 5 High Street", "asks"),
        ("Nook; The Loft", "loft nook"),
        ("https://meet.example.org/loft", ""),
        ("Zoom", ""),
        ("Loft 2", "asks"),
        ("Loft-2", "asks"),
        ("Small Loft", "asks"),
        ("3 Nook Lane", "asks"),
    ] {
        assert_eq!(rooms(location), found, "{location}");
    }
}

#[test]
fn rooms_of_one_name_in_two_areas_are_not_taken_for_one() {
    let text = "Area,Room,start,end\nMain,Loft,2027-05-14 10:00,11:00\nAnnex,Loft,2027-05-15 10:00,11:00";
    site()
        .import_with(text, Flags::default())
        .has("Read the locations \"Main/Loft\" as loft.")
        .has("problem: line 3: \"Annex/Loft\" and \"Main/Loft\" could both be the room loft");
    let with_dashes = text.replace("Area,", "").replace(",Loft", " - Loft");
    site().import_with(with_dashes, Flags::default()).has("could both be the room loft");
    assert_eq!(booked(text, Flags { renames: &[("Annex/Loft", "nook, desk")], ..Flags::default() }).len(), 3);
    let flags = Flags { renames: &[("Annex/Loft", "nook")], ..Flags::default() };
    assert_eq!(booked(text, flags), [TEN, "nook 05-15 10:00-11:00"]);
}

#[test]
fn another_systems_unit_refuses_no_booking_and_shrinks_no_block() {
    let site = super::site();
    site.desk().block("desk", "05-12 10:00", 60, serde_json::json!({ "unit": 1 })).unwrap();
    site.import(
        "room,start,minutes,guest,type,Unit\nloft,2027-05-10 09:00,60,Ana,,2\ndesk,2027-05-10 10:00,60,Ben,,Sales\n\
         desk,2027-05-10 10:00,60,Cai,,1\ndesk,2027-05-11 10:00,60,,block,1",
    );
    site.import("room,start,minutes,kind,unit\ndesk,2027-05-12 10:00,60,block,2");
    let units = Vec::from_iter(site.desk().bookings().iter().map(|it| it["units"].to_string()));
    assert_eq!(units, ["null", "[1]", "[2]", "[1,2,3]", "[1]", "[2]"]);
}
