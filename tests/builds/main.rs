//! Builds, logs and the cache, on a real driver.
//!
//! Each test runs itself again in child processes, which have a cache folder of their own.

mod cache;
mod checked;
mod defines;
mod export;
mod faults;
mod files;
mod first_start;
mod folder;
mod logs;
mod modules;
mod options;
mod probe;
mod processes;
mod program;
mod spirv;
mod variables;
