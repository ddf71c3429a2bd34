//! Statements, and drafts for Xero and QuickBooks.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::date;
use reservo_domain::Month;
use reservo_files::export::Format;
use reservo_files::invoices::{self, Program};
use serde_json::{Value, json};

use crate::support::{Flags, Home, IRIS, OMAR, Output, Plan, Site, assert_has, text, with};

const STATEMENT: Option<Program> = None;
const XERO: Option<Program> = Some(Program::Xero);
const QUICKBOOKS: Option<Program> = Some(Program::QuickBooks);

const CODES: &str = "[accounting]\ninvoice_prefix = 'HRB27'\ndue_days = 10\ndates = 'dd/mm/yyyy'\naccount = '200'\n\
    fees_account = '210'\npacks_account = '220'\ndeposits_account = '810'\n\
    tax_codes = [{ percent = 23, code = 'IVA 23' }, { percent = 0, code = 'No VAT' }]";

struct File {
    csv: String,
    rows: Vec<BTreeMap<String, String>>,
    notes: String,
}

impl File {
    fn new(csv: String, notes: String) -> Self {
        let rows = csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect();
        Self { csv, rows, notes }
    }

    /// These columns of each row, with bars between them.
    fn columns(&self, names: &str) -> Vec<String> {
        self.rows.iter().map(|row| Vec::from_iter(names.split(' ').map(|name| &*row[name])).join("|")).collect()
    }

    fn distinct(&self, names: &str) -> BTreeSet<String> {
        self.columns(names).into_iter().collect()
    }

    /// The net amounts and the tax of all rows, in any of the layouts.
    fn cents(&self) -> i64 {
        let amounts = ["net", "tax", "*UnitAmount", "TaxAmount", "*ItemAmount", "ItemTaxAmount"];
        self.rows.iter().flat_map(|row| amounts.map(|name| row.get(name))).flatten().map(|it| cents(it)).sum()
    }
}

fn cents(amount: &str) -> i64 {
    amount.replace('.', "").parse().unwrap()
}

fn export(site: &Site, month: i8, program: Option<Program>) -> File {
    let month = Month::of(date(2027, month, 1));
    let mut csv = Vec::new();
    let notes = site.command(|desk, _| {
        Ok(match program {
            Some(program) => invoices::drafts(desk, month, program, None, &mut csv),
            None => invoices::statements(desk, month, Format::Csv, &mut csv),
        })
    });
    File::new(String::from_utf8(csv).unwrap(), notes.unwrap().unwrap().join("\n"))
}

fn revenue(site: &Site, month: i8) -> i64 {
    let first = date(2027, month, 1);
    let report =
        site.desk().ok("get_report", json!({ "from": first.to_string(), "to": first.last_of_month().to_string() }));
    cents(text(&report["revenue"]))
}

fn sell(site: &Site, to: Value, amount: &str, reason: &str) {
    site.desk().ok("add_charge", with(to, json!({ "amount": amount, "reason": reason })));
}

fn busy_plan() -> Plan<'static> {
    Plan { top: "tax_percent = 23", plus: "monthly_fee = 99.99", tables: CODES, ..Plan::default() }
}

/// A May in which Birch pays for Iris and has 90 minutes, and Omar and a guest pay for themselves.
fn busy_may() -> Site {
    let site = busy_plan().site();
    let desk = site.desk();
    desk.ok("save_company", json!({ "name": "Birch", "billing_email": "pay@birch.example", "included_hours": 1.5 }));
    desk.save(IRIS, json!({ "company": "Birch" }));
    site.iris().book("loft", "05-10 10:00", 60);
    site.iris().book("loft", "05-11 10:00", 60);
    desk.ok("grant_hours", json!({ "company": "Birch", "hours": 1, "expires": "2027-05-05", "price": "33.33" }));
    let booking = site.omar().book("nook", "05-12 10:00", 60);
    desk.charge(&booking, "-1.01", json!({ "reason": "Noise" })).unwrap();
    sell(&site, json!({ "member": OMAR, "deposit": true }), "20", "Key");
    desk.book_with("nook", "05-31 23:00", 60, json!({ "guest": "Noa" }));
    site.omar().book("nook", "06-01 00:00", 60);
    site
}

