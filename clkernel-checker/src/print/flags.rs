//! The compiler options that printed text may be built with.

/// Whether a compiler option may be given with printed text. The others could undo a safeguard,
/// turn a warning about the printed text into an error, or ask for an older language than it has.
pub fn allows_flag(flag: &str) -> bool {
    const WHOLE: [&str; 26] = [
        "-cl-denorms-are-zero",
        "-cl-fast-relaxed-math",
        "-cl-finite-math-only",
        "-cl-fp32-correctly-rounded-divide-sqrt",
        "-cl-intel-256-GRF-per-thread",
        "-cl-intel-greater-than-4GB-buffer-required",
        "-cl-kernel-arg-info",
        "-cl-mad-enable",
        "-cl-no-signed-zeros",
        "-cl-no-subgroup-ifp",
        "-cl-nv-verbose",
        "-cl-opt-disable",
        "-cl-std=CL1.2",
        "-cl-std=CL2.0",
        "-cl-std=CL3.0",
        "-cl-uniform-work-group-size",
        "-cl-unsafe-math-optimizations",
        "-ffp-contract=fast",
        "-ffp-contract=off",
        "-ffp-contract=on",
        "-O0",
        "-O1",
        "-O2",
        "-O3",
        "-g",
        "-w",
    ];
    const STARTS: [&str; 2] = ["-cl-nv-maxrregcount=", "-cl-nv-opt-level="];

    WHOLE.contains(&flag) || STARTS.iter().any(|start| flag.starts_with(start))
}
