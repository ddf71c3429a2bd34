//! Members and their plans, and who may do what.

mod actor;
mod email;
mod member;
mod plan;

pub use actor::{Actor, Identity, Staff};
pub use email::Email;
pub use member::{Customer, Member, MemberRef, Role};
pub use plan::{Plan, Plans};
