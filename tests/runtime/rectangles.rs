//! Rectangles and boxes within buffers.

use clkernel::{Corner, Result};
use fastrand::Rng;

use crate::faults::{gathered, index_of};
use crate::{invalid, queue};

const LEN: usize = 1000;

/// A corner at which a box of `size` fits into `LEN - 10` elements, and the indices of that box.
fn place(rng: &mut Rng, [width, height, depth]: [usize; 3]) -> (Corner, Vec<usize>) {
    let origin = [(); 3].map(|()| rng.usize(..3));
    let row = origin[0] + width + rng.usize(..3);
    let layer = row * (origin[1] + height) + rng.usize(..2) * rng.usize(..9);
    let index = |n: usize| {
        let [x, y, z] = [n % width, n / width % height, n / width / height];
        origin[0] + x + (origin[1] + y) * row + (origin[2] + z) * layer
    };
    let indices = (0..width * height * depth).map(index);
    (Corner::in_3d(origin, row, layer), indices.collect())
}

#[test]
fn random_boxes_move_as_they_do_on_the_host() -> Result<()> {
    let (queues, mut rng) = ([queue(), queue()], Rng::with_seed(21));
    let mut host = [0, 1].map(|n| Vec::from_iter((0..LEN as u16).map(|at| [at, n, 7])));
    let mut buffers = [queues[0].upload(&host[0])?, queues[0].upload(&host[1])?];
    for round in 0..200 {
        let (queue, skip) = (&queues[rng.usize(..2)], rng.usize(..10));
        let size = [(); 3].map(|()| rng.usize(1..5));
        let ((to, written), (from, read)) = (place(&mut rng, size), place(&mut rng, size));
        let [first, second] = &mut buffers;
        let mut view = first.slice_mut(skip..)?;
        let pick = |all: &[[u16; 3]]| Vec::from_iter(read.iter().map(|&index| all[index]));

        let mut moved = pick(&host[1]);
        match round % 3 {
            0 => queue.copy_rect(&mut view, to, second, from, size)?,
            1 => queue.write_rect(&mut view, to, size, &moved)?,
            _ => {
                queue.copy_rect_within(&mut view, to, from, size)?;
                moved = pick(&host[0][skip..]);
            }
        }
        for (index, value) in written.iter().zip(moved) {
            host[0][skip + index] = value;
        }
        let mut found = vec![[0; 3]; read.len()];
        queue.read_rect(&view, from, size, &mut found)?;
        assert_eq!(found, pick(&host[0][skip..]));
        assert_eq!(queue.download(first)?, host[0]);
    }
    Ok(())
}

#[test]
fn a_rectangle_that_does_not_fit_is_refused() -> Result<()> {
    let queue = queue();
    let all = queue.zeros::<u32>(20)?;
    let grid = all.slice(1..12)?;
    let read = |corner, size: [usize; 3]| queue.read_rect(&grid, corner, size, &mut [0; 4]);
    read(Corner::in_2d([1, 1], 4), [2, 2, 1])?;
    read(Corner::in_2d([7, 0], usize::MAX), [4, 1, 1])?;

    invalid(read(Corner::in_2d([3, 0], 4), [2, 2, 1]), &["rows of 4"]);
    invalid(read(Corner::in_2d([2, 1], 4), [2, 2, 1]), &["slice of 11"]);
    invalid(
        read(Corner::in_2d([0, usize::MAX], usize::MAX), [2, 2, 1]),
        &["slice of 11"],
    );
    invalid(
        read(Corner::in_3d([0; 3], 2, 3), [2, 2, 1]),
        &["layers of 3"],
    );
    invalid(read(Corner::in_2d([0, 0], 4), [2, 1, 2]), &["in_3d"]);
    invalid(
        read(Corner::in_2d([0, 0], 4), [2, 1, 1]),
        &["2 elements", "of 4"],
    );
    queue.read_rect(&grid, Corner::in_2d([0, 0], 0), [0, 5], &mut [])
}

#[test]
fn poison_goes_only_where_a_rectangle_does() -> Result<()> {
    let queue = queue();
    let mut grid = queue.zeros::<u32>(6)?;
    let column = |x| Corner::in_2d([x, 0], 3);
    let read = |grid: &_, x| queue.read_rect(grid, column(x), [1, 2], &mut [0; 2]);
    queue.copy_rect(
        &mut grid,
        column(1),
        &gathered(&queue, 9)?,
        Corner::in_2d([0, 0], 1),
        [1, 2],
    )?;
    queue.copy_rect_within(&mut grid, column(2), column(1), [1, 2])?;
    read(&grid, 0)?;
    assert_eq!([index_of(read(&grid, 1)), index_of(read(&grid, 2))], [9, 9]);

    queue.write_rect(&mut grid, column(1), [2, 2], &[1, 2, 3, 4])?;
    assert_eq!(queue.download(&grid)?, [0, 1, 2, 0, 3, 4]);
    Ok(())
}
