use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reservo_hosts::{ENTRY_NAME, HostFile, Target, Trial};

use crate::{block_on, build_release, root};

pub(crate) fn verify(config: Option<PathBuf>) -> Result<()> {
    let (config, folder) = match config {
        Some(config) => (config, std::env::current_dir()?),
        None => (root().join(".mcp.json"), root().to_owned()),
    };
    let read = || {
        anyhow::Ok(
            HostFile::at(&config, &folder)
                .entries(&std::fs::read_to_string(&config)?, &|name| std::env::var(name).ok())?,
        )
    };
    let entries = read().with_context(|| config.display().to_string())?;
    ensure!(!entries.is_empty(), "{} has no entry `{ENTRY_NAME}` under `mcpServers`", config.display());

    build_release(&["reservo-server"])?;
    let trial = Trial { folder: &folder, patience: Duration::from_secs(10), report: &|step| println!("  {step}") };
    for entry in &entries {
        let Target::Local(launch) = &entry.target else {
            bail!("`{}` is a remote entry, with nothing to launch", entry.name)
        };
        println!("{}: {}", entry.name, launch.command);
        block_on(async { Ok(trial.verify(&entry.name, launch).await?) })?;
    }
    println!("It works. Open your MCP host in {} and say: book Focus tomorrow at 10.", folder.display());
    Ok(())
}
