//! Declarations, declarators, attributes and constant expressions.

#![no_main]

const WORDS: &str = "kernel~void~k( kernel~void~l(global~S~*s){} ){} kernel void typedef struct \
    union enum struct~S~{ typedef~struct~{ }~S; int~a; char int unsigned long float3 double half bool \
    size_t T image2d_t sampler_t atomic_int pipe queue_t global local constant const write_only \
    static a b c S a b S ( ) ( ) [ ] { } , , ; ; * * ^ = : ... __attribute__(( )) packed aligned \
    aligned( reqd_work_group_size( ext_vector_type( vector_size( _Alignas( __typeof__( sizeof \
    _Alignof vec_step __builtin_offsetof( 0 1 3 16 0x7fffffffffffffff 1e30f 'a' \"s\" - + / % << & \
    && ? . -> \n#pragma~pack(2)\n \n#if~1\n \n#endif\n ///<\n /**~d~*/";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    clkernel_fuzz::exercise(&clkernel_fuzz::sentence(bytes, WORDS), "-cl-std=CL2.0");
});
