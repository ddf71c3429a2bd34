//! From a file's text to members.

use reservo_domain::Role;

use crate::table::{Column, Record, Table};
use crate::{Problem, Rows};

/// One member, as a file gives them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemberRow {
    pub(crate) email: String,
    pub(crate) name: Option<String>,
    pub(crate) company: Option<String>,
    pub(crate) tier: Option<String>,
    pub(crate) role: Option<Role>,
    pub(crate) active: Option<bool>,
}

const MEMBER_COLUMNS: [Column; 8] = [
    Column::required("email", &["emailaddress", "mail"]),
    Column::optional("name", &["fullname"]),
    Column::optional("first_name", &["givenname"]),
    Column::optional("last_name", &["surname", "familyname"]),
    Column::optional("company", &["organization", "organisation"]),
    Column::optional("tier", &[]),
    Column::optional("role", &[]),
    Column::optional("active", &[]),
];

/// Reads members from CSV or JSON.
///
/// # Errors
///
/// If the file as a whole cannot be understood.
pub fn read_members(text: &str) -> Result<Rows<MemberRow>, Problem> {
    let table = Table::read(text, &MEMBER_COLUMNS)?;
    let mut rows = Rows::new(table.notes());
    table.each(|record| rows.push(record.line, record.check().and_then(|()| member(record))))?;
    Ok(rows)
}

fn member(record: &Record) -> Result<MemberRow, String> {
    let names = ["first_name", "last_name"].into_iter().filter_map(|column| record.get(column)).collect::<Vec<_>>();
    let active = |text: &str| match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => Some(true),
        "false" | "no" | "n" | "0" => Some(false),
        _ => None,
    };
    Ok(MemberRow {
        email: record.required("email")?.to_owned(),
        name: record.owned("name").or_else(|| (!names.is_empty()).then(|| names.join(" "))),
        company: record.owned("company"),
        tier: record.owned("tier"),
        role: record.parsed("role", "member or staff", Role::parse)?,
        active: record.parsed("active", "true or false", active)?,
    })
}
