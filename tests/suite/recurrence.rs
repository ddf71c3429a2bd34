//! Recurrence against the examples of RFC 5545, section 3.8.5.3, which start at 09:00 in New York, and against the
//! `rrule` crate.

use jiff::civil::Date;
use reservo_domain::{Rule, Zone};

/// The first dates of a rule as `YYMMDD`, and one more if there is one.
fn dates(start: &str, rule: &str, count: usize) -> Vec<String> {
    let (zone, start) = (Zone::named("America/New_York").unwrap(), start.parse::<Date>().unwrap().at(9, 0, 0, 0));
    let rule = Rule::parse(rule).unwrap();
    let starts = rule.starts(start, Date::MAX, |wall| zone.resolve(wall).unwrap()).unwrap();
    starts.take(count + usize::from(rule.ends())).map(|wall| wall.strftime("%y%m%d").to_string()).collect()
}

#[track_caller]
fn check(rule: &str, expected: &str) {
    let expected: Vec<_> = expected.split(' ').collect();
    let century = if expected[0].starts_with('9') { "19" } else { "20" };
    assert_eq!(dates(&format!("{century}{}", expected[0]), rule, expected.len()), expected, "{rule}");
}

#[test]
fn daily_and_weekly_examples() {
    check("FREQ=DAILY;INTERVAL=10;COUNT=5", "970902 970912 970922 971002 971012");
    check("FREQ=DAILY;INTERVAL=2", "970902 970904 970906 970908");
    check("FREQ=WEEKLY;INTERVAL=2;WKST=SU", "970902 970916 970930 971014 971028 971111");
    check(
        "FREQ=WEEKLY;UNTIL=19971007T000000Z;WKST=SU;BYDAY=TU,TH",
        "970902 970904 970909 970911 970916 970918 970923 970925 970930 971002",
    );
    check(
        "FREQ=WEEKLY;INTERVAL=2;COUNT=8;WKST=SU;BYDAY=TU,TH",
        "970902 970904 970916 970918 970930 971002 971014 971016",
    );
    check("FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO", "970805 970810 970819 970824");
    check("FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU", "970805 970817 970819 970831");
    assert_eq!(dates("1997-09-02", "FREQ=DAILY;UNTIL=19971224T000000Z", 200).len(), 113);
    assert_eq!(dates("1998-01-01", "FREQ=DAILY;UNTIL=20000131T140000Z;BYMONTH=1", 200).len(), 93);
}

#[test]
fn monthly_examples() {
    check("FREQ=MONTHLY;UNTIL=19971224T000000Z;BYDAY=1FR", "970905 971003 971107 971205");
    check(
        "FREQ=MONTHLY;INTERVAL=2;COUNT=10;BYDAY=1SU,-1SU",
        "970907 970928 971102 971130 980104 980125 980301 980329 980503 980531",
    );
    check("FREQ=MONTHLY;COUNT=6;BYDAY=-2MO", "970922 971020 971117 971222 980119 980216");
    check("FREQ=MONTHLY;BYMONTHDAY=-3", "970928 971029 971128 971229 980129 980226");
    check(
        "FREQ=MONTHLY;COUNT=10;BYMONTHDAY=1,-1",
        "970930 971001 971031 971101 971130 971201 971231 980101 980131 980201",
    );
    check(
        "FREQ=MONTHLY;INTERVAL=18;COUNT=10;BYMONTHDAY=10,11,12,13,14,15",
        "970910 970911 970912 970913 970914 970915 990310 990311 990312 990313",
    );
    check("FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13", "980213 980313 981113 990813 001013");
    check("FREQ=MONTHLY;BYDAY=SA;BYMONTHDAY=7,8,9,10,11,12,13", "970913 971011 971108 971213 980110 980207");
    check("FREQ=MONTHLY;COUNT=3;BYDAY=TU,WE,TH;BYSETPOS=3", "970904 971007 971106");
    check("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2", "970929 971030 971127 971230 980129 980226 980330");
    check("FREQ=MONTHLY;BYMONTHDAY=15,30;COUNT=5", "070115 070130 070215 070315 070330");
}

