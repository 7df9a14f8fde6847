//! The cases can fail. This has the checks whose absence shows at once on any driver.

use clkernel::{Device, DeviceKind};
use clkernel_evidence::{Check, Job, Settings};
use clkernel_testkit::{ignore, role};

use crate::{child, report_of};

const CHECKS: [Check; 5] = [
    Check::Bounds,
    Check::ReadOnly,
    Check::Alignment,
    Check::CertainRaces,
    Check::Shadows,
];

#[test]
fn a_case_fails_when_its_check_is_switched_off() {
    if let Some(index) = role() {
        let check = CHECKS[index.parse::<usize>().unwrap()];
        let settings = Settings {
            without: Some(check),
            ..Settings::default()
        };
        let report = report_of(Job::cases(check.witnesses()), settings);
        return println!("failures: {}", report.failures.len());
    }
    let device = Device::preferred().unwrap();
    if device.kind() != DeviceKind::Cpu {
        return ignore("a stray write may harm more than the process");
    }
    for (index, check) in CHECKS.iter().enumerate() {
        let output = child().role(&index.to_string()).spawn().wait();
        // The harness exits with 101 on a panic, which shows nothing. Anything else is a crash.
        assert_ne!(output.status.code(), Some(101), "{output:?}");
        assert_ne!(output.values("failures"), ["0"], "without {check:?}");
    }
}
