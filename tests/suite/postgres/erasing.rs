//! An erased person must be gone from the files of the tables too.

use super::{location, pooled, psql};
use crate::erasing::{TRACES, erase, found_in, rich_history};
use crate::support::fresh_postgres;

#[test]
#[ignore = "needs PostgreSQL"]
fn an_erased_member_is_gone_from_the_tables_their_indexes_and_the_statistics() {
    for route in [str::to_owned, pooled] {
        let url = fresh_postgres();
        let schema = url.rsplit('=').next().unwrap();
        let site = rich_history(Some(location(&route(&url))));
        let traces = || {
            psql("ADMIN", "CHECKPOINT");
            let files = format!(
                "SELECT encode(pg_read_binary_file(pg_relation_filepath(oid)), 'escape') FROM pg_class \
                 WHERE relnamespace = '{schema}'::regnamespace"
            );
            let statistics = format!("SELECT pg_stats FROM pg_stats WHERE schemaname = '{schema}'");
            found_in((psql("ADMIN", &files) + &psql("ADMIN", &statistics)).as_bytes(), &TRACES)
        };
        psql("ADMIN", &format!("ANALYZE {schema}.entries, {schema}.members"));
        assert_eq!(traces(), TRACES);
        erase(&site, "zelda@second.example").unwrap();
        site.database().wipe().unwrap();
        assert_eq!(traces(), [""; 0]);
        site.omar().book("loft", "07-05 10:00", 60);
    }
}