#[test]
fn every_format_adds_up_to_the_report() {
    let site = busy_may();
    for now in ["05-03 10:00", "06-02 10:00"] {
        site.at(now);
        for month in [4, 5, 6, 7] {
            for program in [STATEMENT, XERO, QUICKBOOKS] {
                assert_eq!(export(&site, month, program).cents(), revenue(&site, month), "{month} {program:?}");
            }
        }
    }
    assert!(revenue(&site, 5) > 0);
}

#[test]
fn a_draft_has_its_number_dates_and_codes() {
    let site = busy_may();
    assert_has(export(&site, 5, XERO).notes, "2027-05 is not over yet");
    site.at("06-01 00:00");
    let xero = export(&site, 5, XERO);
    assert_eq!(xero.notes, "");
    assert_eq!(xero.distinct("*InvoiceDate *DueDate Currency"), ["31/05/2027|10/06/2027|EUR".to_owned()].into());
    assert_eq!(
        xero.columns("*InvoiceNumber *ContactName EmailAddress *AccountCode *TaxType *UnitAmount TaxAmount")[..6],
        [
            "HRB27202705-C1|Birch|pay@birch.example|210|IVA 23|93.54|21.51",
            "HRB27202705-C1|Birch|pay@birch.example|220|IVA 23|27.10|6.23",
            "HRB27202705-C1|Birch|pay@birch.example|200|IVA 23|18.00|4.14",
            "HRB27202705-M2|Omar Haddad (M2)|omar@example.org|810|No VAT|20.00|0.00",
            "HRB27202705-M2|Omar Haddad (M2)|omar@example.org|200|IVA 23|12.00|2.76",
            "HRB27202705-M2|Omar Haddad (M2)|omar@example.org|200|IVA 23|-0.82|-0.19",
        ]
    );
    assert_has(&xero.rows[2]["*Description"], "(Íris Peña)");
    assert_eq!(xero.rows[0]["Reference"], "Statement 2027-05: 1 h 30 min included");
    assert_eq!(xero.rows[6]["*InvoiceNumber"].len(), 21);
    let quickbooks = export(&site, 5, QUICKBOOKS);
    assert_eq!(
        quickbooks.columns("*InvoiceNo Memo Item(Product/Service) *ItemTaxCode *ItemAmount ItemTaxAmount")[2],
        "HRB27202705-C1|Statement 2027-05: 1 h 30 min included|200|IVA 23|18.00|4.14"
    );
}

#[test]
fn included_hours_are_on_the_statement_and_make_no_draft() {
    let site = Plan { plus: "included_hours = 5", ..Plan::default() }.site();
    site.iris().book("loft", "05-10 10:00", 90);
    assert_eq!(
        export(&site, 5, STATEMENT).columns("invoice due_date payer date included_hours included_minutes total"),
        ["R202705-M1|2027-06-14|Íris Peña|2027-05-10|1.5|90|0.00"]
    );
    for program in [XERO, QUICKBOOKS] {
        assert_eq!(export(&site, 5, program).csv.lines().count(), 1);
    }
}

#[test]
fn a_month_that_is_over_does_not_change_by_a_byte() {
    let site = busy_may();
    site.at("06-02 10:00");
    let files = || [STATEMENT, XERO, QUICKBOOKS].map(|program| export(&site, 5, program).csv);
    let before = files();
    let desk = site.desk();
    desk.ok("save_company", json!({ "name": "Birch", "new_name": "Oak", "billing_email": "pay@oak.example" }));
    desk.ok("save_company", json!({ "name": "Birch" }));
    desk.save(OMAR, json!({ "name": "Noa", "new_email": "noa@example.org", "company": "Oak" }));
    desk.save(IRIS, json!({ "name": "Iris Pine", "tier": "flex" }));
    let dearer = Plan { top: "tax_percent = 6", plus: "monthly_fee = 150", ..busy_plan() };
    site.apply(&dearer.toml().replace("Europe/Lisbon", "Asia/Tokyo").replace("rate = 12", "rate = 15")).unwrap();
    assert_eq!(files(), before);
    assert!(export(&site, 6, STATEMENT).distinct("payer email").contains("Oak|pay@oak.example"));
}

