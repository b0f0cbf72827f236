//! The pure engine, driven with hand-made facts.

mod evidence;
mod pipeline;
mod properties;
mod workflows;
mod world;

#[test]
fn calls_out_of_order_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
