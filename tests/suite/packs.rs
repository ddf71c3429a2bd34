//! Packs of hours, and free uses.

use serde_json::{Value, json};

use crate::support::{OMAR, Plan, Site, assert_has, each, with};

#[track_caller]
fn grant(site: &Site, hours: u32, more: Value) -> Value {
    site.desk().ok("grant_hours", with(json!({ "member": OMAR, "hours": hours }), more))
}

fn minutes_left(site: &Site) -> Vec<Value> {
    each(&site.omar().ok("get_account", json!({}))["packs"], |pack| pack["minutes_left"].clone())
}

fn an_hour_a_month() -> Site {
    Plan { flex: "included_hours = 1", ..Plan::default() }.site()
}

#[test]
fn packs_are_used_after_the_month_and_the_first_to_expire_goes_first() {
    let site = an_hour_a_month();
    grant(&site, 2, json!({ "price": "70" }));
    grant(&site, 2, json!({ "expires": "2027-06-10" }));
    assert_eq!(site.omar().book("loft", "06-10 23:00", 120)["price"]["total"], "0.00");
    assert_eq!(minutes_left(&site), [120, 60]);
    assert_eq!(site.omar().book("loft", "06-11 10:00", 180)["price"]["total"], "48.00");
    assert_eq!(site.omar().month("05"), json!(["70.00", 60]));

    site.at("06-12 09:00");
    let lapsed = &site.omar().ok("get_account", json!({}))["packs"][1];
    assert_eq!([&lapsed["minutes_used"], &lapsed["minutes_lapsed"], &lapsed["minutes_left"]], [60, 60, 0]);
}

#[test]
fn a_months_freed_minutes_replace_a_packs_which_go_to_another_month() {
    let site = an_hour_a_month();
    grant(&site, 1, json!({}));
    let first = site.omar().book("loft", "05-20 10:00", 60);
    site.omar().book("loft", "05-21 10:00", 60);
    let june = site.omar().book("loft", "06-21 10:00", 120);
    let cancelled = site.omar().cancel(&first, json!({})).unwrap();
    assert_eq!(each(&cancelled["repriced"], |it| json!([it["id"], it["total"]])), [json!([june["id"], "0.00"])]);
    assert_eq!([site.omar().month("05"), json!(minutes_left(&site))], [json!(["0.00", 0]), json!([0])]);
}

#[test]
fn a_new_pack_pays_for_what_is_owed_but_not_for_a_month_that_is_over() {
    let site = Plan::default().site();
    let bookings = ["05-20 10:00", "06-01 10:00", "07-01 10:00"].map(|start| site.omar().book("loft", start, 60));
    site.at("06-02 09:00");
    assert_eq!(grant(&site, 5, json!({}))["pack"]["minutes_left"], 180);
    assert_eq!(bookings.map(|booking| site.omar().total(&booking)), ["48.00", "0.00", "0.00"]);
}

#[test]
fn a_move_past_its_expiry_gives_the_minutes_back() {
    let site = Plan::default().site();
    grant(&site, 1, json!({ "expires": "2027-05-25" }));
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    assert_eq!(site.omar().total_after(&booking, json!({ "start": "2027-05-26T10:00" })), "48.00");
    assert_eq!(minutes_left(&site), [60]);
}

#[test]
fn a_pack_is_corrected_down_to_what_is_lost_for_good() {
    let site = Plan::default().site();
    let id = grant(&site, 30, json!({}))["pack"]["id"].take();
    let lost = site.omar().book("loft", "05-03 10:00", 60);
    let kept = site.omar().book("loft", "05-20 10:00", 180);
    site.at("05-03 09:30");
    site.omar().cancel(&lost, json!({ "accept_fee": true })).unwrap();

    site.desk().ok("grant_hours", json!({ "pack_id": id, "hours": 3 }));
    assert_eq!(site.omar().total(&kept), "48.00");
    let refusal = site.desk().refused("invalid_argument", "grant_hours", json!({ "pack_id": id, "hours": 0 }));
    assert_has(&refusal["message"], "at least 1,");
}