#[test]
fn yearly_examples() {
    check(
        "FREQ=YEARLY;INTERVAL=2;COUNT=10;BYMONTH=1,2,3",
        "970310 990110 990210 990310 010110 010210 010310 030110 030210 030310",
    );
    check(
        "FREQ=YEARLY;INTERVAL=3;COUNT=10;BYYEARDAY=1,100,200",
        "970101 970410 970719 000101 000409 000718 030101 030410 030719 060101",
    );
    check("FREQ=YEARLY;BYDAY=20MO", "970519 980518 990517");
    check("FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO", "970512 980511 990517");
    check("FREQ=YEARLY;BYMONTH=3;BYDAY=TH", "970313 970320 970327 980305 980312");
    check("FREQ=YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8", "961105 001107 041102");
}

/// Not from the RFC, which counts positions in the whole week. Libraries disagree on the first one.
#[test]
fn a_weekly_position_counts_from_the_start_of_the_week() {
    check("FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2;COUNT=3", "270505 270512 270519");
    check("FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,WE,FR;BYSETPOS=2,3;WKST=SU;COUNT=4", "270505 270507 270519 270521");
    check("FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=-1;COUNT=3", "271231 280107 280114");
    check("FREQ=WEEKLY;BYDAY=TH,FR,SA;BYSETPOS=2;COUNT=2", "270101 270108");
    let wednesday = jiff::civil::date(2027, 5, 5);
    let begins = |position| {
        Rule::parse(&format!("FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS={position}")).unwrap().begins_on(wednesday)
    };
    assert_eq!((begins(1), begins(2)), (false, true));
}

#[test]
fn weekdays_with_and_without_a_number_are_a_union() {
    check("FREQ=MONTHLY;BYDAY=1MO,FR;COUNT=6", "270503 270507 270514 270521 270528 270604");
}

#[test]
fn the_fifth_weekday_from_the_end_exists_in_some_months() {
    check("FREQ=MONTHLY;BYDAY=-5WE;COUNT=4", "270303 270602 270901 271201");
    check("FREQ=YEARLY;BYDAY=-53FR;COUNT=2", "270101 320102");
}

#[test]
fn numbered_weeks_keep_the_weekday_and_count_years_by_their_weeks() {
    check("FREQ=YEARLY;BYWEEKNO=20;COUNT=3", "270517 280515 290514");
    check("FREQ=YEARLY;INTERVAL=2;BYWEEKNO=1;BYDAY=MO;COUNT=3", "280103 291231 311229");
    check("FREQ=YEARLY;INTERVAL=2;BYWEEKNO=1;BYDAY=MO;COUNT=2", "291231 311229");
    check("FREQ=YEARLY;BYWEEKNO=53;BYDAY=FR;COUNT=2", "270101 321231");
}

#[test]
fn a_rule_has_one_spelling() {
    for rule in ["FREQ=WEEKLY;BYDAY=MO,TU;COUNT=4", "count=4;byday=tu,mo,tu;interval=1;wkst=mo;freq=weekly;x-own=1"] {
        assert_eq!(Rule::parse(rule).unwrap().to_string(), "FREQ=WEEKLY;COUNT=4;BYDAY=MO,TU");
    }
}

#[test]
fn a_rule_that_names_no_day_ends() {
    for frequency in ["DAILY", "MONTHLY", "YEARLY"] {
        assert_eq!(dates("2027-01-30", &format!("FREQ={frequency};BYMONTH=2;BYMONTHDAY=30"), 5), ["270130"]);
    }
}

