//! Any bytes: the first line as options, and the rest as the text.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (options, text) = text.split_once('\n').unwrap_or(("", &text));
    // An include could name any file of this machine.
    if !text.contains("include") {
        clkernel_fuzz::exercise(text, options);
    }
});
