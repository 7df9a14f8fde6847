//! clkernel's turn.

use std::time::Duration;

use clkernel::{Buffer, Queue, Result, algorithms};
use clkernel_bench::{median, timed};

use crate::case::{Key, keys};

pub struct Ours<'a, K> {
    queue: &'a Queue,
    pub host: Vec<K>,
    input: Buffer<K>,
    output: Buffer<K>,
    indices: Buffer<u32>,
    values: Buffer<u32>,
    /// The last sum or count.
    returned: u64,
}

impl<'a, K: Key> Ours<'a, K> {
    pub fn new(queue: &'a Queue, len: usize) -> Result<Self> {
        let host = keys(len);
        Ok(Self {
            queue,
            input: queue.upload(&host)?,
            output: queue.zeros(len)?,
            indices: queue.upload(&Vec::from_iter(0..len as u32))?,
            values: queue.zeros(len)?,
            returned: 0,
            host,
        })
    }

    /// The median of some runs, each from the call until the device is idle.
    pub fn time(&mut self, algorithm: &str, runs: usize) -> Result<Duration> {
        let mut seconds = Vec::new();
        for _ in 0..runs {
            if matches!(algorithm, "sort" | "pairs") {
                self.queue.copy(&mut self.output, &self.input)?;
                self.queue.copy(&mut self.values, &self.indices)?;
            }
            self.queue.finish()?;
            let mut outcome = Ok(());
            seconds.push(timed(|| outcome = self.run(algorithm)).as_secs_f64());
            outcome?;
        }
        Ok(Duration::from_secs_f64(median(seconds)))
    }

    fn run(&mut self, algorithm: &str) -> Result<()> {
        let (queue, input, output) = (self.queue, &self.input, &mut self.output);
        match algorithm {
            "reduce" => self.returned = algorithms::sum(queue, input)?.into(),
            "select" => {
                self.returned = algorithms::select(queue, output, input, K::IS_EVEN)? as u64
            }
            "scan" => {
                algorithms::inclusive_sum(queue, output, input).and_then(|()| queue.finish())?
            }
            "sort" => algorithms::sort(queue, output).and_then(|()| queue.finish())?,
            _ => algorithms::sort_by_key(queue, output, &mut self.values)
                .and_then(|()| queue.finish())?,
        }
        Ok(())
    }

    /// The sum, the count, or the middle element of the output. For pairs, the middle value.
    pub fn sample(&self, algorithm: &str) -> Result<u64> {
        let middle = self.host.len() / 2;
        Ok(match algorithm {
            "reduce" | "select" => self.returned,
            "pairs" => self.queue.download(&self.values.slice(middle..=middle)?)?[0].into(),
            _ => self.queue.download(&self.output.slice(middle..=middle)?)?[0].into(),
        })
    }

    /// Holds all of the last result against the host's.
    pub fn is_right(&self, algorithm: &str) -> Result<bool> {
        let (host, output) = (&self.host, self.queue.download(&self.output)?);
        let add = |total: &mut u64, &key: &K| {
            *total = total.wrapping_add(key.into());
            Some(K::truncated(*total))
        };
        let sums = host.iter().scan(0, add);
        Ok(match algorithm {
            "reduce" => sums.last() == Some(K::truncated(self.returned)),
            "scan" => sums.eq(output),
            "select" => {
                let even = host.iter().filter(|&&key| key.into() % 2 == 0);
                even.eq(&output[..self.returned as usize])
            }
            "sort" => output.is_sorted() && sums.last() == output.iter().scan(0, add).last(),
            _ => {
                let values = self.queue.download(&self.values)?;
                let mut pairs = output.iter().zip(&values);
                pairs.clone().is_sorted_by(|a, b| a < b)
                    && pairs.all(|(&key, &index)| host[index as usize] == key)
            }
        })
    }
}
