#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| inquest::fuzzing::cut(bytes));
