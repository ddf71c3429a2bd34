//! The buildings of a venue, and which rooms are in each.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use crate::{Error, Result, Room, Venue, Weekly, text};

/// One of a venue's buildings. It has the venue's time zone and currency.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// Its key in the venue file.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// Where it is.
    pub address: Option<String>,
    /// Its opening hours, if they are not the venue's.
    pub hours: Option<Weekly>,
    /// The days on which it is closed, besides the venue's.
    pub closed: Vec<RangeInclusive<Date>>,
}

impl Room {
    /// The id of its site, if it has one.
    pub fn site_id(&self) -> Option<&str> {
        self.site.as_ref().map(|site| &*site.id)
    }

    /// Whether it is one of the site's rooms.
    pub fn is_at(&self, site: &Site) -> bool {
        self.site_id() == Some(&site.id)
    }

    /// Its name, followed by its site's name and address if it has them.
    pub fn location(&self) -> String {
        let site = self.site.iter().flat_map(|site| std::iter::once(&site.name).chain(&site.address));
        site.fold(self.name.clone(), |so_far, part| so_far + ", " + part)
    }
}

impl Venue {
    /// Its sites, in the file's order. A venue in one building needs none.
    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.sites.iter().map(|site| &**site)
    }

    /// The site with this id or name, in any letter case.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownSite`], with the nearest ids.
    pub fn site(&self, name: &str) -> Result<&Site> {
        let key = text::name_key(name);
        let is_meant = |site: &&Site| text::name_key(&site.id) == key || text::name_key(&site.name) == key;
        self.sites().find(is_meant).ok_or_else(|| {
            let names = self.sites().flat_map(|site| [(&*site.id, &*site.id), (&*site.name, &*site.id)]);
            Error::UnknownSite { given: text::echo(name), near: text::nearest(name, names) }
        })
    }

    /// The rooms that are left when a caller names a site, a room, both or neither, in the file's order.
    ///
    /// # Errors
    ///
    /// If there is no such site or room, or the room is at another site.
    pub fn rooms_among(&self, site: Option<&str>, room: Option<&str>) -> Result<Vec<&Room>> {
        let site = site.map(|site| self.site(site)).transpose()?;
        match (site, room.map(|room| self.room(room)).transpose()?) {
            (Some(site), Some(room)) if !room.is_at(site) => Err(Error::argument(
                "room",
                format!("names {}, which is not at {}. Leave `site` out", room.name, site.name),
            )),
            (_, Some(room)) => Ok(vec![room]),
            (site, None) => Ok(self.rooms.iter().filter(|room| site.is_none_or(|site| room.is_at(site))).collect()),
        }
    }
}
