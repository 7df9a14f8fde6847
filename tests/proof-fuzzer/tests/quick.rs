//! The quick form of the proof's fuzzer.

use clkernel_proof_fuzzer::{Tally, try_seed};

#[test]
fn no_overrun_and_no_race_is_proved_away() {
    let mut tally = Tally::default();
    for seed in 0..500 {
        try_seed(seed, &mut tally).unwrap_or_else(|failure| panic!("{failure}"));
    }
    // A proof that claimed nothing would pass too, as would kernels that reach nothing.
    assert!(tally.proved > 2000 && tally.overruns > 5000, "{tally}");
    assert!(tally.race_free > 100, "{tally}");
}
