//! The cl_kernel! macro of clkernel.
