//! Exporting a person, and erasing them: from every record, and from the bytes on disk.

use std::path::{Path, PathBuf};

use reservo_domain::{BookingFilter, Erased, Ledger, Remnant};
use reservo_store::{Location, StoreError};
use serde_json::{Value, json};

use crate::support::{Flags, Home, IRIS, OMAR, Output, Plan, Site, assert_has, each, text};

const FIRST: &str = "zq@first.example";
const ZELDA: &str = "zelda@second.example";
const PLACEHOLDER: &str = "member-3@erased.invalid";
/// Her names and addresses, and a word of each thing that she wrote or that was written about her.
pub const TRACES: [&str; 14] = [
    "zelda",
    "quarrington",
    "wolstenholme",
    FIRST,
    "between.example",
    "second.example",
    "therapy",
    "migraine",
    "spilled",
    "locker",
    "freelance",
    "custody",
    "rehearsal",
    "quarrel",
];
const IMPORTED: &str = "id,room,start,end,member,title\n\
    41,nook,2027-05-20 10:00,11:00,zq@first.example,Rehearsal\n\
    zq@first.example/2,nook,2027-05-21 10:00,11:00,zq@first.example,Rehearsal\n\
    43,nook,2027-05-22 10:00,11:00,omar@example.org,Call ZELDA QUARRINGTON\n";

/// Member 3 has used all that the venue offers in May and June, and it is July.
pub fn rich_history(location: Option<Location>) -> Site {
    let site = Site::in_database(location, &Plan { plus: "monthly_fee = 90", ..Plan::default() }.toml());
    let desk = site.desk();
    let zelda = site.member(FIRST);
    let record = json!({ "name": "Zelda Quarrington", "company": "Freelance", "tier": "plus", "request_id": "join" });
    desk.save(FIRST, record);
    let weekly = json!({ "title": "Therapy", "repeat": "FREQ=WEEKLY;COUNT=3", "request_id": "therapy-1" });
    let series = zelda.book_with("loft", "05-04 10:00", 60, weekly)["booking"].take();
    desk.charge(&series, "15.00", json!({ "reason": "Spilled wine", "request_id": "wine" })).unwrap();
    zelda.cancel(&zelda.book("loft", "05-04 14:00", 60), json!({ "reason": "Migraine", "accept_fee": true })).unwrap();
    let handed_on = zelda.book_with("nook", "05-12 10:00", 60, json!({ "title": "Custody talk" }))["booking"].take();
    desk.change(&handed_on, json!({ "member": OMAR })).unwrap();
    desk.ok("add_charge", json!({ "member": FIRST, "amount": "5.00", "reason": "Locker 9" }));
    desk.ok("grant_hours", json!({ "member": FIRST, "hours": 1, "price": "20.00" }));
    site.omar().book_with("loft", "05-13 10:00", 60, json!({ "title": "Lunch with Quarrington, Zelda" }));
    site.import_with(IMPORTED, Flags { name: "zelda-quarrington.csv", ..Flags::default() }).clean();

    site.at("06-01 09:00");
    desk.save(FIRST, json!({ "new_email": "z@between.example", "name": "Zelda Wolstenholme", "company": "Acme" }));
    desk.save("z@between.example", json!({ "new_email": ZELDA, "role": "staff" }));
    desk.save(OMAR, json!({ "company": "Acme" }));
    let company = json!({ "name": "Acme", "billing_email": ZELDA, "admins": [ZELDA, OMAR], "included_hours": 1 });
    desk.ok("save_company", company);
    let zelda = site.member(ZELDA);
    zelda.book_with("loft", "06-08 10:00", 120, json!({ "member": "me", "title": "Therapy" }));
    zelda.cancel(&site.omar().book("loft", "06-20 10:00", 60), json!({ "reason": "A quarrel" })).unwrap();
    let lent = site.omar().book("nook", "06-21 10:00", 60);
    desk.charge(&lent, "3.00", json!({ "reason": "Cable for Zelda@Second.Example" })).unwrap();
    desk.save(ZELDA, json!({ "active": false, "from": "2027-06-25" }));

    site.at("07-02 09:00");
    desk.save(ZELDA, json!({ "new_email": "z2@between.example", "clear": ["name"], "request_id": "move" }));
    desk.save("z2@between.example", json!({ "new_email": ZELDA, "request_id": "back-to-zelda-wolstenholme" }));
    site
}

pub fn erase(site: &Site, who: &str) -> reservo_domain::Result<Erased> {
    site.command(|desk, transaction| transaction.store(desk.erase(desk.require_staff("test")?, who)?))
}

