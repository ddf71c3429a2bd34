//! Members, their plans and their companies, and who may do what.

mod actor;
mod company;
mod days;
mod email;
mod member;
mod plan;

pub use actor::{Actor, Identity, Staff};
pub use company::{AccountHolder, Company, Owner, Profile};
pub(crate) use days::{Day, Days};
pub use email::Email;
pub use member::{Customer, Member, MemberRef, Role};
pub use plan::{Plan, Plans};
