//! Two months as a manager lives them. Each sum was worked out on paper, as the comments show.

use reservo_domain::Conflicts;
use serde_json::json;

use crate::support::{IRIS, OMAR, Plan};

/// The loft is 48 and the nook 12 an hour, before 25% tax. `plus` has 8 hours and then 25% off.
fn venue(top: &str) -> String {
    let top = &format!("tax_percent = 25\n{top}");
    Plan { top, plus: "included_hours = 8", tables: "[extras.tea]\nprice = 2\nper = 'attendee'", ..Plan::default() }
        .toml()
}

#[test]
fn the_bills_equal_the_sums_that_were_worked_out_beforehand() {
    let site = crate::support::Site::new(&venue(""));
    let (desk, iris, omar) = (site.desk(), site.iris(), site.omar());
    desk.save(OMAR, json!({ "company": "Acme" }));

    // Iris fills her 8 hours, adds 2 more, and drops the 8. Her 2 hours are then free, and 6 are left.
    let workshop = iris.book("loft", "05-18 09:00", 480);
    iris.book("loft", "05-11 15:00", 120);
    iris.cancel(&workshop, json!({})).unwrap();
    // 7 hours with 6 left: one hour at 48, less 25%, plus tax, is 45.
    iris.book("loft", "05-25 09:00", 420);
    let june_day = iris.book("loft", "06-22 09:00", 240);

    // Omar has the loft each Thursday for 2 hours at 120 with tax: 6, 13, 20 and 27 May, and 3, 10, 17 and 24 June.
    omar.book_with("loft", "05-06 10:00", 120, json!({ "repeat": "FREQ=WEEKLY;COUNT=8" }));
    let thursdays = omar.bookings();
    // A prepaid booking with tea for two: 5.
    site.import(&format!("room,start,end,member\nnook,2027-05-14 10:00,13:00,{OMAR}"));
    let prepaid = omar.bookings().remove(2);
    omar.change(&prepaid, json!({ "extras": ["tea"], "attendees": 2 })).unwrap();

    // The loft goes up to 60. 13 May shrinks to one hour, 60, and 20 May grows by one: 120 + 75.
    site.at("05-10 09:00");
    let dearer = |top| venue(top).replace("rate = 48", "rate = 60");
    site.apply(&dearer("")).unwrap();
    omar.change(&thursdays[1], json!({ "duration_minutes": 60 })).unwrap();
    omar.change(&thursdays[2], json!({ "duration_minutes": 180 })).unwrap();
    // 27 May gets 30 off, and is then cancelled late: 60% of 120 is 72, less 30 is 42.
    site.at("05-26 12:00");
    desk.charge(&thursdays[3], "-30", json!({})).unwrap();
    omar.cancel(&thursdays[3], json!({ "accept_fee": true, "expected_fee": "42" })).unwrap();
    // From 7 June Omar is on `plus` with another firm, and from 15 June Iris is on `flex`.
    desk.save(OMAR, json!({ "tier": "plus", "company": "Birch", "from": "2027-06-07" }));
    desk.save(IRIS, json!({ "tier": "flex", "from": "2027-06-15" }));

    site.at("06-01 09:00");
    let may = site.export("05");
    // 120 + 60 + 5 + 195 + 42.
    assert_eq!([iris.month("05"), omar.month("05")], [json!(["45.00", 0]), json!(["422.00", 0])]);

    // The venue closes on 17 June. A broken screen on 6 May earns 20 back, billed in June.
    site.apply_with(&dearer("closed = [2027-06-17]"), Conflicts::Cancel).unwrap();
    desk.charge(&thursdays[0], "-20", json!({})).unwrap();
    // Iris's 4 hours lost their allowance, at the old rate: 240. She gives one hour up: 180.
    iris.change(&june_day, json!({ "duration_minutes": 180 })).unwrap();

    site.at("07-01 09:00");
    // 3 June at 120, less the 20. The 10th and the 24th use 4 of his 8 hours.
    assert_eq!([iris.month("06"), omar.month("06")], [json!(["180.00", 0]), json!(["100.00", 240])]);
    assert_eq!(site.export("05"), may);
    assert_eq!(desk.ok("get_report", json!({ "from": "2027-05-01", "to": "2027-06-30" }))["revenue"], "747.00");
}
