//! The OpenCL C front end of clkernel.
