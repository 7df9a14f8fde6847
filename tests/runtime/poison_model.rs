//! Random programs over several queues and threads, against a model of poison on the host.

use std::collections::BTreeSet;
use std::ops::Range;

use clkernel::{Buffer, Download, Queue, Result, algorithms, cl_kernel};
use fastrand::Rng;

use crate::faults::index_of;
use crate::{queue, stir};

cl_kernel! {
    kernel void produce(global const int *place, global const uint *table, global uint *to) {
        to[get_global_id(0)] = table[*place];
    }

    kernel void add(global const int *place, global const uint *from, global uint *to) {
        to[get_global_id(0)] += from[get_global_id(0) + *place];
    }

    kernel void relay(global const uint *from, global uint *to) {
        to[get_global_id(0)] = from[get_global_id(0)];
    }
}

const BUFFERS: usize = 4;
const BLOCKS: usize = 4;
/// Faults are told apart by their indices, which are multiples of this plus a work-item's id.
const STRIDE: i64 = 10_000;

type Faults = BTreeSet<i64>;

/// A run of elements that all have one value.
#[derive(Clone, Default)]
struct Block {
    /// `None` if a fault has left it unspecified.
    value: Option<u32>,
    faults: Faults,
}

/// One thread's buffers, and what they should hold.
struct Program<'a> {
    rng: Rng,
    queues: &'a [Queue],
    block_len: usize,
    buffers: Vec<Buffer<u32>>,
    model: Vec<Vec<Block>>,
    /// Each fault so far, with its queue.
    faults: Vec<(i64, usize)>,
    returned: Faults,
    futures: Vec<(Download<u32>, Vec<Block>)>,
}

#[derive(Clone)]
struct View {
    buffer: usize,
    blocks: Range<usize>,
    elements: Range<usize>,
}

impl<'a> Program<'a> {
    fn new(seed: u64, queues: &'a [Queue]) -> Result<Self> {
        let block_len = queues[0].device().view_alignment() / size_of::<u32>();
        let zeros = |_| queues[0].zeros(BLOCKS * block_len);
        let zero = Block {
            value: Some(0),
            ..Block::default()
        };
        Ok(Self {
            rng: Rng::with_seed(seed),
            queues,
            block_len,
            buffers: (0..BUFFERS).map(zeros).collect::<Result<_>>()?,
            model: vec![vec![zero; BLOCKS]; BUFFERS],
            faults: Vec::new(),
            returned: Faults::new(),
            futures: Vec::new(),
        })
    }

    fn view(&mut self, buffer: usize, len: usize) -> View {
        let start = self.rng.usize(..=BLOCKS - len);
        View {
            buffer,
            blocks: start..start + len,
            elements: start * self.block_len..(start + len) * self.block_len,
        }
    }

    fn blocks(&self, view: &View) -> Vec<Block> {
        self.model[view.buffer][view.blocks.clone()].to_vec()
    }

    fn step(&mut self) -> Result<()> {
        let (len, first) = (self.rng.usize(1..=BLOCKS), self.rng.usize(..BUFFERS));
        let second = (first + self.rng.usize(1..BUFFERS)) % BUFFERS;
        let (from, to) = (self.view(first, len), self.view(second, len));
        let queue = self.rng.usize(..self.queues.len());
        match self.rng.usize(..10) {
            0..4 => self.launch(queue, &from, &to),
            4..7 => self.overwrite(&self.queues[queue], &from, &to),
            _ => self.read(&self.queues[queue], &from),
        }
    }

    fn launch(&mut self, number: usize, from: &View, to: &View) -> Result<()> {
        let (queue, kind) = (&self.queues[number], self.rng.usize(..4));
        let fault = (kind < 2 && self.rng.usize(..4) == 0).then_some(self.faults.len() as i64 + 1);
        self.faults.extend(fault.map(|fault| (fault, number)));
        let place = queue.upload(&[(fault.unwrap_or(0) * STRIDE) as i32])?;

        let [source, target] = (self.buffers.get_disjoint_mut([from.buffer, to.buffer])).unwrap();
        let source = source.slice(from.elements.clone())?;
        let mut target = target.slice_mut(to.elements.clone())?;
        let range = source.len();
        match kind {
            0 => produce(&place, &source, &mut target).run(queue, range),
            1 => add(&place, &source, &mut target).run(queue, range),
            2 => relay(&source, &mut target).run(queue, range),
            _ => stir(0, &source, &mut target).launch(queue, range),
        }?;

        let (read, only_writes) = (self.blocks(from), kind % 2 == 0);
        let mut spread: Faults = faults_in(&read).into_iter().chain(fault).collect();
        if !only_writes {
            spread.extend(faults_in(&self.blocks(to)));
        }
        for (n, block) in self.model[to.buffer][to.blocks.clone()]
            .iter_mut()
            .enumerate()
        {
            block.value = match kind {
                _ if fault.is_some() => None,
                0 => read[0].value,
                2 => read[n].value,
                _ => (block.value.zip(read[n].value)).map(|(a, b)| a.wrapping_add(b)),
            };
            if only_writes {
                block.faults = &block.faults - &self.returned;
            }
            block.faults.extend(&spread);
        }
        Ok(())
    }