#[test]
fn a_fault_names_its_part() {
    for (rule, part) in [
        ("MONTHLY;BYDAY=6MO", "BYDAY"),
        ("MONTHLY;BYDAY=0MO", "BYDAY"),
        ("WEEKLY;BYDAY=MO,", "BYDAY"),
        ("WEEKLY;BYDAY=1MO", "number a weekday"),
        ("YEARLY;BYWEEKNO=2;BYDAY=1MO", "BYWEEKNO"),
        ("MONTHLY;BYMONTHDAY=32", "BYMONTHDAY"),
        ("WEEKLY;BYMONTHDAY=3", "BYMONTHDAY"),
        ("MONTHLY;BYYEARDAY=3", "BYYEARDAY"),
        ("YEARLY;BYMONTH=-1", "BYMONTH"),
        ("MONTHLY;BYSETPOS=1", "BYSETPOS"),
        ("WEEKLY;WKST=XX", "WKST"),
    ] {
        let problem = Rule::parse(&format!("FREQ={rule}")).unwrap_err();
        assert!(problem.contains(part), "{rule}: {problem}");
    }
}

/// It leaves out what the tests above pin down and `rrule` reads otherwise: mixed `BYDAY`s, weekly positions,
/// and numbered weeks with an interval, a position or no weekday.
fn random_rule(random: &mut fastrand::Rng) -> String {
    const DAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
    let frequency = ["DAILY", "WEEKLY", "MONTHLY", "YEARLY", "YEARLY"][random.usize(..5)];
    let (is_yearly, is_long) = (frequency == "YEARLY", matches!(frequency, "MONTHLY" | "YEARLY"));
    let (by_week, is_numbered) = (is_yearly && random.u8(..4) == 0, is_long && random.bool());
    let interval = if by_week { 1 } else { random.u8(1..4) };
    let mut rule = format!("FREQ={frequency};INTERVAL={interval};WKST={}", DAYS[random.usize(..7)]);
    let place = |random: &mut fastrand::Rng, max| (random.i16(1..=max) * [1, -1][random.usize(..2)]).to_string();
    let mut part = |name, is_allowed: bool, item: &dyn Fn(&mut fastrand::Rng) -> String| {
        let is_used = is_allowed && random.bool();
        if is_used {
            rule += &format!(";{name}={}", Vec::from_iter((0..random.u8(1..5)).map(|_| item(random))).join(","));
        }
        is_used
    };
    let number = |random: &mut fastrand::Rng| if is_numbered && !by_week { place(random, 4) } else { String::new() };
    let has_weekdays = part("BYDAY", true, &|random| number(random) + DAYS[random.usize(..7)]);
    part("BYMONTH", true, &|random| random.u8(1..=12).to_string());
    part("BYWEEKNO", by_week && has_weekdays, &|random| place(random, 51));
    part("BYMONTHDAY", frequency != "WEEKLY" && !is_numbered, &|random| place(random, 31));
    part("BYYEARDAY", is_yearly && !has_weekdays, &|random| place(random, 366));
    part("BYSETPOS", is_long && has_weekdays && !by_week, &|random| place(random, 3));
    rule
}

#[test]
fn random_rules_agree_with_another_implementation() {
    let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..1500 {
        let rule = random_rule(&mut random);
        let start = jiff::civil::date(random.i16(2020..2040), random.i8(1..=12), random.i8(1..=28));
        let (parsed, last) = (Rule::parse(&rule).unwrap(), jiff::civil::date(start.year() + 9, 1, 1));
        let ours = parsed.starts(start.into(), last, |_| unreachable!()).unwrap();
        let ours: Vec<_> =
            ours.skip(usize::from(!parsed.begins_on(start))).take(20).map(|it| it.date().to_string()).collect();
        // It would search for thousands of years.
        if ours.is_empty() {
            continue;
        }
        let theirs: rrule::RRuleSet =
            format!("DTSTART:{}T000000Z\nRRULE:{rule}", start.strftime("%Y%m%d")).parse().unwrap();
        let theirs: Vec<_> = theirs.into_iter().take(ours.len()).map(|it| it.date_naive().to_string()).collect();
        assert_eq!(ours, theirs, "{rule} from {start}");
        compared += 1;
    }
    assert!(compared > 1200, "{compared}");
}
