//! An erased person must be gone from the files of the tables too.

use std::path::Path;
use std::process::Command;

use super::{location, pooled, psql};
use crate::erasing::{TRACES, erase, found_in, rich_history};
use crate::support::{Output, cluster, fresh_postgres};

#[test]
#[ignore = "needs PostgreSQL"]
fn an_erased_member_is_gone_from_the_tables_their_indexes_and_the_statistics() {
    for route in [str::to_owned, pooled] {
        let url = fresh_postgres();
        let schema = url.rsplit('=').next().unwrap();
        let site = rich_history(Some(location(&route(&url))));
        let traces = || {
            let statistics = format!("SELECT pg_stats FROM pg_stats WHERE schemaname = '{schema}'");
            let mut bytes = psql("POSTGRES", &statistics).into_bytes();
            let files =
                format!("SELECT pg_relation_filepath(oid) FROM pg_class WHERE relnamespace = '{schema}'::regnamespace");
            let files = psql("POSTGRES", &files);
            // A plain role cannot ask for a checkpoint, but recovery ends in one.
            Output::of(Command::new(cluster("CONTROL")).arg("restart")).success();
            for file in files.lines() {
                bytes.extend(std::fs::read(Path::new(&cluster("CLUSTER")).join("data").join(file)).unwrap());
            }
            found_in(&bytes, &TRACES)
        };
        psql("POSTGRES", &format!("ANALYZE {schema}.entries, {schema}.members"));
        assert_eq!(traces(), TRACES);
        erase(&site, "zelda@second.example").unwrap();
        site.database().wipe().unwrap();
        assert_eq!(traces(), [""; 0]);
        assert!(!site.database().needs_wiping().unwrap());
    }
}