fn dossier(site: &Site, who: &str) -> Value {
    let mut written = Vec::new();
    let outcome = site.command(|desk, _| {
        let dossier = desk.dossier(desk.require_staff("test")?, who)?;
        Ok(reservo_files::write_dossier(desk, &dossier, &[], &mut written))
    });
    outcome.unwrap().unwrap();
    serde_json::from_slice(&written).unwrap()
}

fn file_of(site: &Site) -> PathBuf {
    site.location.setting().into()
}

/// Those of the words that are in these bytes, in any letter case.
pub fn found_in<'w>(bytes: &[u8], words: &[&'w str]) -> Vec<&'w str> {
    let text = String::from_utf8_lossy(bytes).to_lowercase();
    words.iter().copied().filter(|word| text.contains(word)).collect()
}

/// The same for a database file with its log.
fn on_disk<'w>(database: &Path, words: &[&'w str]) -> Vec<&'w str> {
    let log = std::fs::read(format!("{}-wal", database.display())).unwrap_or_default();
    found_in(&[std::fs::read(database).unwrap(), log].concat(), words)
}

fn titles(site: &Site) -> Vec<String> {
    let bookings = site.command(|_, ledger| Ok(ledger.bookings(&BookingFilter::ALL)?)).unwrap();
    bookings.into_iter().filter_map(|booking| booking.title).collect()
}

/// One column of a month's export.
fn column(site: &Site, month: &str, index: usize) -> Vec<String> {
    site.export(month).iter().map(|line| line.split(',').nth(index).unwrap().to_owned()).collect()
}

#[test]
fn no_byte_of_an_erased_member_is_left_in_the_file_its_log_or_a_new_backup() {
    let site = rich_history(None);
    let file = file_of(&site);
    assert_eq!(on_disk(&file, &TRACES), TRACES);
    erase(&site, "Zelda@Second.Example").unwrap();
    assert!(!on_disk(&file, &TRACES).is_empty(), "storing the erasure leaves old rows behind");

    site.database().wipe().unwrap();
    assert_eq!(on_disk(&file, &TRACES), [""; 0]);
    // The site's own connection was open throughout, and what it has cached must not come back.
    site.omar().book("loft", "07-05 10:00", 60);
    let backup = file.with_file_name("new.db");
    site.command(|desk, transaction| {
        transaction.check_integrity()?;
        Ok(transaction.back_up(desk.require_staff("test")?, &backup, &mut || {})?)
    })
    .unwrap();
    assert_eq!([on_disk(&file, &TRACES), on_disk(&backup, &TRACES)], [[""; 0]; 2]);
}

#[test]
fn amounts_and_other_peoples_records_stay() {
    let site = rich_history(None);
    site.iris().book_with("nook", "07-09 10:00", 60, json!({ "title": "Zeldas and quarries" }));
    let desk = site.desk();
    let amounts = || {
        let amounts_of = |line: &String| (line[..10].to_owned(), Vec::from_iter(line.rsplit(',').take(3)).join(" "));
        Vec::from_iter(["05", "06", "07"].map(|month| site.export(month)).concat().iter().map(amounts_of))
    };
    let report = || {
        let mut report = desk.ok("get_report", json!({ "from": "2027-05-01", "to": "2027-07-31" }));
        let mut members = each(&report["members"].take(), |it| it.to_string().replace(PLACEHOLDER, ZELDA));
        members.sort();
        (report, members)
    };
    let invoices = |month| {
        let all = site.command(|desk, _| desk.invoices(desk.require_staff("test")?, desk.read_month(month)?)).unwrap();
        Vec::from_iter(all.each.iter().map(|it| (it.number.clone(), it.owed(), it.lines.len())))
    };
    let invoices_before = ["2027-05", "2027-06"].map(invoices);
    let unrelated = || (dossier(&site, IRIS), site.omar().month("05"), site.omar().month("06"));
    let before = (amounts(), report(), unrelated());
    let payers = || ["05", "06"].map(|month| column(&site, month, 1)).concat().join(" ");
    let payers_before = payers();

    let erased = erase(&site, ZELDA).unwrap();
    assert_eq!((amounts(), report(), unrelated()), before);
    assert_eq!(["2027-05", "2027-06"].map(invoices), invoices_before);
    assert_eq!(payers(), payers_before.replace(FIRST, PLACEHOLDER).replace(ZELDA, PLACEHOLDER));
    assert_eq!(titles(&site), ["Lunch with [erased]", "Call [erased]", "Zeldas and quarries"]);
    assert_has(site.export("06").join("\n"), "Cable for [erased]");
    assert_has(site.export("06").join("\n"), &format!("{PLACEHOLDER},,Acme"));
    assert_eq!((erased.bookings, erased.notes, erased.companies), (7, 3, vec!["Acme".to_owned()]));
    assert_eq!(dossier(&site, OMAR)["admin_of"], json!(["Acme"]));
}

