//! The quick form of the proof's fuzzer.

use clkernel_proof_fuzzer::{Tally, try_seed};

#[test]
fn no_access_outside_its_buffer_is_proved() {
    let mut tally = Tally::default();
    for seed in 0..500 {
        try_seed(seed, &mut tally).unwrap_or_else(|failure| panic!("{failure}"));
    }
    // A proof that claimed nothing would pass too, as would kernels that reach nothing.
    assert!(tally.proved > 2000 && tally.overruns > 5000, "{tally}");
}
