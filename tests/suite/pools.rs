//! Pools and packs where several changes meet.

use serde_json::{Value, json};

use crate::support::{IRIS, OMAR, Plan, Site, each, with};

/// Iris and Omar are with Acme, on the tier `flex`.
fn acme(more: Value) -> Site {
    let site = Plan::default().site();
    site.desk().save(IRIS, json!({ "company": "Acme", "tier": "flex" }));
    site.desk().save(OMAR, json!({ "company": "Acme" }));
    save(&site, more);
    site
}

#[track_caller]
fn save(site: &Site, more: Value) -> Value {
    site.desk().ok("save_company", with(json!({ "name": "Acme" }), more))
}

#[test]
fn a_new_name_is_on_every_line_of_the_open_months() {
    let site = acme(json!({}));
    let in_may = site.iris().book("nook", "05-20 10:00", 60);
    site.iris().book("nook", "06-01 10:00", 60);
    site.at("06-02 09:00");
    site.desk().ok("add_charge", json!({ "company": "Acme", "amount": "5", "reason": "Printing" }));
    save(&site, json!({ "new_name": "Zenith" }));
    site.desk().charge(&in_may, "3", json!({})).unwrap();
    let companies =
        |month| Vec::from_iter(site.export(month).iter().map(|row| row.split(',').nth(3).unwrap().to_owned()));
    assert_eq!(companies("05"), ["Acme"]);
    assert_eq!(companies("06"), ["Zenith"; 3]);
}

#[test]
fn what_a_cut_left_alone_keeps_its_minutes_through_a_new_name_or_plan() {
    let site = acme(json!({ "included_hours": 2 }));
    let used = site.iris().book("loft", "05-04 10:00", 120);
    site.at("05-10 09:00");
    save(&site, json!({ "included_hours": 1 }));
    site.desk().save(IRIS, json!({ "tier": "plus", "from": "2027-05-01" }));
    assert_eq!(site.iris().total(&used), "0.00");
    save(&site, json!({ "new_name": "Zenith" }));
    assert_eq!(site.iris().total(&used), "0.00");
}

#[test]
fn a_fee_follows_its_holder_to_a_company_though_it_cost_minutes_of_their_own_pack() {
    let site = Plan::default().site();
    save(&site, json!({}));
    site.desk().ok("grant_hours", json!({ "member": OMAR, "hours": 1 }));
    let booking = site.omar().book("loft", "05-04 10:00", 120);
    site.at("05-04 09:00");
    assert_eq!(site.omar().cancel(&booking, json!({ "accept_fee": true })).unwrap()["fee"], "48.00");
    site.desk().save(OMAR, json!({ "company": "Acme" }));
    let account = site.omar().ok("get_account", json!({}));
    assert_eq!([&account["charges"], &account["company_charges"]], ["0.00", "48.00"]);
    assert_eq!(account["packs"][0]["minutes_left"], 0);
}

#[test]
fn an_admin_gets_a_quote_for_a_series_that_begins_before_the_company_pays() {
    let site = acme(json!({ "admins": [IRIS], "from": "2027-05-21" }));
    let series = json!({ "member": OMAR, "repeat": "FREQ=DAILY;COUNT=3" });
    let refusal = site.iris().cannot_book("series_unavailable", "nook", "05-20 10:00", 60, series.clone());
    assert_eq!(site.iris().quote("nook", "05-20 10:00", 60, series.clone())["problem"], refusal);
    let quote = site.iris().quote("nook", "05-20 10:00", 60, with(series, json!({ "skip_unavailable": true })));
    assert_eq!([&quote["price"]["total"], &quote["series"]["total"]], ["12.00", "24.00"]);
    assert_eq!(each(&quote["series"]["unavailable"], |date| date["error"].clone()), ["forbidden"]);
}

#[test]
fn an_invoice_from_before_a_company_began_to_pay_keeps_its_name_and_address() {
    let site = acme(json!({ "from": "2027-06-01", "included_hours": 2, "billing_email": "bills@acme.example" }));
    site.desk().ok("grant_hours", json!({ "company": "Acme", "hours": 5, "price": "100" }));
    site.at("06-02 09:00");
    let saved = save(&site, json!({ "new_name": "Zenith", "billing_email": "bills@zenith.example" }));
    assert_eq!(saved["company"]["included_minutes"], 120);
    let may = site.command(|desk, _| desk.invoices(desk.require_staff("test")?, desk.read_month("2027-05")?)).unwrap();
    let payer = &may.each[0].payer;
    assert_eq!(
        [payer.name.as_deref().unwrap(), payer.email.as_ref().unwrap().as_str()],
        ["Acme", "bills@acme.example"]
    );
}

#[test]
fn a_move_to_a_room_with_a_free_use_gives_the_allowance_back() {
    let site = Plan { flex: "included_hours = 2", loft: "free_uses = { flex = 1 }", ..Plan::default() }.site();
    let booking = site.omar().book("nook", "05-20 10:00", 120);
    assert_eq!(site.omar().total_after(&booking, json!({ "room": "loft" })), "0.00");
    let account = site.omar().ok("get_account", json!({}));
    assert_eq!([&account["included_minutes_left"], &account["free_uses_left"][0]["uses"]], [120, 0]);
}

#[test]
fn a_pack_that_now_lasts_longer_is_spared_for_one_that_would_lapse() {
    let site = acme(json!({}));
    let grant = |pack| site.desk().ok("grant_hours", pack)["pack"].take();
    let shared = grant(json!({ "company": "Acme", "hours": 2, "expires": "2027-05-25" }));
    grant(json!({ "member": IRIS, "hours": 2, "expires": "2027-05-31" }));
    site.iris().book("loft", "05-20 10:00", 120);
    assert_eq!(grant(json!({ "pack_id": shared["id"], "expires": "never" }))["minutes_left"], 120);
    assert_eq!(site.iris().ok("get_account", json!({}))["packs"][0]["minutes_left"], 0);
}

#[test]
fn a_late_cancellation_loses_the_minutes_that_now_expire_first() {
    let site = Plan::default().site();
    let grant = |pack| site.desk().ok("grant_hours", pack)["pack"].take();
    let extended = grant(json!({ "member": OMAR, "hours": 1, "expires": "2027-05-25" }));
    grant(json!({ "member": OMAR, "hours": 1, "expires": "2027-05-31" }));
    let booking = site.omar().book("loft", "05-04 10:00", 120);
    grant(json!({ "pack_id": extended["id"], "expires": "never" }));
    site.at("05-03 12:00");
    site.omar().cancel(&booking, json!({ "accept_fee": true })).unwrap();
    let packs = site.omar().ok("get_account", json!({}))["packs"].take();
    assert_eq!(each(&packs, |pack| pack["minutes_left"].clone()), [48, 0]);
}
