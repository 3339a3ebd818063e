//! Feeds any bytes to the snapshot readers, with the checksum made right so that they reach the parser.
#![no_main]

#[path = "../../tests/store/snapshots/sample.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod sample;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    sample::read_in_every_way(&sample::reseal(bytes.to_vec()));
    _ = str::from_utf8(bytes).map(str::parse::<cogline_ecs::snapshot::State>);
});