#[test]
fn the_export_has_all_of_a_member_and_nothing_of_others() {
    let site = rich_history(None);
    let all = dossier(&site, ZELDA);
    assert_eq!(all["names"], json!(["Zelda Quarrington", "Zelda Wolstenholme"]));
    assert_eq!(all["addresses"], json!(["z2@between.example", "z@between.example", ZELDA, FIRST]));
    assert_eq!(each(&all["plans"], |plan| plan["company"].clone()), ["Freelance", "Acme", "Acme"]);
    assert_eq!([&all["admin_of"], &all["billing_contact_of"]], [&json!(["Acme"]); 2]);
    assert_eq!(all["packs"][0]["price"], "20.00");
    assert_eq!(each(&all["bookings"], Value::clone).len(), 7);
    assert_eq!(each(&all["bookings"][1]["history"], |event| event["note"].clone()).pop().unwrap(), "Migraine");
    for words in ["Spilled wine", "Locker 9", "Monthly fee", "A quarrel", "zelda-quarrington.csv"] {
        assert_has(&all, words);
    }
    assert_eq!(found_in(all.to_string().as_bytes(), &["omar", "lunch", "cable"]), [""; 0]);
}

#[test]
fn the_placeholder_is_nobody_and_the_address_can_join_again() {
    let site = rich_history(None);
    let desk = site.desk();
    let old = dossier(&site, ZELDA)["bookings"][0].take();
    erase(&site, ZELDA).unwrap();

    let listed = desk.ok("list_members", json!({}));
    assert_eq!(each(&listed["members"], |member| member["email"].clone()), [IRIS, OMAR]);
    for address in [ZELDA, PLACEHOLDER] {
        site.member(address).refused("forbidden", "list_bookings", json!({}));
        desk.cannot_book("unknown_member", "nook", "07-05 10:00", 60, json!({ "member": address, "override": true }));
    }
    desk.change(&old, json!({ "repeat": "FREQ=WEEKLY;COUNT=20", "override": true, "skip_unavailable": true }))
        .unwrap_err();
    desk.change(&old, json!({ "start": "2027-07-05 10:00", "override": true })).unwrap_err();
    desk.refused("invalid_argument", "save_member", json!({ "email": PLACEHOLDER, "active": true }));
    desk.refused("invalid_argument", "save_member", json!({ "email": PLACEHOLDER, "new_email": ZELDA }));
    desk.refused("invalid_argument", "save_member", json!({ "email": OMAR, "new_email": "member-9@erased.invalid" }));
    site.import_members(format!("email,active\n{PLACEHOLDER},true\n"), Flags::default()).has("kept for erased members");

    assert_eq!(desk.save(ZELDA, json!({}))["created"], true);
    assert_eq!(dossier(&site, ZELDA)["lines"], json!([]));
}

#[test]
fn importing_the_same_source_again_brings_nothing_back() {
    let site = Plan::default().site();
    let file = "id,room,start,end,guest,title\n1,nook,2027-05-20 10:00,11:00,Noa Levi,Audition\n\
        2,nook,2027-07-20 10:00,11:00,Kim,Meet Noa Levi\n";
    site.import(file);
    site.at("06-02 09:00");
    erase(&site, "Noa Levi").unwrap();
    let before = site.booked();
    site.import_with(file, Flags { from: Some("2027-05-01"), ..Flags::default() }).0.unwrap();
    assert_eq!(site.booked(), before);
    assert_eq!(titles(&site), ["Meet [erased]"]);
}

