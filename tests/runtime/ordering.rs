//! Program order across queues.

use clkernel::{Buffer, Queue, Result};
use clkernel_testkit::under_layer;

use crate::{queue, stir, stir_on_host};

const BUFFERS: usize = 4;

fn run_sequence(queues: &[Queue; 3], seed: u64) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(seed);
    let half = queues[0].device().view_alignment() / 4;
    let len = 2 * half;
    let mut model = vec![vec![0; len]; BUFFERS];
    let mut buffers: Vec<Buffer<u32>> = (0..BUFFERS)
        .map(|_| queues[0].zeros(len))
        .collect::<Result<_>>()?;
    let mut downloads = Vec::new();
    let mut queue = &queues[0];
    // Long stays on one queue reach the fast path, which short ones never do.
    let stay = [1, 3, 40][seed as usize % 3];
    for command in 0..150 {
        if random.u8(..stay) == 0 {
            queue = &queues[random.usize(..3)];
        }
        let target = random.usize(..BUFFERS);
        let pair = [(target + random.usize(1..BUFFERS)) % BUFFERS, target];
        let [from, to] = buffers.get_disjoint_mut(pair).unwrap();
        let [from_model, to_model] = model.get_disjoint_mut(pair).unwrap();
        let part = [0..len, 0..len, 0..half, half..len][random.usize(..4)].clone();
        let (source, source_model) = (from.slice(part.clone())?, &from_model[part.clone()]);
        let (mut view, view_model) = (to.slice_mut(part.clone())?, &mut to_model[part.clone()]);
        match random.u8(..40) {
            0..20 => {
                let rounds = [0, 1, 300][random.usize(..3)];
                stir(rounds, &source, &mut view).launch(queue, part.len())?;
                stir_on_host(rounds, source_model, view_model);
            }
            20..26 => {
                queue.copy(&mut view, &source)?;
                view_model.copy_from_slice(source_model);
            }
            26..31 => {
                queue.fill(&mut view, command)?;
                view_model.fill(command);
            }
            31 => {
                view_model.fill_with(|| random.u32(..));
                queue.write(&mut view, view_model)?;
            }
            32 => assert_eq!(queue.download(&source)?, source_model, "seed {seed}"),
            33 => queue.finish()?,
            34..37 => {
                drop(view);
                *to = queue.zeros(len)?;
                to_model.fill(0);
            }
            _ => downloads.push((queue.download_async(&source), source_model.to_vec())),
        }
    }
    for (buffer, expected) in buffers.iter().zip(model) {
        downloads.push((queues[random.usize(..3)].download_async(buffer), expected));
    }
    for (download, expected) in downloads {
        assert_eq!(pollster::block_on(download)?, expected, "seed {seed}");
    }
    Ok(())
}

#[test]
fn random_commands_over_three_queues_match_a_model() -> Result<()> {
    let queues = [queue(), queue(), queue()];
    (0..24).try_for_each(|seed| run_sequence(&queues, seed))
}

#[test]
fn halves_written_by_two_threads_are_both_waited_for() -> Result<()> {
    let queues = [queue(), queue(), queue()];
    let half = queues[0].device().view_alignment() / 4;
    let (ones, mut whole) = (
        queues[0].upload(&vec![1; half])?,
        queues[0].zeros(2 * half)?,
    );
    let mut expected = vec![0; half];
    for _ in 0..10 {
        let (front, back) = whole.split_at_mut(half)?;
        std::thread::scope(|scope| {
            for (mut view, queue) in [front, back].into_iter().zip(&queues) {
                let ones = &ones;
                scope.spawn(move || {
                    (0..25).for_each(|_| stir(20, ones, &mut view).launch(queue, half).unwrap())
                });
            }
        });
        (0..25).for_each(|_| stir_on_host(20, &vec![1; half], &mut expected));
        assert_eq!(queues[2].download(&whole)?, expected.repeat(2));
    }
    Ok(())
}

#[test]
fn only_conflicts_wait_and_never_on_the_host() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let (first, second) = (queue(), queue());
    let (mut shared, mut a, mut b) = (first.upload(&[1])?, first.zeros(1)?, second.zeros(1)?);
    let waits = |command: &mut dyn FnMut() -> Result<()>| {
        layer.reset();
        command()?;
        assert_eq!(layer.count("clFinish") + layer.count("clWaitForEvents"), 0);
        Result::<_>::Ok(layer.count("clEnqueueBarrierWithWaitList"))
    };
    assert_eq!(
        waits(&mut || stir(0, &shared, &mut a).launch(&first, 1))?,
        0
    );
    assert_eq!(
        waits(&mut || stir(0, &shared, &mut b).launch(&second, 1))?,
        0,
        "two reads"
    );
    assert_eq!(
        waits(&mut || first.fill(&mut shared, 5))?,
        1,
        "a write after a read"
    );
    assert_eq!(
        waits(&mut || stir(0, &shared, &mut b).launch(&second, 1))?,
        1,
        "a read after a write"
    );
    assert_eq!(
        waits(&mut || stir(0, &shared, &mut b).launch(&second, 1))?,
        0,
        "the same read again"
    );
    second.finish()?;
    assert_eq!(
        waits(&mut || first.copy(&mut shared, &b))?,
        0,
        "after the other queue has finished"
    );
    assert_eq!(second.download(&shared)?, [11]);
    Ok(())
}

#[test]
fn a_buffer_outlives_the_queue_that_wrote_it() -> Result<()> {
    let reader = queue();
    let (from, mut to) = (reader.upload(&[2])?, reader.zeros(1)?);
    let mut expected = [0];
    for _ in 0..20 {
        stir(100, &from, &mut to).launch(&queue(), 1)?;
        stir_on_host(100, &[2], &mut expected);
    }
    assert_eq!(reader.download(&to)?, expected);
    Ok(())
}
