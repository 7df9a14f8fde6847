//! What to install where OpenCL is missing.

/// A sentence for a machine that has no loader, or no device.
pub(crate) const INSTALL_HINT: &str = if cfg!(windows) {
    "Install your GPU vendor's driver, which includes OpenCL, or Intel's CPU Runtime for OpenCL"
} else if cfg!(target_os = "macos") {
    "OpenCL is part of macOS, but a virtual machine may have no device. Install PoCL for the CPU \
     (`brew install pocl`), and name its loader's libOpenCL.dylib in OPENCL_DYLIB_PATH"
} else if cfg!(target_os = "android") {
    "OpenCL comes from the phone's maker. From Android 12 on, the app's manifest must have \
     `<uses-native-library android:name=\"libOpenCL.so\" android:required=\"false\"/>`"
} else if cfg!(target_os = "linux") {
    "Install an OpenCL loader and your GPU vendor's driver, or PoCL for the CPU \
     (Debian and Ubuntu: `apt install ocl-icd-libopencl1 pocl-opencl-icd`; \
     Fedora: `dnf install ocl-icd pocl`; Arch: `pacman -S ocl-icd pocl`)"
} else {
    "Install an OpenCL loader, such as ocl-icd, and your GPU vendor's driver, or PoCL for the CPU"
};
