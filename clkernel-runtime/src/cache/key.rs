//! Everything that a binary depends on.

use std::env::{self, consts};

use twox_hash::XxHash3_128;

use super::format::{SIGNATURE, join};
use crate::DeviceKind;
use crate::device::Info;

/// Variables with which drivers add options or choose a target behind the application's back.
const DRIVER_VARIABLES: [&str; 10] = [
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "CL_CONFIG_CPU_TARGET_ARCH",
    "CL_CONFIG_CPU_VECTORIZER_MODE",
    "CL_CONFIG_USE_VECTORIZER",
    "OCLGRIND_BUILD_OPTIONS",
    "POCL_EXTRA_BUILD_FLAGS",
    "POCL_KERNELLIB_NAME",
    "POCL_LLVM_CPU_NAME",
    "POCL_WORK_GROUP_METHOD",
];

/// A build's inputs in full. An entry holds them and is compared against them, so the digest only
/// names the file: a collision is a miss, never another program's binary.
pub(crate) struct Key(Vec<u8>);

impl Key {
    pub(crate) fn new(device: &Info, source: &str, spirv: Option<&[u8]>, flags: &str) -> Self {
        let cpu = if device.kind == DeviceKind::Cpu {
            host_cpu()
        } else {
            String::new()
        };
        let variables = format!("{:?}", DRIVER_VARIABLES.map(env::var_os));
        let texts = [
            consts::ARCH,
            consts::OS,
            &cpu,
            &device.platform,
            &device.platform_version,
            &device.name,
            &device.version,
            &device.driver_version,
            &device.extensions,
            &variables,
            flags,
            source,
        ];
        let texts = texts.map(str::as_bytes);
        Self::of(&[&[SIGNATURE, spirv.unwrap_or_default()], &texts[..]].concat())
    }

    /// The key of something that is made from the same inputs, and is not their binary.
    pub(crate) fn narrowed(mut self, what: &str) -> Self {
        self.0.extend(join(&[what.as_bytes()]));
        self
    }

    pub(super) fn of(fields: &[&[u8]]) -> Self {
        Self(join(fields))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(super) fn digest(&self) -> u128 {
        XxHash3_128::oneshot(&self.0)
    }
}

/// The model and its instruction sets. Machines that share a home folder, and virtual machines
/// that mask features, may give a device the same name and still not run each other's code.
#[cfg(target_arch = "x86_64")]
fn host_cpu() -> String {
    use std::arch::x86_64::__cpuid_count;

    #[allow(unused_unsafe, reason = "the intrinsic is safe only in newer Rust")]
    // SAFETY: every x86-64 processor has `cpuid`.
    let leaf = |leaf, index| unsafe { __cpuid_count(leaf, index) };
    let (vendor, model, extended) = (leaf(0, 0), leaf(1, 0), leaf(0x8000_0001, 0));
    let newer = (vendor.eax >= 7).then(|| [leaf(7, 0), leaf(7, 1)]);
    // `model.ebx` is left out: it numbers the core that happens to be asking.
    let words = [
        vendor.ebx,
        model.eax,
        model.ecx,
        model.edx,
        extended.ecx,
        extended.edx,
    ];
    format!("{words:?}{newer:?}")
}

#[cfg(not(target_arch = "x86_64"))]
fn host_cpu() -> String {
    const STABLE: [&str; 9] = [
        "CPU implementer",
        "CPU part",
        "CPU variant",
        "Features",
        "cpu",
        "features",
        "flags",
        "isa",
        "model name",
    ];
    let report = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let stable = |line: &&str| {
        line.split_once(':')
            .is_some_and(|(name, _)| STABLE.contains(&name.trim()))
    };
    let mut lines: Vec<_> = report.lines().filter(stable).collect();
    lines.sort_unstable();
    lines.dedup();
    format!("{lines:?}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cpu_is_the_same_from_every_thread() {
        let threads: Vec<_> = (0..16).map(|_| std::thread::spawn(host_cpu)).collect();
        for thread in threads {
            assert_eq!(thread.join().unwrap(), host_cpu());
        }
    }
}
