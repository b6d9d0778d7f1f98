#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tabfit_fuzz::read_and_learn(bytes, tabfit::Format::Libsvm);
});
