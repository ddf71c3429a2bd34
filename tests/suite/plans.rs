//! The plan on a booking's date decides.

use reservo_domain::Identity;
use reservo_operations::Caller;
use reservo_store::Access;
use serde_json::json;

use crate::support::{Flags, IRIS, OMAR, Plan, assert_has, each, short};

#[test]
fn a_new_tier_applies_its_rate_and_discount_to_the_rates_that_were_agreed() {
    let plan = Plan { loft: "tier_rates = { plus = 30 }", ..Plan::default() };
    let site = plan.site();
    let [loft, nook] = ["loft", "nook"].map(|room| site.omar().book(room, "05-20 10:00", 60));
    site.apply(
        &plan
            .toml()
            .replace("rate = 48", "rate = 90")
            .replace("rate = 12", "rate = 90")
            .replace("plus = 30", "plus = 90"),
    )
    .unwrap();
    let totals =
        |tier| each(&site.desk().save(OMAR, json!({ "tier": tier }))["repriced"], |it| json!([it["id"], it["total"]]));
    assert_eq!(totals("plus"), [json!([loft["id"], "30.00"]), json!([nook["id"], "9.00"])]);
    assert_eq!(totals("flex"), [json!([loft["id"], "48.00"]), json!([nook["id"], "12.00"])]);
}

#[test]
fn now_leaves_what_has_begun_alone_and_a_day_reaches_back_to_it() {
    let site = Plan::default().site();
    let running = site.omar().book("loft", "now", 120);
    site.at("05-03 09:35");
    assert_eq!(site.desk().save(OMAR, json!({ "tier": "plus", "from": "now" }))["repriced"], json!([]));
    site.at("05-03 09:40");
    assert_eq!(site.omar().book("nook", "now", 60)["price"]["total"], "9.00");
    assert_eq!(site.omar().total_after(&running, json!({ "duration_minutes": 180 })), "144.00");
    site.desk().save(OMAR, json!({ "tier": "plus", "from": "2027-05-01" }));
    assert_eq!(site.omar().month("05")[0], "117.00");
    for (from, more) in [("2027-04-30", json!("plus")), ("soon", json!("plus")), ("2027-06-01", json!(null))] {
        let refusal = site.desk().refused(
            "invalid_argument",
            "save_member",
            json!({ "email": OMAR, "tier": more, "from": from }),
        );
        assert_eq!(refusal["argument"], "from");
    }
}

#[test]
fn a_month_has_one_allowance_whatever_its_plans() {
    let site = Plan { flex: "included_hours = 1", plus: "included_hours = 3", ..Plan::default() }.site();
    site.omar().book("loft", "05-10 10:00", 60);
    let saved = site.desk().save(OMAR, json!({ "tier": "plus", "from": "2027-05-15" }));
    assert_eq!(json!([saved["member"]["tier"], saved["member"]["later"][0]["tier"]]), json!(["flex", "plus"]));
    assert_eq!(site.omar().book("loft", "05-14 10:00", 60)["price"]["total"], "48.00");
    assert_eq!(site.omar().book("loft", "05-15 10:00", 180)["price"]["total"], "36.00");
    let undone = site.desk().save(OMAR, json!({ "tier": "flex" }));
    assert!(undone["member"].get("later").is_none());
    assert_eq!(site.omar().month("05"), json!(["192.00", 0]));
}

#[test]
fn a_booking_that_became_dearer_is_free_to_cancel_until_its_holder_moves_it() {
    let site = Plan::default().site();
    let [kept, moved] = ["loft", "nook"].map(|room| site.iris().book(room, "05-04 10:00", 60));
    site.at("05-03 12:00");
    site.desk().save(IRIS, json!({ "tier": "flex" }));
    site.desk().change(&kept, json!({ "start": "2027-05-04T12:00" })).unwrap();
    site.iris().change(&moved, json!({ "start": "2027-05-04T12:00" })).unwrap();
    assert_has(&site.iris().details(&kept)["cancellation_policy"], "free to cancel until it starts");
    let fees = || [&kept, &moved].map(|it| site.iris().details(it)["if_cancelled_now"]["fee"].take());
    assert_eq!(fees(), ["0.00", "7.20"]);
    site.at("05-04 12:00");
    assert_eq!(fees(), ["48.00", "12.00"]);
}

#[test]
fn a_line_has_the_company_of_its_bookings_date() {
    let site = Plan::default().site();
    site.desk().save(OMAR, json!({ "company": "Acme" }));
    let bookings = ["05-04", "05-10", "05-20"].map(|day| site.omar().book("nook", &format!("{day} 10:00"), 60));
    site.at("05-12 12:00");
    site.desk().save(OMAR, json!({ "company": "Birch", "from": "2027-05-08", "name": "Omar H." }));
    site.desk().charge(&bookings[0], "3", json!({})).unwrap();
    let payers = site.export("05").into_iter().map(|line| {
        let cells: Vec<_> = line.split(',').collect();
        [&cells[0][5..], cells[2], cells[3], cells[cells.len() - 1]].join(" ")
    });
    let expected = [
        "05-04 Omar H. Acme 12.00",
        "05-10 Omar H. Acme 12.00",
        "05-10 Omar H. Birch 12.00",
        "05-12 Omar H. Acme 3.00",
        "05-12 Omar H. Acme -12.00",
        "05-20 Omar H. Birch 12.00",
    ];
    assert_eq!(Vec::from_iter(payers), expected);
    let found = |query| site.desk().ok("list_members", json!({ "query": query }))["members"].as_array().unwrap().len();
    assert_eq!([found("acme"), found("birch")], [0, 1]);
    let cleared = site.desk().save(OMAR, json!({ "clear": ["company", "name"] }));
    assert_eq!(cleared["member"], json!({ "email": OMAR, "tier": "flex", "role": "member", "active": true }));
}

