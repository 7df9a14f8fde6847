//! What the tuner does, and what it leaves alone. Which candidate wins is up to the clock, so no
//! test depends on that.

use std::fs;
use std::time::{Duration, Instant};

use clkernel::{Buffer, ErrorKind, NdRange, Queue, cl_kernel};
use clkernel_testkit::{Child, Layer, Trace, capture, role};

use crate::{invalid, queue};

cl_kernel! {
    /// With its length as a constant, the divisions become products.
    kernel void weigh(uint length, uint seed, global const uint *from, global uint *to) {
        uint i = get_global_id(0), sum = seed;
        for (uint k = 0; k < length; k++) sum += from[(i + k) % length] / length;
        to[i] += sum;
    }
}

cl_kernel! {
    kernel void amplify(int gain, global int *x) {
        x[get_global_id(0)] *= gain;
    }
}

cl_kernel! {
    kernel void pick(global const uint *at, global const uint *from, global uint *to) {
        size_t i = get_global_id(0);
        to[i] = from[at[i]];
    }
}

cl_kernel! {
    /// The proof cannot bound `page` closely, so the first form checks the load.
    kernel void left_columns(int width, int height, global const int *from, global int *to) {
        int i = get_global_id(0), page = i / (width * height), row = i / width % height;
        to[i] = from[(page * height + row) * 2 * width + i % width];
    }
}

cl_kernel! {
    #define ADD(by) if (lane < by) partial[lane] += partial[lane + by];
    #define HALVE(by) if (size >= 2 * by) { ADD(by) barrier(CLK_LOCAL_MEM_FENCE); }

    kernel void unrolled_sum(global const uint *x, global uint *sums) {
        local uint partial[256];
        uint lane = get_local_id(0), size = get_local_size(0);
        partial[lane] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        HALVE(128) HALVE(64) HALVE(32) HALVE(16) HALVE(8) HALVE(4) HALVE(2) HALVE(1)
        if (lane == 0) sums[get_group_id(0)] = partial[0];
    }
}

cl_kernel! {
    #![options = "-cl-denorms-are-zero"]

    /// A compiler that knew `n` would fold the product, and so not flush it to zero.
    kernel void tiny(int n, global float *x) {
        x[get_global_id(0)] = n * 1e-30f * 1e-10f;
    }
}

cl_kernel! {
    kernel void hash_rows(int length, global const uint *rows, global uint *hashes) {
        int row = get_global_id(0);
        uint hash = 0;
        for (int i = 0; i < length; i++) hash = 31 * hash + rows[row * length + i];
        hashes[row] = hash;
    }
}

cl_kernel! {
    /// In a thread of eight work-items or more, `i % 8` is a constant for each.
    kernel void dither(global const float *from, global float *to) {
        int i = get_global_id(0);
        to[i] = 0.3f * (i % 8) + from[i];
    }
}

const ITEMS: usize = 4099;

/// Far more than any search takes under `CLKERNEL_TUNE=now`.
const MOST_LAUNCHES: usize = 1000;

/// Launches `weigh`, and keeps on the host what its output must be.
struct Weights {
    queue: Queue,
    from: Buffer<u32>,
    to: Buffer<u32>,
    total: u32,
}

impl Weights {
    fn new(items: usize) -> Self {
        let queue = queue();
        Self {
            from: queue
                .upload(&Vec::from_iter((0..16).map(|n| n * 1001)))
                .unwrap(),
            to: queue.zeros(items).unwrap(),
            total: 0,
            queue,
        }
    }

    fn launch(&mut self, length: u32, seed: u32) -> Trace {
        self.total += seed + (0..length).map(|n| n * 1001 / length).sum::<u32>();
        let items = self.to.len();
        let launch = weigh(length, seed, &self.from, &mut self.to);
        capture(|| launch.run(&self.queue, items).unwrap()).1
    }

    /// Launches until the tuner has settled, and gives its decisions.
    fn settle(&mut self, length: u32, seed: impl Fn(usize) -> u32) -> Vec<[String; 2]> {
        let mut all = Vec::new();
        for launch in 0..MOST_LAUNCHES {
            all.extend(decisions(&self.launch(length, seed(launch))));
            if all.last().is_some_and(|last| last[0] == "settled") {
                self.check();
                return all;
            }
        }
        panic!("it has not settled after {all:?}");
    }

