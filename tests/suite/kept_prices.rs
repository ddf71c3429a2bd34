//! What a booking keeps, keeps its price, and steps cost what the whole would.

use serde_json::json;

use crate::support::{IRIS, OMAR, Plan, each, text};

const EXTRAS: &str = "[extras.kit]\nprice = 10\n[extras.tea]\nprice = 2\nper = 'attendee'";

#[test]
fn after_a_price_rise_only_what_is_added_costs_more() {
    let plan = Plan { tables: EXTRAS, ..Plan::default() };
    let site = plan.site();
    let order = json!({ "extras": ["kit", "tea"], "attendees": 4 });
    let booking = site.omar().book_with("loft", "05-20 10:00", 120, order)["booking"].take();
    site.apply(
        &plan
            .toml()
            .replace("rate = 48", "rate = 72")
            .replace("price = 10", "price = 50")
            .replace("price = 2\n", "price = 3\n"),
    )
    .unwrap();
    for (change, total) in [
        (json!({ "title": "Renamed" }), "114.00"),
        (json!({ "duration_minutes": 90 }), "90.00"),
        (json!({ "attendees": 2 }), "86.00"),
        (json!({ "attendees": 3 }), "89.00"),
        (json!({ "extras": ["kit"] }), "82.00"),
        (json!({ "duration_minutes": 120 }), "118.00"),
        (json!({ "start": "2027-05-21T10:00" }), "194.00"),
    ] {
        assert_eq!(site.omar().total_after(&booking, change.clone()), total, "{change}");
    }
}

#[test]
fn an_extra_that_is_no_longer_offered_stays_as_it_was_ordered() {
    let site = Plan { tables: EXTRAS, ..Plan::default() }.site();
    let booking = site.omar().book_with("nook", "05-20 10:00", 60, json!({ "extras": ["kit"] }))["booking"].take();
    site.apply(&Plan::default().toml()).unwrap();
    assert_eq!(site.omar().total_after(&booking, json!({ "duration_minutes": 120 })), "34.00");
    assert_eq!(site.omar().change(&booking, json!({ "room": "loft" })).unwrap_err()["argument"], "extras");
    assert_eq!(site.omar().total_after(&booking, json!({ "clear": ["extras"] })), "24.00");
}

#[test]
fn steps_cost_and_take_what_the_whole_would() {
    let plan = Plan {
        top: "tax_percent = 21",
        plus: "included_hours = 1.1",
        loft: "packages = [{ hours = 4, price = 99.99 }]\nincluded_weight = 0.35",
        tables: "[[rate_bands]]\nhours = '10:20-12:00'\npercent = 133",
        ..Plan::default()
    };
    // The first has begun and is locked, and the second is not.
    for start in ["05-03 09:00", "05-20 09:00"] {
        let wholes = plan.site();
        let steps = plan.site();
        let booking = steps.iris().book("loft", start, 15);
        for minutes in (30..=360).step_by(15) {
            let extended = steps.iris().change(&booking, json!({ "duration_minutes": minutes })).unwrap();
            assert_eq!(extended["booking"]["price"], wholes.iris().quote("loft", start, minutes, json!({}))["price"]);
        }
        assert_eq!(steps.iris().month("05"), json!([steps.iris().total(&booking), 0]));
    }
}

#[test]
fn added_time_bears_the_tax_that_the_booking_was_made_with() {
    let site = Plan { top: "tax_percent = 25", ..Plan::default() }.site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.apply(&Plan { top: "tax_percent = 10\nprices_include_tax = true", ..Plan::default() }.toml()).unwrap();
    let price = site.omar().change(&booking, json!({ "duration_minutes": 120 })).unwrap()["booking"]["price"].take();
    assert_eq!([&price["total"], &price["tax"]], ["108.00", "21.60"]);
}

#[test]
fn a_free_import_pays_only_for_what_it_gains() {
    let site = Plan { plus: "included_hours = 5", tables: EXTRAS, ..Plan::default() }.site();
    site.import(&format!("room,start,end,member\nnook,2027-05-20 10:00,12:00,{IRIS}"));
    let booking = site.iris().bookings().remove(0);
    for (change, total) in [
        (json!({ "extras": ["tea"], "attendees": 2 }), "4.00"),
        (json!({ "duration_minutes": 180 }), "13.00"),
        (json!({ "duration_minutes": 120 }), "4.00"),
        (json!({ "start": "2027-05-21T10:00" }), "4.00"),
        (json!({ "room": "loft" }), "58.00"),
        (json!({ "duration_minutes": 60 }), "31.00"),
        (json!({ "room": "nook" }), "4.00"),
    ] {
        assert_eq!(site.iris().total_after(&booking, change.clone()), total, "{change}");
    }
    assert_eq!(site.iris().month("05"), json!(["4.00", 300]));
}

#[test]
fn time_that_is_added_in_a_cheap_room_is_not_cheap_in_the_first() {
    let site = Plan::default().site();
    site.import(&format!("room,start,end,member\nloft,2027-05-20 10:00,11:00,{OMAR}"));
    let booking = site.omar().bookings().remove(0);
    assert_eq!(site.omar().total_after(&booking, json!({ "room": "nook", "duration_minutes": 180 })), "24.00");
    assert_eq!(site.omar().total_after(&booking, json!({ "room": "loft" })), "96.00");
}

