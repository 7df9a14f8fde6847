//! Reaches the exits of threads that have never used clkernel, and so have no `LastChance`.
//!
//! Without this, about half of such exits crash if they come during PoCL's first compilation in the
//! process, whose globals are newer than any registration that can be made beforehand.

use std::ffi::{c_int, c_void};

/// The main thread gets its `LastChance` before `main` starts.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = super::enlist_thread;

#[cfg(target_arch = "x86_64")]
macro_rules! jump {
    () => {
        "jmp {}"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! jump {
    () => {
        "b {}"
    };
}

// `std::process::exit` comes through here. The symbol is hidden, so no other shared object sees it,
// and weak, so any other definition wins.
std::arch::global_asm!(
    ".weak exit",
    ".hidden exit",
    ".type exit, %function",
    ".balign 4",
    "exit:",
    jump!(),
    sym exit,
);

extern "C" fn exit(status: c_int) -> ! {
    super::register();
    // SAFETY: the next definition of `exit` is glibc's, which has this type.
    let exit = unsafe {
        std::mem::transmute::<*mut c_void, extern "C" fn(c_int) -> !>(libc::dlsym(
            libc::RTLD_NEXT,
            c"exit".as_ptr(),
        ))
    };
    exit(status)
}
