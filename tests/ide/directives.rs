//! The file that the test opens and edits. It is also compiled, so rustc accepts it.

use clkernel::{Buffer, Queue, cl_kernel};

cl_kernel! {
    #![export(TILE)]

    #pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
    #include "tests/kernels/include/particle.h"
    #define TILE 4
    #define EMPTY
    #define ENTRY kernel void
    #define INPUT(type, name) global const type *name
    #define NEGATIVE (TILE) - 5
    #define REAL float
    EMPTY typedef struct { REAL cells[TILE]; } Row;

    #if defined TILE && NEGATIVE < 0
    /// Adds `a * x` to `y`.
    ENTRY saxpy(REAL a, INPUT(REAL, x), global float *y, uint count) {
        #pragma unroll 2
        for (uint i = 0; i < count; i++) y[i] += a * x[i] + 1.f - .5f;
    }
    #else
    #error the view at compile time is wrong
    #endif

    #define LAST unsigned
    LAST int helper(void) { return 1; }
    /**
     * Takes a row.
     * And bodies.
     */
    kernel void rows(Row row, global Body *bodies) {}
}

macro_rules! forward {
    ($($source:tt)*) => { cl_kernel! { $($source)* } };
}

forward! {
    #define WORD short
    kernel void wrapped(WORD n) {}
}

cl_kernel! { r"
    #define NAME(a, b) a ## b
    kernel void NAME(quo, ted)(ushort n) {}
" }

pub fn calls(
    queue: &Queue,
    x: &Buffer<f32>,
    y: &mut Buffer<f32>,
    bodies: &mut Buffer<Body>,
) -> clkernel::Result<()> {
    let _ = (
        wrapped(1i16),
        quoted(1u16),
        rows(Row::new([0.0; TILE as usize]), bodies),
    );
    // SAFETY: one work-item uses no element.
    unsafe { saxpy(2.0f32, x, y, 0u32).launch(queue, 1) }
}
