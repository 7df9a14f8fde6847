//! A profile as a table.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use super::{Category, Name, Profile, Total};

const HEADINGS: [&str; 6] = ["name", "calls", "total", "mean", "share", "GB/s"];

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Builds take the host's time, and so have no share in the device's.
        let is_build = |name: &Name| name.category == Category::Build;
        let mut totals: Vec<_> = self.totals.iter().collect();
        totals.sort_by_key(|(name, total)| (is_build(name), Reverse(total.duration)));
        let commands = totals.iter().filter(|(name, _)| !is_build(name));
        let busy: Duration = commands.map(|(_, total)| total.duration).sum();

        let mut rows = vec![HEADINGS.map(String::from)];
        for (name, total) in totals {
            rows.push(row(name, total, Some(busy).filter(|_| !is_build(name))));
        }
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let widths: [usize; 6] = std::array::from_fn(|column| width(column).unwrap_or(0));

        for row in &rows {
            let mut line = format!("{:1$}", row[0], widths[0]);
            for (cell, width) in row.iter().zip(widths).skip(1) {
                line += &format!("  {cell:>width$}");
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

fn row(name: &Name, total: &Total, busy: Option<Duration>) -> [String; 6] {
    let seconds = total.duration.as_secs_f64();
    let share = busy.filter(|busy| !busy.is_zero());
    let share = share.map(|busy| format!("{:.1}%", 100.0 * seconds / busy.as_secs_f64()));
    let rate = (total.bytes > 0 && seconds > 0.0)
        .then(|| format!("{:.2}", total.bytes as f64 / seconds / 1e9));
    [
        name.text.to_string(),
        total.calls.to_string(),
        time(seconds),
        time(seconds / total.calls as f64),
        share.unwrap_or_default(),
        rate.unwrap_or_default(),
    ]
}

fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        1e-3.. => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{:.1} µs", seconds * 1e6),
    }
}
