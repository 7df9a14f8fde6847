//! Directives, macro calls and includes of the files in `include/`.

#![no_main]

const WORDS: &str = "\n \n \n#define \n#define~a \n#define~b(c) \n#define~c(a,b,...) \n#undef \n#if \
    \n#ifdef \n#ifndef \n#elif \n#else\n \n#endif\n \n#include \n#include_next \n#line \n#pragma \
    \"once.h\" \"guarded.h\" \"open.h\" <open.h> once pack push pop push_macro pop_macro \"a\" \
    a b c G a b c ( ( ) ) , , # ## %:%: ... __VA_ARGS__ __VA_OPT__ _Pragma \"pack(1)\" defined \
    __has_include __has_attribute __LINE__ __FILE__ __COUNTER__ 0 1 0xffffffffffffffff 'a' - / << \
    && ? : ! < > \\\n /**~é\n*/ kernel~void { } ;";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    clkernel_fuzz::exercise(&clkernel_fuzz::sentence(bytes, WORDS), "-I.");
});
