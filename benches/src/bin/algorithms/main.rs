//! Reduce, scan, select and sort beside their peers. scripts/bench-algorithms builds those.
//!
//! `algorithms [--powers=16,20,26] [--rounds=3] [--only=sort,pairs] [NAME=COMMAND]...` compares,
//! `algorithms solver [--rounds=…]` times the `conjugate_gradient` example with and without them,
//! and `algorithms sweep [--powers=…] <FILE` times the tiles that the file lists.

mod case;
mod ours;
mod peer;
mod solver;
mod sweep;

use std::cell::RefCell;
use std::{env, io};

use clkernel::algorithms::__private::{Forced, Path, force};
use clkernel::{Device, DeviceKind, Queue, Result};
use clkernel_bench::{Trial, Unit, compare, timed};

use self::case::{ALGORITHMS, Case, Key};
use self::ours::Ours;
use self::peer::Peer;

enum Mode {
    Peers,
    Solver,
    Sweep,
}

struct Settings {
    powers: Vec<u32>,
    rounds: usize,
    algorithms: Vec<String>,
    peers: Vec<Peer>,
    mode: Mode,
}

fn main() -> Result<()> {
    let device = Device::preferred()?;
    println!("{} ({})", device.name(), device.driver_version());
    let (queue, mut settings) = (Queue::new(&device)?, settings(&device));
    // Small reads take their faster way only in a program that makes many.
    let byte = queue.zeros::<u8>(1)?;
    (0..1000).try_for_each(|_| queue.download(&byte).map(drop))?;
    match settings.mode {
        Mode::Peers => {
            for power in settings.powers.clone() {
                compare_all::<u32>(&queue, power, &mut settings)?;
                compare_all::<u64>(&queue, power, &mut settings)?;
            }
        }
        Mode::Solver => solver::compare_solvers(&queue, settings.rounds),
        Mode::Sweep => {
            let text = io::read_to_string(io::stdin()).unwrap().leak();
            sweep::sweep(&queue, &settings.powers, &Vec::from_iter(text.lines()))?;
        }
    }
    Ok(())
}

fn settings(device: &Device) -> Settings {
    let mut settings = Settings {
        powers: vec![16, 20, 26],
        rounds: 3,
        algorithms: ALGORITHMS.map(String::from).into(),
        peers: Vec::new(),
        mode: Mode::Peers,
    };
    for argument in env::args().skip(1) {
        match argument.split_once('=') {
            Some(("--powers", list)) => {
                settings.powers = list.split(',').map(|n| n.parse().unwrap()).collect();
            }
            Some(("--rounds", rounds)) => settings.rounds = rounds.parse().unwrap(),
            Some(("--only", list)) => {
                settings.algorithms = list.split(',').map(Into::into).collect()
            }
            Some((name, command)) => settings
                .peers
                .push(Peer::start(name, command, device.name())),
            None if argument == "sweep" => settings.mode = Mode::Sweep,
            None if argument == "solver" => settings.mode = Mode::Solver,
            None => panic!("unknown argument {argument}"),
        }
    }
    settings
}

fn compare_all<K: Key>(queue: &Queue, power: u32, settings: &mut Settings) -> Result<()> {
    let ours = RefCell::new(Ours::<K>::new(queue, 1 << power)?);
    let bits = 8 * size_of::<K>() as u32;
    let on_cpu = queue.device().kind() == DeviceKind::Cpu;
    // A GPU takes a while to turn from one process to another, so each turn has several runs.
    let runs = match (on_cpu, power > 20) {
        (true, true) => 1,
        (true, false) | (false, true) => 5,
        (false, false) => 51,
    };

    for algorithm in &settings.algorithms {
        let case = Case {
            algorithm,
            bits,
            power,
        };
        let on_path = |path| {
            // SAFETY: there is no tile and no flag.
            unsafe {
                force(Forced {
                    path,
                    ..Forced::default()
                })
            };
            ours.borrow_mut().time(algorithm, runs).unwrap()
        };
        let mut contenders: Vec<(&str, Trial)> = vec![("clkernel", Box::new(|| on_path(None)))];
        if !on_cpu {
            contenders.push(("portable", Box::new(|| on_path(Some(Path::Portable)))));
        }
        for (name, trial) in &mut contenders {
            trial();
            assert!(
                ours.borrow().is_right(algorithm)?,
                "{name} is wrong at {case}"
            );
        }

        let sample = ours.borrow().sample(algorithm)?;
        let names: Vec<_> = settings
            .peers
            .iter()
            .map(|peer| peer.name.clone())
            .collect();
        for (name, peer) in names.iter().zip(&mut settings.peers) {
            contenders.push((name, Box::new(move || peer.time(case, runs, sample))));
        }
        if on_cpu && algorithm == "sort" {
            let on_host = || {
                let mut keys = ours.borrow().host.clone();
                timed(|| keys.sort_unstable())
            };
            contenders.push(("sort_unstable", Box::new(on_host)));
        }
        compare(
            &case.to_string(),
            Unit::Each(1),
            settings.rounds,
            contenders,
        );
    }
    Ok(())
}