#[test]
fn payers_with_one_name_or_none_stay_apart() {
    let home = Home::new();
    home.apply(&Plan::default().toml());
    home.call("save_company", json!({ "name": "Kai" }));
    home.call("save_member", json!({ "email": "a@example.org", "name": "Lee" }));
    home.call("save_member", json!({ "email": "b@example.org", "name": "Lee" }));
    home.call("save_member", json!({ "email": "c@example.org" }));
    home.write(
        "list.csv",
        "room,start,minutes,member,guest,guest_email\n\
         nook,2090-05-01 10:00,60,a@example.org,,\nnook,2090-05-02 10:00,60,b@example.org,,\n\
         nook,2090-05-03 10:00,60,c@example.org,,\nnook,2090-05-04 10:00,60,,Kai,kai@example.net\n\
         nook,2090-05-05 10:00,60,,KAI,kai@example.net\nnook,2090-05-06 10:00,60,,Kai,other@example.net\n\
         nook,2090-05-07 10:00,60,,Kai,\nnook,2090-05-08 10:00,60,,,\nnook,2090-05-09 10:00,60,,,\n\
         nook,2090-06-01 10:00,60,b@example.org,,\nnook,2090-06-02 10:00,60,,Kai,other@example.net\n",
    );
    home.run(&["import", "bookings", "list.csv", "--charge"]).success();
    let xero = |month| {
        let csv = home.run(&["export", "invoices", "--month", month, "--format", "xero"]).success();
        File::new(csv, String::new())
    };
    let may = xero("2090-05");
    assert_eq!(may.rows.len(), 9);
    assert_eq!(may.columns("*ContactName")[..3], ["Lee (M1)", "Lee (M2)", "c@example.org (M3)"]);
    for columns in ["*ContactName", "*InvoiceNumber", "*ContactName *InvoiceNumber EmailAddress"] {
        assert_eq!(may.distinct(columns).len(), 8, "{}", may.csv);
    }
    assert!(may.rows[8]["*ContactName"].starts_with("Guest (B"));
    let contacts = xero("2090-06").distinct("*ContactName EmailAddress");
    assert!(contacts.len() == 2 && contacts.is_subset(&may.distinct("*ContactName EmailAddress")));
}

#[test]
fn a_guest_keeps_their_number_while_their_bookings_change() {
    let site = Plan::default().site();
    let desk = site.desk();
    let first = desk.book_with("nook", "05-20 10:00", 60, json!({ "guest": "Noa" }))["booking"].take();
    let number = export(&site, 5, STATEMENT).rows[0]["invoice"].clone();
    desk.book_with("nook", "05-10 10:00", 60, json!({ "guest": "noa" }));
    desk.change(&first, json!({ "guest": "Abe" })).unwrap();
    let statement = export(&site, 5, STATEMENT);
    assert_eq!(statement.columns("payer"), ["Abe", "noa"]);
    assert_eq!(statement.rows[1]["invoice"], number);
    assert_ne!(statement.rows[0]["invoice"], number);
}

#[test]
fn a_guests_closed_month_stays_when_their_booking_goes_to_someone_else() {
    let site = Plan::default().site();
    let file = "room,start,end,guest\nnook,2027-05-31 20:00,2027-06-01 20:00,Kai <kai@example.net>\n";
    site.import_with(file, Flags { charge: true, ..Flags::default() }).clean();
    site.at("06-01 10:00");
    let may = export(&site, 5, STATEMENT);
    assert_eq!(may.columns("payer email"), ["Kai|kai@example.net"]);
    site.desk().change(&site.desk().bookings()[0], json!({ "guest": "Noa", "override": true })).unwrap();
    assert_eq!(export(&site, 5, STATEMENT).csv, may.csv);
}