    fn overwrite(&mut self, queue: &Queue, from: &View, to: &View) -> Result<()> {
        let (read, old) = (self.blocks(from), self.blocks(to));
        let [source, target] = (self.buffers.get_disjoint_mut([from.buffer, to.buffer])).unwrap();
        let mut target = target.slice_mut(to.elements.clone())?;
        let value = self.rng.u32(..100);
        let data = vec![value; target.len()];

        let (mut values, mut faults) = (vec![Some(value); read.len()], Faults::new());
        match self.rng.usize(..6) {
            0 => queue.fill(&mut target, value)?,
            1 => queue.write(&mut target, &data)?,
            2 => drop(queue.write_async(&mut target, data)),
            3 => {
                target.clear_poison();
                values = old.iter().map(|block| block.value).collect();
            }
            _ => {
                queue.copy(&mut target, &source.slice(from.elements.clone())?)?;
                values = read.iter().map(|block| block.value).collect();
                faults = faults_in(&read);
            }
        }
        for (block, value) in self.model[to.buffer][to.blocks.clone()]
            .iter_mut()
            .zip(values)
        {
            (block.value, block.faults) = (value, faults.clone());
        }
        Ok(())
    }

    fn read(&mut self, queue: &Queue, from: &View) -> Result<()> {
        let mut expected = self.blocks(from);
        let source = self.buffers[from.buffer].slice(from.elements.clone())?;
        let found = match self.rng.usize(..5) {
            0 => queue.download(&source),
            1 => queue.map(&source, <[u32]>::to_vec),
            2 => algorithms::sum(queue, &source).map(|_| Vec::new()),
            3 if !self.futures.is_empty() => {
                let future;
                (future, expected) = self.futures.swap_remove(0);
                pollster::block_on(future)
            }
            _ => {
                self.futures.push((queue.download_async(&source), expected));
                return Ok(());
            }
        };

        let faults = faults_in(&expected);
        if faults.is_empty() {
            for (elements, block) in found?.chunks(self.block_len).zip(&expected) {
                assert!(
                    block
                        .value
                        .is_none_or(|value| elements.iter().all(|&it| it == value))
                );
            }
        } else {
            assert!(faults.contains(&(index_of(found) / STRIDE)));
            self.returned.extend(faults);
        }
        Ok(())
    }

    /// Takes the faults of a queue that no call has returned.
    fn take_unreturned(&mut self, queue: usize) -> Vec<i64> {
        let own = self.faults.iter().filter(|(_, number)| *number == queue);
        let own = own.map(|(fault, _)| *fault);
        own.filter(|&fault| self.returned.insert(fault)).collect()
    }
}

fn faults_in(blocks: &[Block]) -> Faults {
    let all = blocks.iter().flat_map(|block| &block.faults);
    all.copied().collect()
}

/// Requires `finish` to report as many faults as are `due`, and gives the first.
#[track_caller]
fn finish(queue: &Queue, due: usize) -> Option<i64> {
    let result = queue.finish();
    if due == 0 {
        return result.map(|()| None).unwrap();
    }
    let message = result.as_ref().unwrap_err().to_string();
    match due {
        1 => assert!(!message.contains("more launch"), "{message}"),
        _ => assert!(
            message.contains(&format!("note: {} more launch", due - 1)),
            "{message}"
        ),
    }
    Some(index_of(result) / STRIDE)
}

#[test]
fn one_thread_agrees_with_the_model_at_every_wait() -> Result<()> {
    for seed in 0..12 {
        let queues: Vec<_> = (0..=seed % 3).map(|_| queue()).collect();
        let mut program = Program::new(seed, &queues)?;
        for _ in 0..12 {
            (0..25).try_for_each(|_| program.step())?;
            let number = program.rng.usize(..queues.len());
            let due = program.take_unreturned(number);
            assert_eq!(finish(&queues[number], due.len()), due.first().copied());
        }
    }
    Ok(())
}

#[test]
fn threads_that_share_queues_each_agree_with_the_model() -> Result<()> {
    for seed in 0..4u64 {
        let queues: Vec<_> = (0..=seed % 2).map(|_| queue()).collect();
        let run = |thread: u64| {
            let mut program = Program::new(100 * seed + thread, &queues)?;
            (0..300).try_for_each(|_| program.step())?;
            Result::<_>::Ok(program)
        };
        let mut programs = std::thread::scope(|scope| {
            let threads = [1, 2, 3, 4].map(|thread| scope.spawn(move || run(thread)));
            threads.map(|thread| thread.join().unwrap().unwrap())
        });
        for (number, queue) in queues.iter().enumerate() {
            let due = programs
                .iter_mut()
                .map(|it| it.take_unreturned(number).len());
            finish(queue, due.sum());
        }
    }
    Ok(())
}