    /// Also shows that no launch ran twice.
    fn check(&self) {
        let found = self.queue.download(&self.to).unwrap();
        assert_eq!(found, vec![self.total; found.len()]);
    }
}

/// What each event of the tuner decided, and about which form.
fn decisions(trace: &Trace) -> Vec<[String; 2]> {
    let events = trace.events.iter();
    let tuning = events.filter(|event| event.target == "clkernel::tune");
    (tuning.map(|event| ["decision", "form"].map(|name| event.field(name).into()))).collect()
}

/// Whether a decision is about more than the first form in another work-group.
fn is_built(decision: &&[String; 2]) -> bool {
    !decision[1].starts_with("the kernel as it is written")
}

fn is_transformed(trace: &Trace) -> bool {
    let mut launches = trace
        .events
        .iter()
        .filter(|event| event.message() == "launch");
    launches.next_back().unwrap().field("transformed") == "true"
}

fn child(tune: &str) -> Child {
    let child = Child::new().limit(Duration::from_secs(300));
    child
        .env("CLKERNEL_TUNE", tune)
        .env("CLKERNEL_SANITIZE", "off")
}

#[test]
fn a_bad_setting_is_an_error() {
    if child("fast").enter() {
        let Weights {
            queue,
            from,
            mut to,
            ..
        } = Weights::new(1);
        let result = weigh(1, 0, &from, &mut to).run(&queue, 1);
        invalid(result, &["CLKERNEL_TUNE is \"fast\"", "`off` or `now`"]);
    }
}

#[test]
fn nothing_is_tried_when_it_is_off_or_the_program_is_short() {
    if role().is_none() {
        return ["off", ""]
            .into_iter()
            .for_each(|tune| _ = child(tune).run());
    }
    let mut weights = Weights::new(ITEMS);
    for _ in 0..5 {
        let trace = weights.launch(7, 1);
        assert!(decisions(&trace).is_empty() && !is_transformed(&trace));
    }
    weights.check();
}

#[test]
fn a_changed_argument_falls_back_and_one_that_keeps_changing_stays_variable() {
    if !child("now").enter() {
        return;
    }
    let mut weights = Weights::new(ITEMS);
    let steady = weights.settle(7, |_| 1);
    assert!(
        steady[0][1].starts_with("2 arguments as constants"),
        "{steady:?}"
    );
    assert!(decisions(&weights.launch(7, 1)).is_empty());

    let changing = weights.settle(7, |launch| 2 + launch as u32);
    let timed = changing[..changing.len() - 1]
        .iter()
        .rfind(is_built)
        .unwrap();
    assert!(
        timed[1].starts_with("1 argument as a constant"),
        "{changing:?}"
    );
    assert!(decisions(&weights.launch(7, 5000)).is_empty());
    weights.check();
}

#[test]
fn a_second_process_starts_settled_and_a_damaged_record_costs_only_a_search() {
    if role().is_some() {
        let layer = Layer::install();
        let all = Weights::new(ITEMS).settle(7, |_| 1);
        let timed = all
            .iter()
            .filter(|each| ["adopted", "rejected"].contains(&&*each[0]));
        println!("searched: {}", timed.count() > 0);
        println!("compiled: {}", layer.count("clCreateProgramWithSource") > 0);
        return println!("winner: {}", all[all.len() - 1][1]);
    }
    let child = child("now").layer();
    let [first, second] = [child.run(), child.run()];
    assert_eq!(first.value("searched"), "true");
    assert_eq!(
        [second.value("searched"), second.value("compiled")],
        ["false"; 2]
    );
    assert_eq!(first.value("winner"), second.value("winner"));
    #[cfg(unix)]
    {
        let rebuilt = child.clone().rebuilt().run();
        for name in ["searched", "compiled", "winner"] {
            assert_eq!(rebuilt.value(name), second.value(name), "{name}");
        }
    }

    for entry in fs::read_dir(child.cache_dir()).unwrap() {
        let path = entry.unwrap().path();
        let bytes = fs::read(&path).unwrap_or_default();
        if bytes.windows(9).any(|part| part == b"tuning of") {
            fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
        }
    }
    assert_eq!(child.run().value("searched"), "true");
}

