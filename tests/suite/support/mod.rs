mod http;
mod import;
mod process;
mod site;
mod store;

pub use http::{Answer, Service};
pub use import::{Flags, Told};
pub use process::{BINARY, Home, Host, Output};
use serde_json::Value;
pub use site::{IRIS, OMAR, Person, Site, moment};
pub use store::AnyLedger;

/// A small venue in Lisbon that is always open. Each field adds lines to one part of its file.
///
/// `loft` holds 8 at 48 an hour, and `nook` holds 2 at 12. `plus` gets 25% off. Cancelling refunds everything until 48
/// hours before the start, and 40% until 3 hours before.
#[derive(Default)]
pub struct Plan<'a> {
    pub top: &'a str,
    pub cancellation: &'a str,
    pub flex: &'a str,
    pub plus: &'a str,
    pub loft: &'a str,
    pub tables: &'a str,
}

impl Plan<'_> {
    pub fn toml(&self) -> String {
        let Self { top, cancellation, flex, plus, loft, tables } = self;
        format!(
            "name = 'Harbour'\ntimezone = 'Europe/Lisbon'\ncurrency = 'EUR'\ndefault_tier = 'flex'\n{top}\n\
             [cancellation]\nrefunds = [{{ notice_hours = 48, percent = 100 }}, {{ notice_hours = 3, percent = 40 }}]\n\
             {cancellation}\n[tiers.flex]\n{flex}\n[tiers.plus]\ndiscount_percent = 25\n{plus}\n\
             [rooms.loft]\nname = 'The Loft'\ncapacity = 8\nhourly_rate = 48\namenities = ['Screen']\n{loft}\n\
             [rooms.nook]\ncapacity = 2\nhourly_rate = 12\n{tables}\n"
        )
    }

    pub fn site(&self) -> Site {
        Site::new(&self.toml())
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// `05-04 10:00` from a time in a result.
pub fn short(time: &Value) -> String {
    text(time)[5..16].replace('T', " ")
}

/// `05-04 10:00-11:00` from each item of a list that has a start and an end.
pub fn spans(list: &Value) -> Vec<String> {
    each(list, |item| format!("{}-{}", short(&item["start"]), &short(&item["end"])[6..]))
}

pub fn each<T>(list: &Value, read: impl FnMut(&Value) -> T) -> Vec<T> {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).iter().map(read).collect()
}

/// The object with more fields.
pub fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

#[track_caller]
pub fn assert_has(haystack: impl ToString, needle: &str) {
    let haystack = haystack.to_string();
    assert!(haystack.contains(needle), "{needle:?} is not in: {haystack}");
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// A variable that `.ci/postgres start` sets. A test that needs one fails without it.
pub fn cluster(variable: &str) -> String {
    std::env::var(format!("RESERVO_TEST_{variable}")).expect("first run: eval \"$(.ci/postgres start)\"")
}

/// The URL of a schema that nothing has used.
pub fn fresh_postgres() -> String {
    format!("{}?schema=test_{}", cluster("POSTGRES"), fastrand::u64(..))
}

pub fn postgres_location() -> reservo_store::Location {
    reservo_store::Location::Postgres(Box::new(reservo_store::PostgresUrl::parse(&fresh_postgres()).unwrap()))
}
