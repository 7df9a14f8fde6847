//! Devices on other machines, through PoCL-Remote.

use std::time::Duration;

use clkernel::{Device, ErrorKind, Queue, Result};

use crate::{assert_usable, refused, stir};

#[test]
#[ignore = "needs the two servers of scripts/test-remote"]
fn a_dead_server_gives_errors() -> Result<()> {
    let devices = Device::all()?;
    let doomed = Queue::new(&devices[1])?;
    let (from, mut to) = (doomed.upload(&[1])?, doomed.zeros(1)?);
    assert_usable(&doomed);
    stir(u32::MAX, &from, &mut to).launch(&doomed, 1)?;
    doomed.flush()?;

    let server = std::env::var("SECOND_SERVER").unwrap().parse().unwrap();
    // SAFETY: the script started this process for the test to kill.
    assert_eq!(unsafe { libc::kill(server, libc::SIGKILL) }, 0);
    // A call that began to wait before PoCL saw the connection close would wait for ever.
    let seen_as_alive = opencl3::device::Device::new(devices[1].as_raw());
    while seen_as_alive.available().unwrap_or(false) {
        std::thread::sleep(Duration::from_millis(10));
    }

    let gone = ["CL_DEVICE_NOT_AVAILABLE"];
    refused(doomed.download(&to), ErrorKind::Driver, &gone);
    refused(
        stir(0, &from, &mut to).launch(&doomed, 1),
        ErrorKind::Driver,
        &gone,
    );
    refused(doomed.finish(), ErrorKind::Driver, &gone);
    Ok(())
}
