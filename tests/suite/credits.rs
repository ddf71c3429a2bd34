//! A booking's lines never sum to less than zero, and people agree to their fees.

use serde_json::json;

use crate::support::{Plan, assert_has};

/// The tax and the total of each line.
fn amounts(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| Vec::from_iter(line.rsplit(',').take(2)).join(" with tax ")).collect()
}

#[test]
fn a_credit_goes_no_further_than_the_bookings_lines() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.desk().charge(&booking, "2", json!({})).unwrap();
    assert_has(&site.desk().charge(&booking, "-50.01", json!({})).unwrap_err()["message"], "at most 50.00");
    site.desk().charge(&booking, "-50", json!({})).unwrap();
    assert_eq!(site.omar().month("05")[0], "0.00");
}

#[test]
fn only_what_would_go_below_zero_is_taken_back_and_its_tax_with_it() {
    let site = Plan { top: "tax_percent = 25", ..Plan::default() }.site();
    let booking = site.omar().book("loft", "05-20 10:00", 120);
    site.desk().charge(&booking, "-50", json!({})).unwrap();
    site.omar().change(&booking, json!({ "duration_minutes": 60 })).unwrap();
    assert_eq!(site.omar().month("05")[0], "10.00");
    site.omar().change(&booking, json!({ "duration_minutes": 30 })).unwrap();
    assert_eq!(amounts(&site.export("05")), ["30.00 with tax 6.00", "-50.00 with tax -10.00", "20.00 with tax 4.00"]);
    assert_eq!(site.omar().cancel(&booking, json!({})).unwrap()["refund"], "0.00");
    assert_eq!(site.omar().month("05")[0], "0.00");
}

#[test]
fn a_credit_counts_against_the_fee() {
    for (credit, fee, refund) in [("-10", "18.80", "19.20"), ("-40", "0.00", "8.00")] {
        let site = Plan::default().site();
        let booking = site.omar().book("loft", "05-04 10:00", 60);
        site.at("05-03 12:00");
        site.desk().charge(&booking, credit, json!({})).unwrap();
        for _ in 0..2 {
            let done = site.omar().cancel(&booking, json!({ "accept_fee": true, "expected_fee": fee })).unwrap();
            assert_eq!([&done["fee"], &done["refund"], &site.omar().month("05")[0]], [fee, refund, fee]);
        }
    }
}

#[test]
fn a_later_line_has_its_bookings_tax_unless_it_is_given_another() {
    let site = Plan { top: "tax_percent = 25", ..Plan::default() }.site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    site.at("06-02 12:00");
    site.apply(&Plan { top: "tax_percent = 10", ..Plan::default() }.toml()).unwrap();
    for (amount, percent) in [("-50", json!(null)), ("200", json!(0)), ("-200", json!(0)), ("10.77", json!("7.7"))] {
        site.desk().charge(&booking, amount, json!({ "tax_percent": percent })).unwrap();
    }
    assert_eq!(
        amounts(&site.export("06")),
        ["-50.00 with tax -10.00", "200.00 with tax 0.00", "-200.00 with tax 0.00", "10.77 with tax 0.77"]
    );
    assert_eq!(
        site.desk().charge(&booking, "1", json!({ "tax_percent": 101 })).unwrap_err()["argument"],
        "tax_percent"
    );
}

#[test]
fn a_fee_that_has_risen_since_it_was_told_is_not_taken() {
    let site = Plan::default().site();
    let booking = site.omar().book("loft", "05-04 10:00", 60);
    site.at("05-04 07:00");
    let told = site.omar().cancel(&booking, json!({})).unwrap_err();
    assert_has(&told["message"], "`expected_fee`");
    site.at("05-04 07:01");
    let refusal = site.omar().cancel(&booking, json!({ "accept_fee": true, "expected_fee": told["fee"] })).unwrap_err();
    assert_eq!([&told["fee"], &refusal["error"], &refusal["fee"]], ["28.80", "price_changed", "48.00"]);
}

#[test]
fn a_deposit_pays_for_no_credit_and_can_always_be_returned() {
    let site = Plan { top: "tax_percent = 25", ..Plan::default() }.site();
    let booking = site.omar().book("loft", "05-20 10:00", 60);
    let untaxed = || json!({ "tax_percent": 0 });
    site.desk().charge(&booking, "100", untaxed()).unwrap();
    assert_has(&site.desk().charge(&booking, "-100", json!({})).unwrap_err()["message"], "at most 60.00");
    assert_eq!(site.desk().charge(&booking, "-15", json!({})).unwrap()["tax"], "-3.00");
    site.omar().cancel(&booking, json!({})).unwrap();
    site.desk().charge(&booking, "-100", untaxed()).unwrap();
    assert_eq!(
        amounts(&site.export("05")),
        ["100.00 with tax 0.00", "-15.00 with tax -3.00", "15.00 with tax 3.00", "-100.00 with tax 0.00"]
    );
}
