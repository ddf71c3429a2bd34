//! A company pays for its people, who share its pool, and its admins act for them.

use serde_json::{Value, json};

use crate::support::{IRIS, OMAR, Plan, Site, assert_has, each, with};

const NOA: &str = "noa@example.org";

/// Iris and Omar are with Acme, on the tier `flex`. Noa is with nobody.
fn acme(plan: Plan, more: Value) -> Site {
    let site = plan.site();
    site.desk().save(NOA, json!({ "name": "Noa Levi" }));
    site.desk().save(IRIS, json!({ "company": "Acme", "tier": "flex" }));
    site.desk().save(OMAR, json!({ "company": "ACME" }));
    save(&site, more);
    site
}

#[track_caller]
fn save(site: &Site, more: Value) -> Value {
    site.desk().ok("save_company", with(json!({ "name": "Acme" }), more))
}

/// What the company owes for a month such as `05`, and what is left of its pool.
#[track_caller]
fn month(site: &Site, company: &str, month: &str) -> Value {
    let account = site.desk().ok("get_account", json!({ "company": company, "month": format!("2027-{month}") }));
    json!([account["charges"], account["included_minutes_left"]])
}

#[test]
fn its_people_use_their_own_hours_and_then_share_the_pool() {
    let site = acme(Plan { flex: "included_hours = 1", ..Plan::default() }, json!({ "included_hours": 3 }));
    assert_eq!(site.iris().book("loft", "05-20 10:00", 180)["price"]["total"], "0.00");
    let second = site.omar().book("loft", "05-21 10:00", 180);
    assert_eq!([&second["price"]["total"], &second["paid_by"]], ["48.00", "ACME"]);
    site.desk().ok("add_charge", json!({ "member": IRIS, "amount": "5", "reason": "Printing" }));
    site.member(NOA).book("nook", "05-21 10:00", 120);

    assert_eq!(month(&site, "acme", "05"), json!(["53.00", 0]));
    assert_eq!(month(&site, "acme", "06"), json!(["0.00", 180]));
    let own = site.omar().ok("get_account", json!({}));
    assert_eq!([&own["charges"], &own["company_charges"]], ["0.00", "48.00"]);
    let report = site.desk().ok("get_report", json!({ "from": "2027-05-01", "to": "2027-05-31" }));
    assert_eq!(report["companies"], json!([{ "company": "Acme", "charges": "53.00" }]));
    assert_eq!([&report["revenue"], &report["other_revenue"]], ["65.00", "5.00"]);
    assert_eq!(each(&report["members"], |line| line["charges"].clone()), ["0.00", "12.00", "0.00"]);
}

#[test]
fn a_label_pays_for_nothing_until_it_is_made_a_company() {
    let site = Plan::default().site();
    site.desk().save(OMAR, json!({ "company": "acme" }));
    let begun = site.omar().book("loft", "05-04 10:00", 60);
    let later = site.omar().book("loft", "05-20 10:00", 120);
    assert_eq!(site.omar().month("05"), json!(["144.00", 0]));
    assert_has(
        &site.desk().refused("unknown_company", "get_account", json!({ "company": "Acme" }))["message"],
        "save_company",
    );

    site.at("05-04 10:30");
    let saved = save(&site, json!({ "included_hours": 1 }));
    assert_eq!(each(&saved["repriced"], |it| json!([it["id"], it["total"]])), [json!([later["id"], "48.00"])]);
    assert_eq!([site.omar().month("05"), month(&site, "Acme", "05")], [json!(["48.00", 0]), json!(["48.00", 0])]);

    save(&site, json!({ "from": "2027-05-01" }));
    assert_eq!(site.omar().details(&begun)["booking"]["paid_by"], "acme");
    assert_eq!([site.omar().month("05"), month(&site, "Acme", "05")], [json!(["0.00", 0]), json!(["96.00", 0])]);
}

#[test]
fn freed_minutes_go_to_a_colleague_of_whom_the_caller_learns_nothing() {
    let site = acme(Plan::default(), json!({ "included_hours": 2 }));
    let first = site.iris().book("loft", "05-20 10:00", 120);
    let second = site.omar().book("loft", "05-21 10:00", 60);
    let third = site.iris().book("loft", "05-19 10:00", 120);
    let cancelled = site.iris().cancel(&first, json!({})).unwrap();
    assert_eq!(each(&cancelled["repriced"], |it| it["id"].clone()), [third["id"].clone()]);
    assert_eq!([site.omar().total(&second), site.iris().total(&third)], ["0.00", "48.00"]);
}

