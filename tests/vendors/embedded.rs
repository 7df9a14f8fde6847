//! Devices of the embedded profile, and others with little room.

use clkernel::{ErrorKind, Local, NdRange, Result, cl_kernel};
use clkernel_testkit::{Persona, under_layer};
use opencl_sys::{CL_DEVICE_EXTENSIONS, CL_DEVICE_LOCAL_MEM_SIZE};

use crate::{assert_says, posing_as, queue};

cl_kernel! {
    #![unsafe(contract(pick: global[0] == 1, out.len() >= 1))]

    typedef struct { int cells[62]; } Table;
    typedef struct { int cells[63]; } LargerTable;

    kernel void pick(Table table, global int *out) { *out = table.cells[*out & 31] + 1; }
    kernel void follow(Table table, global int *out) { *out = table.cells[*out]; }
    kernel void larger(LargerTable table, global int *out) { *out = table.cells[0]; }

    kernel void voting(global int *flags, local int *tile) {
        tile[get_local_id(0)] = 7;
        if (flags[get_local_id(0)]) barrier(CLK_LOCAL_MEM_FENCE);
        flags[get_local_id(0)] = tile[get_local_id(0)];
    }
}

#[test]
fn without_long_only_kernels_as_they_are_written_run() -> Result<()> {
    let Some(layer) = posing_as(Persona::Embedded) else {
        return Ok(());
    };
    layer.claim("clGetDeviceInfo", CL_DEVICE_EXTENSIONS, *b"\0");
    let queue = queue();
    let mut out = queue.zeros(1)?;
    pick(Table::default(), &mut out).launch(&queue, 1)?;
    assert_eq!(queue.download(&out)?, [1]);

    let error = pick(Table::default(), &mut out).run(&queue, 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_says(&error, &["`long`", "`unsafe launch`"]);
    Ok(())
}

#[test]
fn arguments_are_held_to_the_devices_limit() -> Result<()> {
    let Some(_) = posing_as(Persona::Embedded) else {
        return Ok(());
    };
    let queue = queue();
    let mut out = queue.zeros(1)?;
    pick(Table::default(), &mut out).launch(&queue, 1)?;
    let error = larger(LargerTable::default(), &mut out).run(&queue, 1);
    assert_says(&error.unwrap_err(), &["take 260 bytes, but", "allows 256"]);
    let error = follow(Table::default(), &mut out).run(&queue, 1);
    assert_says(
        &error.unwrap_err(),
        &["256 bytes and those that `run` adds"],
    );
    Ok(())
}

#[test]
fn no_argument_is_blamed_for_the_local_memory_of_votes() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    layer.claim(
        "clGetDeviceInfo",
        CL_DEVICE_LOCAL_MEM_SIZE,
        4096u64.to_ne_bytes(),
    );
    let queue = queue();
    let mut flags = queue.zeros(2)?;
    let mut run = |len| voting(&mut flags, Local::new(len)).run(&queue, NdRange::new(2).local(2));

    assert_says(&run(1025).unwrap_err(), &["argument `tile`"]);
    let error = run(1024).unwrap_err();
    assert!(!error.to_string().contains("argument"), "{error}");
    assert_says(&error, &["`run` itself needs 8 bytes", "4096 of the 4096"]);
    run(1022)?;
    assert_eq!(queue.download(&flags)?, [7, 7]);
    Ok(())
}