#[test]
fn a_resent_grant_sells_one_pack_and_nonsense_none() {
    let site = Plan::default().site();
    let sold = [json!({ "price": "90" }), json!({ "price": "90" }), json!({ "price": "90", "request_id": "2" })];
    assert_eq!(sold.map(|more| grant(&site, 3, more)["already_granted"].take()), [false, true, false]);
    for wrong in [
        json!({ "hours": 0 }),
        json!({ "hours": -1 }),
        json!({ "hours": 0.01 }),
        json!({ "expires": "2027-05-02" }),
        json!({ "price": "-1" }),
    ] {
        site.desk().refused("invalid_argument", "grant_hours", with(json!({ "member": OMAR, "hours": 1 }), wrong));
    }
    site.omar().refused("forbidden", "grant_hours", json!({ "member": OMAR, "hours": 1 }));
    assert_eq!(site.omar().month("05"), json!(["180.00", 0]));
}

fn two_free_days() -> Site {
    let tables =
        "[rooms.desk]\ncapacity = 1\ncount = 5\nhourly_rate = 3\nincluded_weight = 0\nfree_uses = { flex = 2 }";
    Plan { flex: "included_hours = 1", tables, ..Plan::default() }.site()
}

#[test]
fn a_free_use_covers_one_desk_for_a_day_and_leaves_the_allowance() {
    let site = two_free_days();
    let two_desks = site.omar().book_with("desk", "05-20 09:00", 480, json!({ "quantity": 2 }));
    assert_eq!(two_desks["booking"]["price"]["total"], "24.00");
    let short = site.omar().book("desk", "05-21 09:00", 60);
    assert_eq!(site.omar().total_after(&short, json!({ "duration_minutes": 480 })), "0.00");
    assert_eq!(site.omar().book("desk", "05-22 09:00", 480)["price"]["total"], "24.00");
    assert_eq!(site.omar().book("desk", "06-01 09:00", 2880)["price"]["total"], "72.00");
    assert_eq!(site.iris().book("desk", "05-22 09:00", 480)["price"]["total"], "18.00");
    assert_eq!(site.omar().month("05"), json!(["48.00", 60]));
    let june = site.omar().ok("get_account", json!({ "month": "2027-06" }));
    assert_eq!(june["free_uses_left"], json!([{ "room": "desk", "uses": 1 }]));
}

#[test]
fn a_free_use_comes_back_only_with_a_full_refund() {
    let site = two_free_days();
    let [soon, early, third, fourth] =
        ["05-04", "05-20", "05-21", "05-22"].map(|day| site.omar().book("desk", &format!("{day} 09:00"), 480));
    site.at("05-03 12:00");
    assert_eq!(site.omar().cancel(&soon, json!({})).unwrap_err()["error"], "fee_not_accepted");
    site.omar().cancel(&soon, json!({ "accept_fee": true })).unwrap();
    site.omar().cancel(&early, json!({})).unwrap();
    assert_eq!([site.omar().total(&third), site.omar().total(&fourth)], ["0.00", "24.00"]);
}

#[test]
fn a_corrected_price_goes_to_whoever_was_billed() {
    let site = Plan::default().site();
    site.desk().ok("save_company", json!({ "name": "Acme" }));
    site.desk().save(OMAR, json!({ "company": "Acme" }));
    let id = grant(&site, 10, json!({ "price": "300" }))["pack"]["id"].take();
    site.at("06-02 09:00");
    site.desk().save(OMAR, json!({ "clear": ["company"] }));
    for _ in 0..2 {
        site.desk().ok("grant_hours", json!({ "pack_id": id, "hours": 0, "price": "0" }));
    }
    assert_eq!(site.desk().ok("get_account", json!({ "company": "Acme" }))["charges"], "-300.00");
    let own = site.omar().ok("get_account", json!({}));
    assert_eq!([&own["charges"], &own["packs"]], [&json!("0.00"), &Value::Null]);
}

#[test]
fn a_correction_is_of_that_pack_alone_and_no_new_grant() {
    let site = Plan::default().site();
    let gift = grant(&site, 1, json!({ "expires": "2027-05-31" }))["pack"]["id"].take();
    site.desk().ok("save_company", json!({ "name": "Acme" }));
    site.desk().save(OMAR, json!({ "company": "Acme" }));
    let sold = grant(&site, 5, json!({ "price": "100" }))["pack"]["id"].take();
    site.desk().ok("grant_hours", json!({ "pack_id": sold, "price": "80" }));
    assert_eq!(grant(&site, 5, json!({ "price": "100" }))["already_granted"], true);

    site.at("06-02 09:00");
    site.desk().save(OMAR, json!({ "clear": ["company"] }));
    site.desk().ok("grant_hours", json!({ "pack_id": gift, "price": "30" }));
    assert_eq!(site.omar().month("06"), json!(["30.00", 0]));
}