#[test]
fn a_refusal_names_all_that_is_in_the_way() {
    let site = Plan { plus: "monthly_fee = 90", loft: "deposit = 50", ..Plan::default() }.site();
    let desk = site.desk();
    let refusal = |who| erase(&site, who).unwrap_err().to_string();
    let booking = site.iris().book("loft", "05-04 10:00", 60);
    let id = text(&booking["id"]);
    desk.ok("add_charge", json!({ "member": IRIS, "amount": "10.00", "reason": "Key", "deposit": true }));
    assert_has(refusal(IRIS), &format!("bookings to come: {id}"));
    assert_has(refusal(IRIS), "fee of the tier `plus` is still running");
    assert_has(refusal(IRIS), "erase them from 2027-06-01 on");
    assert_has(refusal(IRIS), &format!("deposit of 50.00 is held for booking {id}"));
    assert_has(refusal(IRIS), "deposit of 10.00 is held on their account");
    assert!(!refusal(IRIS).contains("iris"));

    site.at("05-20 09:00");
    desk.charge(&booking, "-50.00", json!({ "deposit": true })).unwrap();
    desk.ok("add_charge", json!({ "member": IRIS, "amount": "-10.00", "reason": "Key", "deposit": true }));
    site.at("06-10 09:00");
    desk.save(IRIS, json!({ "active": false }));
    // No stored line is in June, but nine days of its fee are due.
    assert_eq!(refusal(IRIS).lines().count(), 2);
    assert_has(refusal(IRIS), "a monthly fee or other lines to be billed up to 2027-06");
    site.at("07-01 00:00");
    erase(&site, IRIS).unwrap();
    assert_has(site.export("06").join("\n"), "member-1@erased.invalid");

    assert_has(refusal("Omar Haddad"), "Give their address");
    assert_has(refusal("member-1@erased.invalid"), "has been erased");
    for who in [IRIS, "", "\u{0}", "@", "%"] {
        assert_eq!(erase(&site, who).unwrap_err().code(), "unknown_person");
    }
}

#[test]
fn guests_are_told_apart_from_each_other_and_from_their_namesakes() {
    let site = Plan::default().site();
    let desk = site.desk();
    let file = "room,start,end,guest\nloft,2027-05-04 10:00,11:00,Noa Levi <noa@one.example>\n\
        loft,2027-05-05 10:00,11:00,Noa Levi <noa@two.example>\nloft,2027-05-06 10:00,11:00,N. Levi <noa@one.example>\n";
    site.import_with(file, Flags { charge: true, ..Flags::default() }).clean();
    desk.book_with("loft", "05-07 10:00", 60, json!({ "guest": "Kim Ito" }));
    let handed_on = desk.book_with("loft", "05-08 10:00", 60, json!({ "guest": "KIM ITO" }))["booking"].take();
    site.at("05-08 10:30");
    desk.change(&handed_on, json!({ "member": OMAR })).unwrap();
    site.at("06-01 09:00");

    assert_has(erase(&site, "Noa Levi").unwrap_err(), "several guests");
    assert_eq!(each(&dossier(&site, "noa@one.example")["bookings"], |it| it["guest"].clone()), ["Noa Levi", "N. Levi"]);
    let noa = erase(&site, "noa@one.example").unwrap();
    assert_eq!(noa.remnants, [Remnant::Guest("Noa Levi".into())]);
    let noa = noa.guest_name.unwrap();
    let kim = erase(&site, "kim ito").unwrap().guest_name.unwrap();
    assert_ne!(noa, kim);
    assert_eq!(column(&site, "05", 2), [&noa, "Noa Levi", &noa, &kim, &kim, "Omar Haddad", &kim]);
    site.database().wipe().unwrap();
    assert_eq!(on_disk(&file_of(&site), &["noa@one", "n. levi", "kim ito", "noa@two"]), ["noa@two"]);
}

#[test]
fn a_company_that_bears_the_name_keeps_it_until_it_is_renamed() {
    let site = Plan { top: "# Ask Omar Haddad for the keys.", ..Plan::default() }.site();
    let desk = site.desk();
    desk.ok("save_company", json!({ "name": "Omar Haddad Ltd" }));
    desk.save(IRIS, json!({ "company": "Omar Haddad Ltd" }));
    site.iris().book("loft", "05-04 10:00", 60);
    site.at("06-01 09:00");
    let preview = site.command(|desk, _| Ok(desk.erase(desk.require_staff("test")?, OMAR)?.answer)).unwrap();
    assert_eq!(preview.remnants, [Remnant::Company("Omar Haddad Ltd".into()), Remnant::Venue]);

    desk.ok("save_company", json!({ "name": "Omar Haddad Ltd", "new_name": "Cedar" }));
    site.apply(&Plan::default().toml()).unwrap();
    assert_eq!(erase(&site, OMAR).unwrap().remnants, []);
    site.database().wipe().unwrap();
    assert_eq!(on_disk(&file_of(&site), &["haddad"]), [""; 0]);
    assert_eq!(column(&site, "05", 3), ["Cedar"]);
}

