//! Mistakes that must fail to compile, and the messages that they give.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the difference.

#[test]
fn mistakes_are_explained_at_their_tokens() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