#[test]
fn quickbooks_gets_no_negative_line_and_no_credit_is_lost() {
    let site = Plan { top: "tax_percent = 23", tables: CODES, ..Plan::default() }.site();
    site.at("04-20 09:00");
    sell(&site, json!({ "member": OMAR, "deposit": true }), "20", "Key");
    site.at("05-03 09:00");
    site.omar().book("loft", "05-10 10:00", 60);
    let noisy = site.omar().book("nook", "05-11 10:00", 60);
    site.desk().charge(&noisy, "-2.46", json!({ "reason": "Noise" })).unwrap();
    sell(&site, json!({ "member": OMAR }), "-12.30", "Goodwill");
    sell(&site, json!({ "member": OMAR, "deposit": true }), "-20", "Key returned");
    sell(&site, json!({ "member": IRIS }), "1.23", "Printing");
    sell(&site, json!({ "member": IRIS }), "-6.15", "Sorry");

    let file = export(&site, 5, QUICKBOOKS);
    assert_eq!(
        file.columns("*InvoiceNo *ItemAmount ItemTaxAmount"),
        ["HRB27202705-M2|38.00|8.74", "HRB27202705-M2|10.00|2.30"]
    );
    assert_has(&file.rows[0]["ItemDescription"], "less 12.30 for Goodwill");
    assert_has(&file.rows[1]["ItemDescription"], "less 2.46 for Noise");
    assert_has(&file.notes, "(M1) needs a credit note by hand: 4.92, of which 0.92 is tax at 23%, to 200. Sorry");
    assert_has(&file.notes, "(M2) needs a credit note by hand: 20.00, of which 0.00 is tax at 0%, to 810. Key");
    assert_has(&file.notes, "come to 59.04. Less 24.92 in credit notes by hand, that is the month's 34.12.");
    assert_eq!(revenue(&site, 5), 3412);

    let xero = export(&site, 5, XERO);
    assert_eq!(xero.cents(), 3412);
    assert_has(xero.notes, "(M1) comes to -4.92. Check that Xero takes it as a credit note.");
}

#[test]
fn netting_keeps_the_total_where_tax_was_rounded() {
    let site = Plan { top: "tax_percent = 23", ..Plan::default() }.site();
    sell(&site, json!({ "member": OMAR }), "0.07", "Copy");
    sell(&site, json!({ "member": OMAR }), "-0.03", "One");
    sell(&site, json!({ "member": OMAR }), "-0.03", "Two");
    sell(&site, json!({ "member": IRIS }), "5", "Slip");
    sell(&site, json!({ "member": IRIS }), "-5", "Slip undone");
    let file = export(&site, 5, QUICKBOOKS);
    assert_eq!(file.columns("*ItemAmount ItemTaxAmount"), ["0.01|0.00"]);
    assert_has(file.notes, "has 0.00 of tax where its statement has -0.01");
    assert_eq!(export(&site, 5, XERO).distinct("*InvoiceNumber"), ["R202705-M2".to_owned()].into());
}

