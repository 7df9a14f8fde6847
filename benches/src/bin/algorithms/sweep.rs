//! Times tiles against each other, for the table in clkernel-algorithms/src/tuning.rs.

use clkernel::algorithms::__private::{Forced, Path, Tile, force};
use clkernel::{Queue, Result};

use crate::case::Key;
use crate::ours::Ours;

const RUNS: usize = 21;

/// Each line is `ALGORITHM BITS PATH GROUP ITEMS PARTS [FLAGS]`, where 0 leaves the usual choice.
pub fn sweep(queue: &Queue, powers: &[u32], lines: &[&'static str]) -> Result<()> {
    sweep_keys::<u32>(queue, powers, lines)?;
    sweep_keys::<u64>(queue, powers, lines)
}

fn sweep_keys<K: Key>(queue: &Queue, powers: &[u32], lines: &[&'static str]) -> Result<()> {
    let sizes = powers.iter().map(|power| Ours::<K>::new(queue, 1 << power));
    let mut sizes = sizes.collect::<Result<Vec<_>>>()?;
    for line in lines {
        let (algorithm, bits, choices) = parse(line);
        if bits != 8 * size_of::<K>() {
            continue;
        }
        // SAFETY: whoever tunes the kernels knows which tiles they take.
        unsafe { force(choices) };
        print!("{line:<72}");
        for ours in &mut sizes {
            match ours.time(algorithm, RUNS) {
                Ok(time) => print!(" {:9.1} µs", time.as_secs_f64() * 1e6),
                Err(error) => print!(" {:.300}", error.to_string()),
            }
        }
        // Checking the largest would take longer than all the timing.
        let checked = &sizes[sizes.len().saturating_sub(2)];
        println!(
            "{}",
            if checked.is_right(algorithm)? {
                ""
            } else {
                " WRONG"
            }
        );
    }
    Ok(())
}

fn parse(line: &'static str) -> (&'static str, usize, Forced) {
    let words: Vec<_> = line.splitn(7, ' ').collect();
    let number = |index: usize| words[index].parse::<usize>().expect("a number");
    let (group, items, parts) = (number(3), number(4), number(5));
    let choices = Forced {
        path: (words[2] == "portable").then_some(Path::Portable),
        tile: (group > 0).then_some(Tile { group, items }),
        parts: (parts > 0).then_some(parts),
        flags: words.get(6).unwrap_or(&""),
        ..Forced::default()
    };
    (words[0], number(1), choices)
}
