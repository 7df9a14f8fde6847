//! A matrix product in tiles of local memory, for sizes that the tile does not divide.

#![forbid(unsafe_code)]

use clkernel::{Device, NdRange, Queue, cl_kernel};

cl_kernel! {
    #![options = "-DTILE=16"]

    /// `c = a * b`, with all three in row-major order.
    __attribute__((reqd_work_group_size(TILE, TILE, 1)))
    kernel void multiply(uint rows, uint inner, uint columns,
                         global const float *a, global const float *b, global float *c) {
        local float a_tile[TILE][TILE], b_tile[TILE][TILE];
        size_t column = get_global_id(0), row = get_global_id(1);
        size_t x = get_local_id(0), y = get_local_id(1);
        float sum = 0;
        for (size_t start = 0; start < inner; start += TILE) {
            a_tile[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
            b_tile[y][x] = start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (row < rows && column < columns) c[row * columns + column] = sum;
    }
}

fn main() -> clkernel::Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    let (rows, inner, columns) = (150, 70, 90);
    // Small whole numbers keep every sum exact.
    let a: Vec<f32> = (0..rows * inner).map(|n| (n % 7) as f32).collect();
    let b: Vec<f32> = (0..inner * columns).map(|n| (n % 5) as f32 - 2.0).collect();

    let (on_a, on_b) = (queue.upload(&a)?, queue.upload(&b)?);
    let mut c = queue.zeros(rows * columns)?;
    let time = multiply(
        rows as u32,
        inner as u32,
        columns as u32,
        &on_a,
        &on_b,
        &mut c,
    )
    .run_timed(&queue, NdRange::new([columns, rows]).round_up())?;

    for (n, found) in queue.download(&c)?.into_iter().enumerate() {
        let (row, column) = (n / columns, n % columns);
        let terms = (0..inner).map(|k| a[row * inner + k] * b[k * columns + column]);
        assert_eq!(found, terms.sum::<f32>(), "row {row}, column {column}");
    }
    println!(
        "matmul: {rows} × {columns} is right on {}, in {time:.1?}",
        queue.device()
    );
    Ok(())
}