#[test]
fn a_venue_without_codes_is_told_what_to_add() {
    let site = Plan { top: "tax_percent = 5.5", ..Plan::default() }.site();
    site.omar().book("nook", "05-10 10:00", 60);
    sell(&site, json!({ "member": OMAR, "deposit": true }), "20", "Key");
    let file = export(&site, 5, XERO);
    assert_eq!(file.columns("*InvoiceDate *AccountCode *TaxType"), ["2027-05-31||", "2027-05-31||"]);
    assert_has(&file.notes, "add account = ");
    assert_has(&file.notes, "Add deposits_account = ");
    assert_has(&file.notes, r#"tax_codes = [{ percent = 0, code = "…" }, { percent = 5.5, code = "…" }]"#);
}

#[test]
fn peoples_text_stays_text_and_fits() {
    let site = Plan::default().site();
    let long = "=a;=b😀".repeat(30);
    for name in [format!("{long}1"), format!("{long}2"), "Lab: One".into(), "Omar Haddad (M2)".into()] {
        site.desk().ok("save_company", json!({ "name": name }));
        sell(&site, json!({ "company": name }), "5", "=1+1");
    }
    sell(&site, json!({ "member": OMAR }), "100", "Hire");
    for number in 0..30 {
        sell(&site, json!({ "member": OMAR }), "-1", &format!("{long} {number}"));
    }
    let file = export(&site, 5, QUICKBOOKS);
    let names = file.columns("*Customer");
    assert!(names[0].starts_with("'=a;'=b") && names[0].ends_with("… (C1)"), "{}", names[0]);
    assert!((98..=100).contains(&names[1].encode_utf16().count()));
    assert_eq!(names[2..], ["Lab- One (C3)", "Omar Haddad (M2) (C4)", "Omar Haddad (M2)"]);
    assert_eq!(file.rows[0]["ItemDescription"], "'=1+1");
    assert!((3998..=4000).contains(&file.rows[4]["ItemDescription"].encode_utf16().count()));
}

#[test]
fn a_large_month_comes_in_parts_that_keep_each_invoice_whole() {
    let home = Home::new();
    home.apply(&Plan { tables: "count = 50", ..Plan::default() }.toml());
    let row = |n: usize, guest| format!("nook,2090-05-{:02} {:02}:00,60,{guest}\n", 1 + n % 28, 8 + n % 11);
    let small = (0..600).map(|n| row(n, format!("Guest {}", n / 4)));
    let large = (0..510).map(|n| row(n, "Zed".to_owned()));
    let rows: String = small.chain(large).enumerate().map(|(id, row)| format!("{id},{row}")).collect();
    home.write("list.csv", format!("id,room,start,minutes,guest\n{rows}"));
    home.run(&["import", "bookings", "list.csv", "--charge"]).success();
    for (format, number, counts) in [("xero", "*InvoiceNumber", [496, 105]), ("quickbooks", "*InvoiceNo", [400, 710])] {
        let run =
            |more: &[&str]| home.run(&[&["export", "invoices", "--month=2090-05", "--format", format], more].concat());
        let file = |Output { stdout, stderr, .. }| File::new(stdout, stderr);
        let whole = file(run(&[]));
        assert_eq!(whole.cents(), 1110 * 1200);
        assert_has(&whole.notes, "--part 1 to --part 2");
        assert_eq!(whole.notes.contains("summed by account"), format == "xero");
        let parts = ["--part=1", "--part=2"].map(|part| file(run(&[part])));
        assert_eq!(parts.each_ref().map(|part| part.rows.len()), counts);
        assert_eq!([&parts[0].rows[..], &parts[1].rows].concat(), whole.rows);
        assert!(parts[0].distinct(number).is_disjoint(&parts[1].distinct(number)));
        assert_has(run(&["--part=3"]).failure(1), "there is no part 3. This month's last is 2");
    }
}

#[test]
fn the_command_says_what_it_needs_and_marks_only_a_statement_for_excel() {
    let home = Home::new();
    home.apply(&Plan::default().toml());
    home.call("save_member", json!({ "email": OMAR }));
    let slot = json!({ "room": "nook", "start": "2090-05-01T10:00", "duration_minutes": 60 });
    home.call("book_room", with(slot, json!({ "member": OMAR, "override": true })));
    let run = |words: &str| home.run(&Vec::from_iter(words.split(' ')));
    assert_has(run("export invoices --from today").failure(2), "as in --month 2027-03");
    assert_has(run("export charges --format xero").failure(2), "only for invoices");
    assert_has(run("export invoices --month 2090-05 --part 1").failure(2), "--format xero or quickbooks");
    assert_has(run("export invoices --month May").failure(1), "such as 2027-03");
    let as_member = run("export invoices --month 2090-05 --member omar@example.org");
    assert_eq!(as_member.stdout, "");
    assert_has(as_member.failure(1), "Only staff");

    let json = run("export invoices --month 2090-05 --format json");
    assert_has(&json.stderr, "not over yet");
    let rows: Value = serde_json::from_str(&json.success()).unwrap();
    assert_eq!(json!([rows[0]["invoice"], rows[0]["payer"], rows[0]["total"]]), json!(["R209005-M1", OMAR, "12.00"]));
    for (format, start) in [("csv", "\u{feff}invoice,"), ("xero", "*ContactName,"), ("quickbooks", "*InvoiceNo,")] {
        let mut command = home.command(&["export", "invoices", "--month", "2090-05", "--format", format]);
        Output::of(command.stdout(std::fs::File::create(home.path(format)).unwrap())).success();
        assert!(std::fs::read_to_string(home.path(format)).unwrap().starts_with(start));
    }
}