#[test]
fn a_member_who_is_leaving_books_only_until_then() {
    let site = Plan::default().site();
    let [may, june] = ["05-20 10:00", "06-20 10:00"].map(|start| site.omar().book("loft", start, 60));
    let leaving = json!({ "active": false, "from": "2027-06-01" });
    assert_eq!(each(&site.desk().save(OMAR, leaving.clone())["upcoming"], |it| it["id"].clone()), [june["id"].clone()]);
    site.omar().cannot_book("inactive", "nook", "06-01 10:00", 60, json!({}));
    site.desk().save(OMAR, crate::support::with(leaving, json!({ "cancel_bookings": true })));
    assert_eq!(site.omar().bookings(), [may]);
    site.desk().refused("invalid_argument", "save_member", json!({ "email": IRIS, "cancel_bookings": true }));
    site.at("06-01 00:00");
    site.omar().refused("forbidden", "list_bookings", json!({}));
}

#[test]
fn a_search_finds_the_first_time_under_a_plan_that_allows_the_room() {
    let site = Plan { loft: "tiers = ['plus']", ..Plan::default() }.site();
    site.desk().save(OMAR, json!({ "tier": "plus", "from": "2027-05-10" }));
    let found = site.omar().ok("find_rooms", json!({ "duration_minutes": 60, "room": "loft" }));
    assert_eq!(
        each(&found["options"], |it| json!([short(&it["start"]), it["total"]])),
        [json!(["05-10 00:00", "36.00"])]
    );
}

#[test]
fn importing_the_same_members_again_keeps_their_later_plans() {
    let site = Plan::default().site();
    let planned = site.desk().save(OMAR, json!({ "tier": "plus", "from": "2027-06-01" }))["member"].take();
    let summary = site.import_members(format!("email,tier,active\n{OMAR},flex,yes"), Flags::default()).clean();
    assert_eq!(summary.unchanged, 1);
    assert_eq!(site.omar().ok("list_rooms", json!({}))["you"], planned);
}

#[test]
fn staff_hand_a_booking_to_someone_else_with_its_bill() {
    let site = Plan { plus: "included_hours = 1", ..Plan::default() }.site();
    let series = site.iris().book_with("loft", "now", 60, json!({ "repeat": "FREQ=DAILY;COUNT=2" }));
    let first = &series["booking"];
    site.desk().charge(first, "5", json!({})).unwrap();
    assert_eq!(site.iris().change(first, json!({ "member": IRIS })).unwrap_err()["error"], "forbidden");
    assert_eq!(site.desk().total_after(first, json!({ "member": OMAR })), "48.00");
    assert_eq!([site.iris().month("05"), site.omar().month("05")], [json!(["0.00", 0]), json!(["53.00", 0])]);
    assert_eq!(site.omar().cancel(first, json!({ "scope": "all", "accept_fee": true })).unwrap()["cancelled"], 1);
    let second = site.iris().bookings().remove(0);
    assert_eq!(site.desk().change(&second, json!({ "guest": "Noa" })).unwrap()["booking"]["guest"], "Noa");
    assert_eq!(site.iris().month("05"), json!(["0.00", 60]));
}

#[test]
fn only_ascii_case_is_folded_and_invisible_characters_are_refused() {
    let site = Plan::default().site();
    site.desk().save("Kate@Example.org", json!({ "role": "staff" }));
    let lookalike = site.desk().save("\u{212a}ate@example.org", json!({}));
    assert_eq!(json!([lookalike["created"], lookalike["member"]["role"]]), json!([true, "member"]));
    for hidden in ['\u{ad}', '\u{200b}', '\u{2060}', '\u{fe0f}', '\u{3164}', '\u{e0041}'] {
        let refusal = site.desk().refused(
            "invalid_argument",
            "save_member",
            json!({ "email": format!("ka{hidden}te@example.org") }),
        );
        assert_has(&refusal["message"], "invisible character U+");
    }
}

#[test]
fn a_visitor_is_refused_by_every_operation() {
    let site = Plan::default().site();
    let id = site.desk().book("loft", "05-20 10:00", 60)["id"].take();
    let server = reservo_tools::server();
    let values = json!({
        "room": "nook", "start": "tomorrow 10:00", "duration_minutes": 60, "booking_id": id, "email": OMAR,
        "amount": "1", "reason": "x", "from": "today", "to": "tomorrow", "toml": "x", "name": "Acme",
    });
    for tool in server.tool_definitions(reservo_protocol::Audience { privileged: true, ..Default::default() }) {
        let mut arguments = values.clone();
        arguments.as_object_mut().unwrap().retain(|key, _| tool["inputSchema"]["properties"].get(key).is_some());
        let visitor = Caller::new(site.backend.clone(), Identity::Visitor, Access::Write);
        let running = server.call_tool(visitor, crate::support::text(&tool["name"]), &arguments.to_string()).unwrap();
        let refusal = site.runtime.block_on(running).unwrap_err();
        assert!(["forbidden", "unknown_booking"].contains(&refusal.code()), "{}: {refusal}", tool["name"]);
    }
}

#[test]
fn an_address_that_differs_from_a_members_by_a_foreign_capital_makes_no_second_member() {
    let site = Plan::default().site();
    site.desk().save("ülla@example.com", json!({}));
    let refusal = site.desk().refused("invalid_argument", "save_member", json!({ "email": "Ülla@example.com" }));
    crate::support::assert_has(&refusal["message"], "ülla@example.com");
}
