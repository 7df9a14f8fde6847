//! Uploads, downloads, copies and fills.

use clkernel::bytemuck::{self, Pod};
use clkernel::{ErrorKind, Queue, Result};

use crate::{assert_usable, invalid, queue, refused};

#[test]
fn transfers_work_at_any_offset() -> Result<()> {
    let queue = queue();
    let mut random = fastrand::Rng::with_seed(1);
    let (mut model, mut other) = (vec![0u8; 999], vec![0u8; 999]);
    random.fill(&mut other);
    let (mut buffer, source) = (queue.zeros(999)?, queue.upload(&other)?);
    for _ in 0..200 {
        let len = random.usize(..300);
        let [to, from] = [(); 2]
            .map(|()| random.usize(..699))
            .map(|start| start..start + len);
        let mut view = buffer.slice_mut(to.clone())?;
        match random.u8(..3) {
            0 => queue.write(&mut view, &other[from.clone()])?,
            1 => queue.copy(&mut view, &source.slice(from.clone())?)?,
            _ => {
                queue.fill(&mut view, len as u8)?;
                model[to].fill(len as u8);
                continue;
            }
        }
        model[to].copy_from_slice(&other[from.clone()]);
        assert_eq!(queue.download(&buffer.slice(from.clone())?)?, model[from]);
    }
    assert_eq!(queue.download(&buffer)?, model);
    Ok(())
}

fn check_fill<T: Pod>(queue: &Queue, value: T) -> Result<()> {
    for (skip, len) in [(0, 1), (0, 37), (align_of::<T>(), 37)] {
        let end = skip + len * size_of::<T>();
        let mut buffer = queue.upload(&vec![0xee_u8; end + 3])?;
        queue.fill(&mut buffer.slice_mut(skip..end)?.cast_mut()?, value)?;
        let expected = [
            vec![0xee; skip],
            bytemuck::bytes_of(&value).repeat(len),
            vec![0xee; 3],
        ];
        assert_eq!(queue.download(&buffer)?, expected.concat());
    }
    Ok(())
}

#[test]
fn fill_takes_values_of_any_size() -> Result<()> {
    fn counting<const N: usize>() -> [u8; N] {
        std::array::from_fn(|n| n as u8)
    }
    let queue = queue();
    check_fill(&queue, 0x0102_u16)?;
    check_fill(&queue, 0.1_f64)?;
    check_fill(&queue, [1.5_f32; 3])?;
    check_fill(&queue, [1_u32, 2, 3])?;
    check_fill(&queue, counting::<3>())?;
    check_fill(&queue, counting::<16>())?;
    check_fill(&queue, counting::<128>())?;
    check_fill(&queue, counting::<256>())
}

#[test]
fn empty_buffers_and_empty_elements_just_work() -> Result<()> {
    let queue = queue();
    let (from, mut to) = (queue.upload::<f32>(&[])?, queue.zeros(0)?);
    queue.copy(&mut to, &from)?;
    queue.fill(&mut to, 1.0)?;
    assert_eq!(queue.download(&to)?, []);
    assert_eq!(queue.map_mut(&mut to, |elements| elements.len())?, 0);
    let units = queue.zeros::<()>(5)?;
    assert_eq!(queue.download(&units.slice(1..)?)?, [(); 4]);
    Ok(())
}

#[test]
fn wrong_lengths_change_nothing() -> Result<()> {
    let queue = queue();
    let (short, mut long) = (queue.upload(&[1, 2])?, queue.upload(&[3, 4, 5])?);
    invalid(
        queue.write(&mut long, &[0; 4]),
        &["write 4 elements", "of 3"],
    );
    invalid(queue.write(&mut long, &[]), &["write 0 elements", "of 3"]);
    invalid(queue.read(&long, &mut [0; 2]), &["read 3 elements", "of 2"]);
    invalid(queue.copy(&mut long, &short), &["copy 2 elements", "of 3"]);
    assert_eq!(queue.download(&long)?, [3, 4, 5]);
    Ok(())
}

#[test]
fn impossible_sizes_are_named_and_leave_the_queue_usable() {
    let queue = queue();
    let limit = queue.device().max_buffer_size();
    invalid(queue.zeros::<u64>(usize::MAX / 4), &["overflows"]);
    invalid(queue.pinned::<u64>(usize::MAX / 4), &["overflows"]);
    refused(
        queue.zeros::<u8>(limit + 1),
        ErrorKind::OutOfMemory,
        &[&format!("at most {limit}")],
    );
    assert_usable(&queue);
}

/// Enough of them that NVIDIA's go through pinned memory, which two threads then compete for.
#[test]
fn many_small_reads_arrive_whole() -> Result<()> {
    let data: Vec<u8> = (0..(1 << 20) + 9).map(|n| (n % 251) as u8).collect();
    let buffer = queue().upload(&data)?;
    let read_all = || {
        let queue = queue();
        for len in (1..1200).chain([1 << 20, (1 << 20) + 1]) {
            let range = len % 7..len % 7 + len;
            assert!(queue.download(&buffer.slice(range.clone())?)? == data[range]);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(read_all);
        read_all().and(other.join().unwrap())
    })
}

/// Enough traffic that NVIDIA's transfers are staged.
#[test]
fn large_transfers_arrive_whole() -> Result<()> {
    let queue = queue();
    let mut data = vec![0_u8; (48 << 20) + 13];
    let mut buffer = queue.zeros(data.len() + 5)?;
    for round in 0..4 {
        data.iter_mut()
            .step_by(4093)
            .zip(round..)
            .for_each(|(byte, n)| *byte = (n % 251) as u8);
        queue.write(&mut buffer.slice_mut(5..)?, &data)?;
        let back = queue.download(&buffer)?;
        assert!(back[..5] == [0; 5] && back[5..] == data);
    }
    Ok(())
}

#[test]
fn one_element_and_a_duplicate() -> Result<()> {
    let queue = queue();
    let mut original = queue.upload(&[4, 5, 6])?;
    let copy = queue.duplicate(&original.slice(1..)?)?;
    queue.fill(&mut original, 0)?;
    assert_eq!(
        (queue.read_one(&copy, 1)?, copy.device()),
        (6, Some(queue.device()))
    );
    invalid(queue.read_one(&copy, 2), &["2 elements"]);
    assert_eq!(queue.duplicate(&copy.slice(..0)?)?.device(), None);
    Ok(())
}