#[test]
fn someone_who_moves_takes_their_later_bookings_to_the_other_pool() {
    let site = acme(Plan::default(), json!({ "included_hours": 2 }));
    site.desk().ok("save_company", json!({ "name": "Birch", "included_hours": 1 }));
    let before = site.iris().book("loft", "05-10 10:00", 60);
    let after = site.iris().book("loft", "05-20 10:00", 60);
    let colleagues = site.omar().book("loft", "05-21 10:00", 60);

    let saved = site.desk().save(IRIS, json!({ "company": "Birch", "from": "2027-05-15" }));
    assert_eq!(each(&saved["repriced"], |it| it["id"].clone()), [colleagues["id"].clone()]);
    let payers = [&before, &after].map(|booking| site.iris().details(booking)["booking"]["paid_by"].take());
    assert_eq!(payers, ["Acme", "Birch"]);
    assert_eq!([month(&site, "Acme", "05"), month(&site, "Birch", "05")], [json!(["0.00", 0]), json!(["0.00", 0])]);

    site.desk().save(IRIS, json!({ "clear": ["company"], "from": "2027-05-15" }));
    assert_eq!([site.iris().month("05"), month(&site, "Birch", "05")], [json!(["48.00", 0]), json!(["0.00", 60])]);
}

#[test]
fn a_pool_that_is_cut_takes_its_minutes_from_the_last_made_which_is_free_to_cancel() {
    let site = acme(Plan::default(), json!({ "included_hours": 4 }));
    let this_month = site.iris().book("loft", "05-20 10:00", 240);
    let first = site.iris().book("loft", "06-20 10:00", 120);
    let second = site.omar().book("loft", "06-10 10:00", 120);
    save(&site, json!({ "included_hours": 3, "from": "2027-06-01" }));
    assert_eq!([&this_month, &first, &second].map(|booking| site.desk().total(booking)), ["0.00", "0.00", "48.00"]);
    site.at("06-10 09:00");
    assert_eq!(site.omar().cancel(&second, json!({})).unwrap()["fee"], "0.00");
}

#[test]
fn an_admin_acts_for_its_people_and_for_nobody_else() {
    let site = acme(Plan::default(), json!({ "admins": [IRIS] }));
    let admin = site.iris();
    let booked = admin.book_with("loft", "05-20 10:00", 60, json!({ "member": "Omar Haddad" }))["booking"].take();
    assert_eq!([&booked["member"], &booked["paid_by"]], [OMAR, "ACME"]);
    assert_eq!(admin.total_after(&booked, json!({ "duration_minutes": 120 })), "96.00");
    assert_eq!(admin.ok("get_account", json!({ "company": "acme" }))["people"][1]["charges"], "96.00");

    site.desk().save(OMAR, json!({ "clear": ["company"], "from": "2027-06-01" }));
    let private = site.omar().book("nook", "06-02 10:00", 60);
    for filter in [json!({ "member": OMAR }), json!({ "company": "Acme" })] {
        assert_eq!(each(&admin.ok("list_bookings", filter)["bookings"], |it| it["id"].clone()), [booked["id"].clone()]);
    }
    assert_eq!(admin.cancel(&private, json!({})).unwrap_err()["error"], "unknown_booking");
    assert_eq!(admin.change(&booked, json!({ "start": "2027-06-03T10:00" })).unwrap_err()["error"], "forbidden");
    admin.cannot_book("forbidden", "loft", "06-03 10:00", 60, json!({ "member": OMAR }));
    admin.cannot_book("forbidden", "loft", "05-22 10:00", 60, json!({ "override": true }));
    admin.refused("forbidden", "get_account", json!({ "member": OMAR }));
    let [stranger, nobody] =
        [NOA, "x@example.org"].map(|member| admin.refused("forbidden", "list_bookings", json!({ "member": member })));
    assert_eq!(stranger, nobody);

    site.omar().refused("forbidden", "get_account", json!({ "company": "Acme" }));
    site.desk().save(IRIS, json!({ "company": "Birch" }));
    admin.refused("forbidden", "get_account", json!({ "company": "Acme" }));
    assert_eq!(save(&site, json!({}))["admins_not_with_it"], json!([IRIS]));
}

#[test]
fn only_admins_are_shown_the_arguments_for_acting_for_others() {
    let site = acme(Plan::default(), json!({ "admins": [IRIS] }));
    let shown = |member: &str, tool: &str, argument: &str| {
        let tools = site.member(member).request("tools/list", json!({})).unwrap()["tools"].take();
        each(&tools, Value::clone)
            .iter()
            .any(|it| it["name"] == tool && it["inputSchema"]["properties"][argument].is_object())
    };
    assert!(shown(IRIS, "book_room", "member") && shown(IRIS, "get_account", "company"));
    assert!(!shown(IRIS, "book_room", "override") && !shown(IRIS, "save_company", "name"));
    assert!(!shown(OMAR, "book_room", "member") && !shown(OMAR, "get_account", "company"));
}