#[test]
fn a_candidate_that_does_not_build_costs_only_speed() {
    if !child("now").layer().enter() {
        return;
    }
    let (layer, mut weights) = (Layer::install(), Weights::new(ITEMS));
    let mut other = weights.queue.zeros(ITEMS).unwrap();
    let racing = weigh(7, 1, &weights.from, &mut other).allow_races();
    // It builds the first form, and no candidate.
    racing.run(&weights.queue, ITEMS).unwrap();

    layer.fail("clBuildProgram", -11, usize::MAX);
    let all = weights.settle(7, |_| 1);
    let (last, others) = all.split_last().unwrap();
    let others = Vec::from_iter(others.iter().filter(is_built));
    assert!(
        !others.is_empty() && others.iter().all(|each| each[0] == "failed"),
        "{all:?}"
    );
    assert!(last[1] == "the first form" || !is_built(&last), "{last:?}");
}

#[test]
fn some_launches_keep_the_first_form() {
    if !child("now").enter() {
        return;
    }
    let Weights {
        queue,
        from,
        mut to,
        ..
    } = Weights::new(ITEMS);
    let shifted = NdRange::new(ITEMS - 1).offset(1);
    let ((), trace) = capture(|| {
        for _ in 0..4 {
            weigh(7, 1, &from, &mut to).run(&queue, shifted).unwrap();
            weigh(7, 1, &from, &mut to)
                .allow_races()
                .run(&queue, ITEMS)
                .unwrap();
        }
    });
    assert!(decisions(&trace).is_empty() && !is_transformed(&trace));
}

#[test]
fn every_form_names_the_line_and_the_work_item_of_a_fault() {
    if !child("now").enter() {
        return;
    }
    let queue = queue();
    let mut indices = vec![2; ITEMS];
    indices[1234] = 77;
    let (at, from) = (queue.upload(&indices).unwrap(), queue.zeros(3).unwrap());
    let mut to = queue.zeros(ITEMS).unwrap();

    let (mut messages, mut transformed) = (Vec::new(), 0);
    for _ in 0..MOST_LAUNCHES {
        let (result, trace) = capture(|| pick(&at, &from, &mut to).run_timed(&queue, ITEMS));
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Fault);
        messages.push(error.to_string());
        transformed += usize::from(is_transformed(&trace));
        if decisions(&trace).iter().any(|each| each[0] == "settled") {
            break;
        }
    }
    messages.dedup();
    assert!(transformed > 0 && messages.len() == 1, "{messages:#?}");
    assert!(
        messages[0].contains("1234") && messages[0].contains("from[77]"),
        "{messages:?}"
    );
}

#[test]
fn a_constant_argument_stays_out_of_floating_point_arithmetic() {
    if !child("now").enter() {
        return;
    }
    let queue = queue();
    let mut x = queue.zeros::<f32>(ITEMS).unwrap();
    let (mut bits, mut was_transformed) = (Vec::new(), false);
    for _ in 0..4 {
        was_transformed |=
            is_transformed(&capture(|| tiny(8, &mut x).run(&queue, ITEMS).unwrap()).1);
        bits.push(queue.read_one(&x, 0).unwrap().to_bits());
    }
    assert!(was_transformed);
    assert_eq!(bits, [bits[0]; 4]);
}

#[test]
fn an_id_that_a_thread_makes_constant_stays_out_of_floating_point_arithmetic() {
    if !child("now").enter() {
        return;
    }
    let (queue, items) = (queue(), 1 << 18);
    let from = Vec::from_iter((1..=items).map(|n| -1.0 / n as f32));
    let (from, mut to) = (queue.upload(&from).unwrap(), queue.zeros(items).unwrap());
    let (mut results, mut transformed) = (Vec::new(), 0);
    for _ in 0..8 {
        let trace = capture(|| dither(&from, &mut to).run(&queue, items).unwrap()).1;
        transformed += usize::from(is_transformed(&trace));
        results.push(queue.download(&to).unwrap());
    }
    results.dedup();
    assert!((1..8).contains(&transformed), "{transformed}");
    assert_eq!(results.len(), 1);
}

