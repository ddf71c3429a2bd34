//! Reads the sites of a venue file.

use std::collections::HashMap;
use std::sync::Arc;

use super::node::{Node, Result};
use super::{closed_days, weekly_hours};
use crate::{Site, text};

const MAX_SITES: usize = 200;

pub(super) fn sites(table: &Node) -> Result<Vec<Arc<Site>>> {
    let mut sites = Vec::new();
    let mut ids_by_name = HashMap::new();
    for (id, node) in table.named_entries(MAX_SITES)? {
        let fields = node.fields(&["name", "address", "hours", "closed"])?;
        let name = fields.optional("name", |node| node.text(200))?.unwrap_or_else(|| id.to_owned());
        for name in [id, &name] {
            if let Some(other) = ids_by_name.insert(text::name_key(name), id).filter(|other| *other != id) {
                return Err(node.mistake(format!("is called \"{name}\", and so is the site `{other}`")));
            }
        }
        sites.push(Arc::new(Site {
            id: id.to_owned(),
            name,
            address: fields.optional("address", |node| node.text(200))?,
            hours: fields.optional("hours", weekly_hours)?,
            closed: fields.optional("closed", |node| node.each(1000, closed_days))?.unwrap_or_default(),
        }));
    }
    Ok(sites)
}

/// The site whose id a room gives.
pub(super) fn site_of_room(node: &Node, sites: &[Arc<Site>]) -> Result<Arc<Site>> {
    if sites.is_empty() {
        return Err(node.mistake("names a site, but there is none. Add a table such as [sites.north]"));
    }
    let ids: Vec<&str> = sites.iter().map(|site| &*site.id).collect();
    Ok(Arc::clone(&sites[node.one_of("site", &ids)?]))
}
