//! A profile in the Trace Event Format.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use super::{Category, Profile, Span};
use crate::{Error, Result};

impl Profile {
    /// Writes the JSON that [Perfetto](https://ui.perfetto.dev) and Chrome's `about:tracing` open,
    /// with one track for each queue.
    ///
    /// # Errors
    /// If `to` gives one.
    pub fn write_trace(&self, to: impl Write) -> Result<()> {
        self.write_events(&mut BufWriter::new(to))
            .map_err(|cause| Error::io("cannot write the trace", cause))
    }

    pub(super) fn write_events(&self, to: &mut impl Write) -> io::Result<()> {
        let mut tracks: Vec<&str> = self.spans.iter().map(|span| &*span.track.0).collect();
        tracks.sort_unstable();
        tracks.dedup();

        write!(to, r#"{{"traceEvents":["#)?;
        write_label(to, "process_name", 0, "clkernel")?;
        for (track, number) in tracks.iter().zip(1..) {
            writeln!(to, ",")?;
            write_label(to, "thread_name", number, track)?;
        }
        for span in &self.spans {
            writeln!(to, ",")?;
            let before = tracks.partition_point(|&track| track < &*span.track.0);
            write_span(to, span, before + 1)?;
        }
        writeln!(to, "]}}")?;
        to.flush()
    }
}

fn write_label(to: &mut impl Write, what: &str, track: usize, text: &str) -> io::Result<()> {
    let text = escaped(text);
    write!(
        to,
        r#"{{"ph":"M","pid":1,"tid":{track},"name":"{what}","args":{{"name":"{text}"}}}}"#
    )
}

fn write_span(to: &mut impl Write, span: &Span, track: usize) -> io::Result<()> {
    let (name, start, length) = (
        escaped(&span.name.text),
        micros(span.start),
        micros(span.duration),
    );
    let category = match span.name.category {
        Category::Kernel => "kernel",
        Category::Transfer => "transfer",
        Category::Build => "build",
    };
    write!(
        to,
        r#"{{"ph":"X","pid":1,"tid":{track},"name":"{name}","cat":"{category}","ts":{start},"dur":{length}"#
    )?;
    if let Some(bytes) = span.bytes {
        write!(to, r#","args":{{"bytes":{bytes}}}"#)?;
    }
    write!(to, "}}")
}

fn micros(time: Duration) -> String {
    format!("{}.{:03}", time.as_micros(), time.subsec_nanos() % 1000)
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\0'..' ' => escaped += &format!("\\u{:04x}", letter as u32),
            _ => escaped.push(letter),
        }
    }
    escaped
}