#[test]
fn a_long_loop_of_a_few_work_items_keeps_its_order_and_its_last_iterations() {
    if !child("now").enter() {
        return;
    }
    let (queue, rows, length) = (queue(), 45, 391);
    let data = Vec::from_iter(0..rows * length);
    let hash = |row: &[u32]| {
        row.iter()
            .fold(0_u32, |hash, x| hash.wrapping_mul(31).wrapping_add(*x))
    };
    let expected = Vec::from_iter(data.chunks(length as usize).map(hash));

    let (data, mut transformed) = (queue.upload(&data).unwrap(), 0);
    for _ in 0..8 {
        let mut hashes = queue.zeros(rows as usize).unwrap();
        let launch = hash_rows(length as i32, &data, &mut hashes);
        let trace = capture(|| launch.run(&queue, expected.len()).unwrap()).1;
        transformed += usize::from(is_transformed(&trace));
        assert_eq!(queue.download(&hashes).unwrap(), expected);
    }
    assert!(transformed > 0);
}

#[test]
fn arithmetic_that_may_overflow_is_tuned_and_still_wraps() {
    if !child("now").enter() {
        return;
    }
    let (queue, gain) = (queue(), 1_000_003);
    let mut x = queue.upload(&[7; ITEMS]).unwrap();
    let launch = || capture(|| amplify(gain, &mut x).run(&queue, ITEMS).unwrap()).1;
    let traces = Vec::from_iter(std::iter::repeat_with(launch).take(2));
    assert!(traces.iter().any(is_transformed));
    let expected = 7_i32.wrapping_mul(gain).wrapping_mul(gain);
    assert_eq!(queue.download(&x).unwrap(), [expected; ITEMS]);
}

#[test]
fn a_launch_whose_proof_fails_is_tuned_and_still_checked() {
    if !child("now").enter() {
        return;
    }
    let (queue, items) = (queue(), 16 * 8 * 32);
    let from = queue.upload(&Vec::from_iter(0..2 * items)).unwrap();
    let mut to = queue.zeros(items as usize).unwrap();
    let mut launch = |len: i32| {
        let from = from.slice(..len as usize).unwrap();
        let launch = left_columns(16, 8, &from, &mut to);
        let ((), trace) = capture(|| launch.run(&queue, items as usize).unwrap());
        (is_transformed(&trace), queue.download(&to))
    };

    let expected = Vec::from_iter((0..items).map(|i| i / 16 * 32 + i % 16));
    let (forms, results): (Vec<_>, Vec<_>) = (0..4).map(|_| launch(2 * items)).unzip();
    assert!(forms.contains(&true));
    for result in results {
        assert_eq!(result.unwrap(), expected);
    }
    for _ in 0..4 {
        let error = launch(2 * items - 17).1.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Fault);
    }
}

/// The exit also meets the next candidate's build, if there is one.
#[test]
fn a_busy_kernel_gets_candidates_unasked() {
    if !child("").enter() {
        return;
    }
    let (mut weights, began) = (Weights::new(1 << 18), Instant::now());
    while !is_transformed(&weights.launch(16, 1)) {
        weights.queue.finish().unwrap();
        if weights.queue.device().platform() == "Oclgrind" {
            return clkernel_testkit::ignore("it cannot build beside a launch");
        }
        assert!(began.elapsed() < Duration::from_secs(250));
    }
    weights.check();
}

/// Without the group's size as a constant, PoCL takes hours to compile this kernel.
#[test]
fn a_reduction_that_is_unrolled_by_hand_builds() {
    if !child("off").enter() {
        return;
    }
    let queue = queue();
    let x = queue.upload(&Vec::from_iter(0..512)).unwrap();
    for group in [256, 32, 256] {
        let mut sums = queue.zeros(512 / group).unwrap();
        let range = NdRange::new(512).local(group);
        unrolled_sum(&x, &mut sums).run(&queue, range).unwrap();
        let expected = (0..512)
            .step_by(group)
            .map(|start| (start..start + group as u32).sum());
        assert_eq!(
            queue.download(&sums).unwrap(),
            Vec::<u32>::from_iter(expected)
        );
    }
}