#[test]
fn staff_set_a_price_for_each_date_and_can_take_it_back() {
    let site = Plan { top: "tax_percent = 21", plus: "included_hours = 1", ..Plan::default() }.site();
    site.iris().cannot_book("forbidden", "loft", "05-20 10:00", 60, json!({ "price": "1" }));
    site.desk().cannot_book("invalid_argument", "loft", "05-20 10:00", 60, json!({ "price": "-1" }));
    let order = json!({ "member": IRIS, "price": "50", "repeat": "FREQ=DAILY;COUNT=2" });
    let booked = site.desk().book_with("loft", "05-20 10:00", 120, order);
    let booking = &booked["booking"];
    assert_eq!(["list", "tax", "total"].map(|line| text(&booking["price"][line])), ["41.32", "8.68", "50.00"]);
    assert_eq!(site.iris().month("05"), json!(["100.00", 60]));
    assert_eq!(site.desk().save(IRIS, json!({ "tier": "flex" }))["repriced"], json!([]));
    site.desk().save(IRIS, json!({ "tier": "plus" }));
    assert_eq!(site.iris().total_after(booking, json!({ "room": "nook" })), "50.00");
    assert_eq!(site.iris().change(booking, json!({ "clear": ["price"] })).unwrap_err()["error"], "forbidden");
    assert_eq!(site.desk().total_after(booking, json!({ "clear": ["price"] })), "10.89");
    assert_eq!(site.desk().total_after(booking, json!({ "price": "5" })), "5.00");
    assert_eq!(site.desk().change(booking, json!({ "price": "5" })).unwrap()["changed"], 0);
    assert_eq!(site.iris().month("05"), json!(["55.00", 60]));
}

#[test]
fn a_quantity_changes_like_a_length() {
    let site = Plan { tables: "[rooms.seat]\ncapacity = 1\nhourly_rate = 5\ncount = 4", ..Plan::default() }.site();
    let booking = site.omar().book_with("seat", "05-06 10:00", 120, json!({ "quantity": 2 }))["booking"].take();
    site.iris().book("seat", "05-06 10:00", 60);
    let change = |change| {
        site.omar()
            .change(&booking, change)
            .map(|done| json!([done["booking"]["units"], done["booking"]["price"]["total"]]))
    };
    assert_eq!(change(json!({ "quantity": 4 })).unwrap_err()["error"], "room_taken");
    assert_eq!(change(json!({ "quantity": 3 })), Ok(json!([[1, 2, 4], "30.00"])));
    assert_eq!(change(json!({ "quantity": 2 })), Ok(json!([[1, 2], "20.00"])));
    site.at("05-06 09:00");
    assert_eq!(change(json!({ "quantity": 1, "duration_minutes": 180 })), Ok(json!([[1], "20.00"])));
    assert_eq!(change(json!({ "quantity": 2 })), Ok(json!([[1, 2], "30.00"])));
}

#[test]
fn a_quote_prices_a_change_with_its_terms_and_makes_none() {
    let site = Plan { plus: "included_hours = 1", ..Plan::default() }.site();
    let booking = site.iris().book("nook", "05-20 10:00", 30);
    site.omar().book("loft", "05-20 10:00", 60);
    site.at("05-03 10:00");
    let quote =
        |change| site.iris().ok("get_quote", crate::support::with(json!({ "booking_id": booking["id"] }), change));
    let soon = quote(json!({ "start": "2027-05-04T10:00", "duration_minutes": 120 }));
    assert_eq!(
        json!([soon["price"]["total"], soon["price"]["included_minutes"], soon["locked"]]),
        json!(["9.00", 60, true])
    );
    assert!(soon["cancellation"].get("free_until").is_none());
    let taken = quote(json!({ "room": "loft", "duration_minutes": 120 }));
    assert_eq!(
        json!([taken["bookable"], taken["problem"]["error"], taken["price_difference"]]),
        json!([false, "room_taken", "36.00"])
    );
    assert_eq!(each(&site.iris().details(&booking)["history"], |it| it["action"].clone()), ["booked"]);
    site.omar().refused("unknown_booking", "get_quote", json!({ "booking_id": booking["id"] }));
}

#[test]
fn giving_up_part_of_a_set_price_and_taking_it_back_leaves_that_price() {
    for (price, shortened) in [("500", "71.25"), ("0", "0.00")] {
        let site = Plan { tables: EXTRAS, ..Plan::default() }.site();
        let order = json!({ "member": OMAR, "price": price, "extras": ["kit"] });
        let booking = site.desk().book_with("loft", "05-20 10:00", 240, order)["booking"].take();
        let total = |change| site.omar().total_after(&booking, change);
        let agreed = &booking["price"]["total"];
        assert_eq!(total(json!({ "duration_minutes": 30 })), shortened);
        assert_eq!(total(json!({ "duration_minutes": 240 })), *agreed);
        total(json!({ "duration_minutes": 480 }));
        assert_eq!(total(json!({ "duration_minutes": 240 })), *agreed);
    }
}

#[test]
fn an_extra_is_worth_no_more_of_a_set_price_than_it_costs() {
    let site = Plan { tables: EXTRAS, ..Plan::default() }.site();
    let order = json!({ "member": OMAR, "price": "500", "extras": ["kit"] });
    let booking = site.desk().book_with("nook", "05-20 10:00", 60, order)["booking"].take();
    assert_eq!(site.omar().total_after(&booking, json!({ "extras": [] })), "490.00");
    assert_eq!(site.omar().total_after(&booking, json!({ "extras": ["kit"] })), "500.00");
}

#[test]
fn units_that_have_been_used_do_not_pay_for_more_time() {
    let site = Plan { tables: "[rooms.seat]\ncapacity = 1\nhourly_rate = 5\ncount = 4", ..Plan::default() }.site();
    let booking = site.omar().book_with("seat", "05-06 10:00", 60, json!({ "quantity": 4 }))["booking"].take();
    site.at("05-06 10:59");
    for change in [json!({ "quantity": 1, "duration_minutes": 240 }), json!({ "quantity": 1 })] {
        assert_eq!(site.omar().change(&booking, change).unwrap_err()["error"], "booking_locked");
    }
}
