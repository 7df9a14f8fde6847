//! Tunes one kernel for each device, by its vendor and warp size.
//!
//! The kernel sums the rows of a matrix. On a GPU, the lanes of a warp share a row, so that their
//! reads fall side by side. Elsewhere one work-item takes a whole row, which suits a CPU's caches.
//! The vendor decides how many reads each turn of the loop starts.

#![forbid(unsafe_code)]

use clkernel::{BuildOptions, Device, NdRange, Queue, Vendor, cl_kernel};

cl_kernel! {
    #![program(ROW_SUMS)]
    // The crate is checked with these values, and a define at run time replaces them.
    #![options = "-DLANES=1 -DBATCH=1"]

    /// Sums each row of `matrix`, with one work-group for each row.
    __attribute__((reqd_work_group_size(LANES, 1, 1)))
    kernel void row_sums(global const uint *matrix, uint width, global uint *sums) {
        local uint partial[LANES];
        size_t row = get_group_id(0), lane = get_local_id(0);

        uint sum = 0;
        for (size_t start = lane; start < width; start += LANES * BATCH)
            for (size_t step = 0; step < BATCH; step++) {
                size_t column = start + step * LANES;
                sum += column < width ? matrix[row * width + column] : 0;
            }
        partial[lane] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);

        if (lane == 0) {
            for (size_t other = 1; other < LANES; other++)
                sum += partial[other];
            sums[row] = sum;
        }
    }
}

const ROWS: usize = 64;
const WIDTH: usize = 1000;

fn main() -> clkernel::Result<()> {
    let matrix: Vec<u32> = (0..ROWS * WIDTH).map(|i| (i % 251) as u32).collect();
    let expected: Vec<u32> = matrix.chunks(WIDTH).map(|row| row.iter().sum()).collect();

    for device in Device::all()? {
        let lanes = device.warp_size().unwrap_or(1);
        let options = BuildOptions::new().define("LANES", lanes);
        let options = match device.vendor() {
            Vendor::Nvidia => options.define("BATCH", 8).flag("-cl-nv-maxrregcount=32"),
            Vendor::Amd | Vendor::Intel => options.define("BATCH", 4),
            _ => options,
        };
        // The launch would build the program too. Doing it here gives the report.
        let report = ROW_SUMS.build_with(&device, &options)?;

        let queue = Queue::new(&device)?;
        let rows = queue.upload(&matrix)?;
        let mut sums = queue.zeros::<u32>(ROWS)?;
        let range = NdRange::new(ROWS * lanes).local(lanes);
        row_sums(&rows, WIDTH as u32, &mut sums)
            .options(&options)
            .run(&queue, range)?;
        assert_eq!(queue.download(&sums)?, expected);

        println!(
            "{device} ({:?}): {ROWS} sums are right, with LANES={lanes}; built from {} in {:.1?}",
            device.vendor(),
            report.origin(),
            report.elapsed(),
        );
    }
    Ok(())
}
