//! `clkernel cache list` and `clkernel cache clear`.

use std::time::Duration;

use bytesize::ByteSize;
use clkernel_runtime::__private::{clear_cache, list_cache};

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Action {
    /// List the entries, most recently used first
    List,
    /// Delete the entries, and nothing else in their folder
    Clear,
}

pub fn run(action: Action) -> Result<String, String> {
    let output = match action {
        Action::List => list(),
        Action::Clear => clear_cache().map(|entries| format!("deleted {}\n", count(entries))),
    };
    output.map_err(|error| error.to_string())
}

fn list() -> clkernel_runtime::Result<String> {
    let listing = list_cache()?;
    let mut output = format!(
        "{}: {}, {} of {}\n",
        listing.folder.display(),
        count(listing.entries.len()),
        ByteSize(listing.entries.iter().map(|entry| entry.bytes).sum()),
        ByteSize(listing.capacity),
    );
    for entry in &listing.entries {
        let size = ByteSize(entry.bytes).to_string();
        let age = age(entry.used.elapsed().unwrap_or_default());
        let contents = match &entry.contents {
            Some(contents) => {
                let holds = if contents.has_binary {
                    "binary"
                } else {
                    "log only"
                };
                format!("{holds:<8}  {} for {}", contents.program, contents.device)
            }
            None => "damaged, or from another version".into(),
        };
        output += &format!("{size:>10}  {age:>10}  {contents}\n");
    }
    Ok(output)
}

fn count(entries: usize) -> String {
    format!(
        "{entries} {}",
        if entries == 1 { "entry" } else { "entries" }
    )
}

fn age(time: Duration) -> String {
    match time.as_secs() / 60 {
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..1440 => format!("{} h ago", minutes / 60),
        minutes => format!("{} d ago", minutes / 1440),
    }
}