#[test]
fn a_new_name_keeps_its_people_and_leaves_a_month_that_is_over() {
    let site = acme(Plan::default(), json!({ "included_hours": 1 }));
    site.omar().book("loft", "05-20 10:00", 120);
    let later = site.omar().book("loft", "06-20 10:00", 120);
    site.at("06-02 09:00");
    let may = site.export("05");
    for _ in 0..2 {
        assert_eq!(save(&site, json!({ "new_name": "Apex" }))["people"], 2);
    }
    assert_eq!(site.omar().details(&later)["booking"]["paid_by"], "Apex");
    assert_eq!([month(&site, "Apex", "05"), month(&site, "Apex", "06")], [json!(["48.00", 0]), json!(["48.00", 0])]);
    assert_eq!(site.export("05"), may);

    site.desk().ok("save_company", json!({ "name": "Birch" }));
    site.desk().refused("invalid_argument", "save_company", json!({ "name": "Birch", "new_name": "apex" }));
    site.desk().refused("unknown_company", "save_company", json!({ "name": "Brich", "new_name": "Beech" }));
}

#[test]
fn a_resent_charge_without_a_booking_is_added_once() {
    let site = acme(Plan::default(), json!({}));
    let charge = |more| site.desk().call("add_charge", with(json!({ "amount": "9", "reason": "Locker" }), more));
    let added = [
        json!({ "company": "Acme" }),
        json!({ "company": "Acme" }),
        json!({ "member": IRIS }),
        json!({ "company": "Acme", "request_id": "2" }),
    ];
    assert_eq!(added.map(|more| charge(more).unwrap()["already_added"].take()), [false, true, false, false]);
    assert_eq!(month(&site, "Acme", "05"), json!(["27.00", 0]));
    for unclear in [json!({}), json!({ "member": IRIS, "company": "Acme" })] {
        assert_eq!(charge(unclear).unwrap_err()["error"], "invalid_argument");
    }
}

#[test]
fn all_follows_a_new_address_but_a_month_that_is_over() {
    let site = Plan::default().site();
    site.omar().book("loft", "05-20 10:00", 60);
    let later = site.omar().book("loft", "06-20 10:00", 60);
    site.at("06-02 09:00");
    let may = site.export("05");
    for _ in 0..2 {
        assert_eq!(site.desk().save(OMAR, json!({ "new_email": NOA }))["created"], false);
    }
    assert_eq!(site.member(NOA).details(&later)["history"][0]["by"], NOA);
    assert_eq!(site.member(NOA).month("05"), json!(["48.00", 0]));
    site.omar().refused("forbidden", "list_bookings", json!({}));
    assert_eq!(site.export("05"), may);
    assert_has(&site.export("06")[0], NOA);

    site.desk().refused("invalid_argument", "save_member", json!({ "email": NOA, "new_email": IRIS }));
    site.desk().refused("unknown_member", "save_member", json!({ "email": OMAR, "new_email": IRIS, "name": "Omar" }));
}

#[test]
fn an_admin_is_not_told_of_a_private_booking_by_asking_for_the_same() {
    let site = acme(Plan::default(), json!({ "admins": [IRIS] }));
    site.desk().save(NOA, json!({ "company": "Acme", "from": "2027-06-01" }));
    site.member(NOA).book("loft", "05-20 10:00", 60);
    site.iris().cannot_book("forbidden", "loft", "05-20 10:00", 60, json!({ "member": NOA }));
}

#[test]
fn a_leaver_can_cancel_what_the_company_was_to_pay() {
    let site = acme(Plan::default(), json!({ "admins": [IRIS] }));
    let booking = site.iris().book_with("loft", "05-04 10:00", 60, json!({ "member": OMAR }))["booking"].take();
    site.at("05-04 09:00");
    assert_eq!(site.desk().save(OMAR, json!({ "clear": ["company"] }))["new_payer"][0]["id"], booking["id"]);
    assert_eq!(site.omar().cancel(&booking, json!({})).unwrap()["fee"], "0.00");
}

#[test]
fn a_company_that_has_paid_keeps_its_start_and_its_old_name_in_that_month() {
    let site = acme(Plan::default(), json!({}));
    site.omar().book("loft", "05-04 10:00", 60);
    site.at("05-10 09:00");
    site.desk().refused("invalid_argument", "save_company", json!({ "name": "Acme", "from": "2027-06-01" }));
    site.at("06-02 09:00");
    save(&site, json!({ "new_name": "Apex" }));
    site.desk().ok("save_company", json!({ "name": "Birch" }));
    let may = site.desk().ok("get_report", json!({ "from": "2027-05-01", "to": "2027-05-31" }));
    assert_eq!(may["companies"], json!([{ "company": "Acme", "charges": "48.00" }]));
}

#[test]
fn saving_a_member_names_a_likely_payer_and_a_change_that_it_overwrites() {
    let site = acme(Plan::default(), json!({}));
    let similar = ["Acme Ltd", "Acem", "acme", "Acorn"]
        .map(|label| site.desk().save(NOA, json!({ "company": label }))["similar_company"].take());
    assert_eq!(json!(similar), json!(["Acme", "Acme", null, null]));
    site.desk().save(NOA, json!({ "tier": "plus", "from": "2027-07-01" }));
    assert_eq!(site.desk().save(NOA, json!({ "company": "Acme" }))["replaced_plans"], Value::Null);
    assert_eq!(site.desk().save(NOA, json!({ "tier": "flex" }))["replaced_plans"][0]["tier"], "plus");
}