#[test]
fn a_resent_call_that_named_them_still_does_nothing_twice() {
    let site = Plan::default().site();
    let naming = json!({ "title": "Omar Haddad's farewell", "request_id": "a" });
    let unrelated = json!({ "request_id": "b" });
    site.iris().book_with("loft", "05-10 10:00", 60, naming.clone());
    let first = site.iris().book_with("loft", "05-11 10:00", 60, unrelated.clone());
    erase(&site, OMAR).unwrap();
    assert_has(site.iris().cannot_book("invalid_argument", "loft", "05-10 10:00", 60, naming), "a call that was done");
    assert_eq!(site.iris().book_with("loft", "05-11 10:00", 60, unrelated)["booking"], first["booking"]);
}

#[test]
fn wiping_a_replaced_file_fails() {
    let site = Plan::default().site();
    let mut database = site.database();
    erase(&site, OMAR).unwrap();
    assert!(database.needs_wiping().unwrap());
    if cfg!(unix) {
        std::fs::rename(file_of(&site), file_of(&site).with_extension("moved")).unwrap();
        assert!(matches!(database.wipe(), Err(StoreError::Unreachable(_))));
    }
}

/// A member with a token, and one booking that was free and is long over.
fn home_with_zelda() -> (Home, String) {
    let home = Home::new();
    let token = home.invite(ZELDA, "member");
    home.call("save_member", json!({ "email": ZELDA, "name": "Zelda Quarrington" }));
    home.write("old.csv", format!("room,start,end,member,title\nfocus,2020-03-02 10:00,11:00,{ZELDA},Therapy\n"));
    home.run(&["import", "bookings", "old.csv", "--from", "2020-01-01"]).success();
    (home, token)
}

#[test]
fn the_commands_export_ask_first_and_erase_while_a_server_runs() {
    let (home, token) = home_with_zelda();
    let database = home.path("venue.db");
    let exported = home.run(&["member", "export", ZELDA]).success();
    let all: Value = serde_json::from_str(&exported).unwrap();
    assert_eq!(all["bookings"][0]["title"], "Therapy");
    assert_eq!(all["tokens"][0]["read_only"], false);
    let stored = rusqlite::Connection::open(&database).unwrap();
    let secret = || stored.query_row("SELECT calendar_secret FROM members", [], |row| row.get::<_, String>(0)).unwrap();
    let old_secret = secret();
    assert!(!exported.contains(&token) && !exported.contains(&old_secret));
    for command in [&["member", "export", ZELDA][..], &["member", "erase", ZELDA, "--yes"]] {
        assert_has(Output::of(home.command(command).env("RESERVO_MEMBER", ZELDA)).failure(1), "Only staff");
    }

    home.write("venue.db.format-1.db", "an old copy");
    let preview = home.run(&["member", "erase", ZELDA]);
    assert_has(&preview.stdout, "titles of their bookings (1)");
    assert_has(preview.failure(1), "--yes");
    let mut server = home.serve();
    assert_has(server.call("list_members", json!({})), ZELDA);

    let erased = home.run(&["--log-level", "trace", "member", "erase", ZELDA, "--yes"]);
    assert_eq!(found_in(format!("{erased:?}").as_bytes(), &TRACES), [""; 0]);
    assert_has(erased.success(), "venue.db.format-1.db");
    assert!(home.path("venue.db.format-1.db").exists());
    assert_ne!(secret(), old_secret);
    assert_eq!(server.call("list_members", json!({}))["members"], json!([]));
    assert_eq!(home.run(&["token", "list"]).success().lines().count(), 1);
    assert_eq!(home.run(&["export", "members"]).success().lines().count(), 1);
    home.run(&["backup", "new.db"]).success();
    assert_eq!([on_disk(&database, &TRACES), on_disk(&home.path("new.db"), &TRACES)], [[""; 0]; 2]);
    assert_has(home.run(&["member", "erase", ZELDA, "--yes"]).failure(1), "No member has that address");
}

#[test]
fn an_erasure_that_a_reader_holds_up_fails_and_can_be_run_again() {
    let (home, _) = home_with_zelda();
    let database = home.path("venue.db");
    let reader = rusqlite::Connection::open(&database).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM members").unwrap();
    assert_has(home.run(&["member", "erase", ZELDA, "--yes"]).failure(1), "Run the same command again");
    assert_has(home.run(&["member", "erase", ZELDA]).failure(1), "Add --yes to finish it");

    reader.execute_batch("COMMIT").unwrap();
    home.run(&["member", "erase", ZELDA, "--yes"]).success();
    assert_eq!(on_disk(&database, &TRACES), [""; 0]);
}
