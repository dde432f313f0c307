#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    inquest::fuzzing::files(&String::from_utf8_lossy(bytes));
});
