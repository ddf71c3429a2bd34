//! A tier's monthly fee, and its hours, are shared by days.

use serde_json::json;

use crate::support::{Flags, IRIS, OMAR, Plan, assert_has, moment};

const PLUS: &str = "monthly_fee = 300\nincluded_hours = 9";

#[test]
fn a_fee_and_its_hours_follow_the_active_days() {
    let site = Plan { top: "tax_percent = 10", plus: PLUS, ..Plan::default() }.site();
    site.desk().save(OMAR, json!({ "tier": "plus", "from": "2027-06-21" }));
    site.desk().save(OMAR, json!({ "active": false, "from": "2027-09-16" }));
    let months = || {
        ["05", "06", "07", "09", "10"].map(|month| {
            let account = site.desk().ok("get_account", json!({ "member": OMAR, "month": format!("2027-{month}") }));
            account["charges"].clone()
        })
    };
    let expected = ["0.00", "110.00", "330.00", "165.00", "0.00"];
    assert_eq!(months(), expected);
    assert_eq!(site.omar().book("loft", "06-25 10:00", 240)["price"]["included_minutes"], 180);
    assert_has(site.export("06").join("\n"), "2027-06-21 to 2027-06-30 (10 of 30 days)");

    let june = site.export("06");
    site.set_clock(moment("2027-11-02T09:00Z"));
    site.apply(&Plan { plus: "monthly_fee = 999", ..Plan::default() }.toml()).unwrap();
    assert_eq!(site.export("06"), june);
    assert_eq!(months()[2..], expected[2..]);
}

#[test]
fn a_new_member_pays_from_the_day_on_which_they_join() {
    let site = Plan { flex: "monthly_fee = 31", ..Plan::default() }.site();
    assert_eq!([site.omar().month("04"), site.omar().month("05")], [json!(["0.00", 0]), json!(["29.00", 0])]);
    for (email, from, owed) in [("a@example.org", "2027-05-01", "31.00"), ("b@example.org", "2027-05-22", "10.00")] {
        site.desk().save(email, json!({ "tier": "flex", "from": from }));
        assert_eq!(site.member(email).month("05"), json!([owed, 0]));
    }
}

#[test]
fn a_fee_that_two_payers_share_comes_to_the_whole() {
    let site = Plan { plus: "monthly_fee = 100", ..Plan::default() }.site();
    site.desk().ok("save_company", json!({ "name": "Acme" }));
    site.desk().save(IRIS, json!({ "company": "Acme", "from": "2027-06-11" }));
    site.desk().save(IRIS, json!({ "clear": ["company"], "from": "2027-06-21" }));
    let report = site.desk().ok("get_report", json!({ "from": "2027-06-01", "to": "2027-06-30" }));
    let sums = [&report["revenue"], &report["companies"][0]["charges"], &report["members"][0]["charges"]];
    assert_eq!(sums, ["100.00", "33.34", "66.66"]);
    assert_eq!(site.desk().ok("get_account", json!({ "company": "Acme", "month": "2027-06" }))["charges"], "33.34");
}

#[test]
fn leaving_early_takes_back_the_hours_that_are_no_longer_earned() {
    let site = Plan { plus: PLUS, ..Plan::default() }.site();
    let booking = site.iris().book("loft", "06-05 09:00", 540);
    site.desk().save(IRIS, json!({ "tier": "flex", "from": "2027-06-11" }));
    assert_eq!(site.iris().total(&booking), "216.00");
    assert_has(&site.iris().details(&booking)["cancellation_policy"], "free to cancel");
}

#[test]
fn a_clock_that_once_ran_ahead_bills_no_fee_twice() {
    let site = Plan { plus: PLUS, ..Plan::default() }.site();
    for now in ["09-02 09:00", "05-04 09:00", "07-02 09:00"] {
        site.at(now);
        assert_eq!(site.iris().month("06"), json!(["300.00", 540]), "at {now}");
    }
}

#[test]
fn a_rise_spares_the_month_that_has_begun_unless_it_is_dated_there() {
    let site = Plan { plus: "monthly_fee = 300", ..Plan::default() }.site();
    site.at("06-20 09:00");
    let fees_with = |plus| {
        let warnings = site.apply(&Plan { plus, ..Plan::default() }.toml()).unwrap().warnings;
        (warnings.concat(), json!([site.iris().month("06")[0], site.iris().month("07")[0]]))
    };
    let (warning, fees) = fees_with("monthly_fee = 360");
    assert_eq!(fees, json!(["300.00", "360.00"]));
    assert_has(warning, "monthly_fee = { before = 300.00, 2027-06-01 = 360.00 }");
    assert_eq!(fees_with("monthly_fee = { before = 300.00, 2027-06-01 = 360.00 }").1, json!(["360.00", "360.00"]));
    let (warning, fees) = fees_with("monthly_fee = 30");
    assert_eq!(fees, json!(["30.00", "30.00"]));
    assert_has(warning, "from 360.00 to 30.00 for all of this month");

    fees_with("monthly_fee = 400");
    site.at("08-02 09:00");
    assert_eq!(json!([site.iris().month("06")[0], site.iris().month("07")[0]]), json!(["300.00", "400.00"]));
}

#[test]
fn a_tier_and_a_currency_stay_while_something_is_owed_in_them() {
    let plan = Plan { tables: "[tiers.key]\nmonthly_fee = 50", ..Plan::default() };
    let site = plan.site();
    site.desk().save(OMAR, json!({ "tier": "key" }));
    site.at("05-10 09:00");
    site.desk().save(OMAR, json!({ "tier": "flex" }));
    assert_has(site.apply(&Plan::default().toml()).unwrap_err(), "its fee is owed by: omar@");
    site.at("06-01 09:00");
    assert_has(site.apply(&plan.toml().replace("EUR", "JPY")).unwrap_err(), "Monthly fee: key");
    site.apply(&Plan::default().toml()).unwrap();
}

#[test]
fn an_imported_last_day_ends_the_fee_and_its_hours() {
    let site = Plan { plus: PLUS, ..Plan::default() }.site();
    site.desk().save(OMAR, json!({ "tier": "plus" }));
    site.at("06-20 09:00");
    let booking = site.omar().book("loft", "07-05 09:00", 540);
    site.import_members(format!("email,last_day\n{IRIS},2027-06-05\n{OMAR},2027-07-10\n"), Flags::default()).clean();
    assert_eq!(site.desk().ok("get_account", json!({ "member": IRIS }))["charges"], "50.00");
    assert_eq!(site.omar().details(&booking)["booking"]["price"]["included_minutes"], 174);
}

#[test]
fn an_old_last_day_takes_no_fee_from_someone_who_came_back() {
    let site = Plan { plus: PLUS, ..Plan::default() }.site();
    let import = || site.import_members(format!("email,last_day\n{IRIS},2027-05-10\n"), Flags::default()).clean();
    import();
    site.desk().save(IRIS, json!({ "active": true, "from": "2027-05-20" }));
    site.at("06-21 09:00");
    import();
    assert_eq!(site.desk().ok("get_account", json!({ "member": IRIS }))["charges"], "200.00");
}
