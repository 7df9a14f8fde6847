//! Profiled queues, and `CLKERNEL_PROFILE`.
//!
//! They stand apart because `serde_json` spoils the inference of types in other tests' comparisons.

use clkernel::{Device, ErrorKind, Queue, Result, cl_kernel};
use clkernel_testkit::{Child, role, under_layer};
use serde_json::Value;

cl_kernel! {
    #![unsafe(contract(add: global[0] <= from.len(), global[0] <= to.len()))]

    kernel void add(global const uint *from, global uint *to) {
        to[get_global_id(0)] += from[get_global_id(0)];
    }
}

fn queue() -> Queue {
    Queue::new(&Device::preferred().unwrap()).unwrap()
}

fn profiled() -> Queue {
    Queue::profiled(&Device::preferred().unwrap()).unwrap()
}

fn spans(json: &[u8]) -> Vec<Value> {
    let trace: Value = serde_json::from_slice(json).unwrap();
    let events = trace["traceEvents"].as_array().unwrap().iter();
    events.filter(|event| event["ph"] == "X").cloned().collect()
}

/// The commands, without the builds that other tests may cause meanwhile.
fn commands(queue: &Queue) -> Result<Vec<Value>> {
    let mut json = Vec::new();
    queue.profile()?.write_trace(&mut json)?;
    let mut spans = spans(&json);
    spans.retain(|span| span["cat"] != "build");
    Ok(spans)
}

fn names(spans: &[Value]) -> Vec<&str> {
    spans
        .iter()
        .map(|it| it["name"].as_str().unwrap())
        .collect()
}

#[test]
fn every_command_is_recorded_once_in_order_with_its_bytes() -> Result<()> {
    let queue = profiled();
    let from = queue.upload(&[1u32; 256])?;
    let mut to = queue.zeros::<u32>(256)?;
    add(&from, &mut to).launch(&queue, 256)?;
    add(&from, &mut to).run(&queue, 256)?;
    let timed = add(&from, &mut to).time(&queue, 256)?;
    assert_eq!(queue.download(&to.slice(..2)?)?, [3, 3]);
    queue.copy(&mut to, &from)?;
    pollster::block_on(queue.download_async(&to))?;

    let spans = commands(&queue)?;
    let expected = ["write", "fill", "add", "add", "add", "read", "copy", "read"];
    assert_eq!(names(&spans), expected);
    let bytes = spans
        .iter()
        .filter_map(|span| span["args"]["bytes"].as_u64());
    assert!(bytes.eq([1024, 1024, 8, 1024, 1024]));

    let nanos = |span: &Value, key: &str| (span[key].as_f64().unwrap() * 1e3).round() as u128;
    assert_eq!(nanos(&spans[4], "dur"), timed.as_nanos());
    for pair in spans.windows(2) {
        assert!(nanos(&pair[0], "ts") + nanos(&pair[0], "dur") <= nanos(&pair[1], "ts"));
    }
    assert!(commands(&queue)?.is_empty());
    Ok(())
}

#[test]
fn transfers_that_do_not_wait_are_recorded_too() -> Result<()> {
    let queue = profiled();
    let mut small = queue.zeros::<u8>(3)?;
    queue.write(&mut small, &[1, 2, 3])?;
    let mut large = queue.upload(&vec![7u8; 100_000])?;
    queue.write_async(&mut large, vec![8; 100_000]).wait()?;
    queue.clone().read_async(&small, vec![0; 3]).wait()?;

    let spans = commands(&queue)?;
    let mut seen: Vec<_> = (names(&spans).into_iter().zip(&spans))
        .map(|(name, span)| format!("{name} {}", span["args"]["bytes"]))
        .collect();
    seen.sort();
    let expected = [
        "fill 3",
        "read 3",
        "write 100000",
        "write 100000",
        "write 3",
    ];
    assert_eq!(seen, expected);
    Ok(())
}

#[test]
fn a_long_run_without_a_wait_is_counted_in_full() -> Result<()> {
    let queue = profiled();
    let mut buffer = queue.upload(&[0u32])?;
    for value in 0..5000 {
        queue.fill(&mut buffer, value)?;
    }
    let table = queue.profile()?.to_string();
    let is_count = |line: &str| line.split_whitespace().nth(1) == Some("5000");
    assert!(table.lines().any(is_count), "{table}");
    Ok(())
}

#[test]
fn no_command_slips_into_the_next_profile() -> Result<()> {
    let queue = profiled();
    let mut buffer = queue.upload(&[0u32])?;
    queue.profile()?;
    for round in 0..100 {
        for value in 0..200 {
            queue.fill(&mut buffer, value)?;
        }
        assert_eq!(commands(&queue)?.len(), 200, "in round {round}");
    }
    Ok(())
}

#[test]
fn a_profile_is_whole_although_events_are_slow_to_say_that_they_have_ended() -> Result<()> {
    const EXECUTION_STATUS: u32 = 0x11D3;
    const RUNNING: i32 = 1;

    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = profiled();
    let mut buffer = queue.upload(&[0u32])?;
    queue.profile()?;
    layer.claim("clGetEventInfo", EXECUTION_STATUS, RUNNING.to_ne_bytes());
    for value in 0..10 {
        queue.fill(&mut buffer, value)?;
    }
    assert_eq!(commands(&queue)?.len(), 10);
    Ok(())
}

#[test]
fn an_ordinary_queue_has_no_profile() {
    let error = queue().profile().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(error.to_string().contains("Queue::profiled"));
}

#[test]
fn the_variable_traces_all_queues_of_an_unchanged_program() -> Result<()> {
    match role().as_deref() {
        Some("bad path") => {
            let error = Queue::new(&Device::preferred()?).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Io);
            assert!(error.to_string().contains("CLKERNEL_PROFILE"));
        }
        Some(_) => {
            let (first, second) = (queue(), queue());
            let (from, mut to) = (first.upload(&[1])?, first.upload(&[2])?);
            add(&from, &mut to).launch(&second, 1)?;
            assert_eq!(second.download(&to)?, [3]);
            std::mem::forget(second);
        }
        None => {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a trace.json");
            Child::new().env("CLKERNEL_PROFILE", &path).run().passed();
            let spans = spans(&std::fs::read(&path).unwrap());
            let track = |name: &str| {
                let mut names = names(&spans).into_iter();
                &spans[names.position(|it| it.starts_with(name)).unwrap()]["tid"]
            };
            assert_eq!(spans.len(), 5, "{spans:?}");
            assert_eq!(track("add"), track("read"));
            assert!(track("add") != track("write") && track("add") != track("build "));

            let child = Child::new().role("bad path");
            child
                .env("CLKERNEL_PROFILE", path.join("within"))
                .run()
                .passed();
        }
    }
    Ok(())
}
