// Each line is a program that a device may take, after context.cl. The comment names what is opaque.
KERNEL { asm volatile("mov.u32 %0, %%laneid;" : "=r"(n)); } // inline assembly
KERNEL { __asm__("nop"); } // inline assembly
KERNEL { g[0] = amd_bfe(n, 0, 1).x + 1; } // the builtin `amd_bfe`
KERNEL { n = __builtin_shufflevector(w, w, 0, 1).x; } // the builtin `__builtin_shufflevector`
KERNEL { n = __builtin_bit_cast(int, x); } // the builtin `__builtin_bit_cast`
KERNEL { intel_sub_group_avc_mce_payload_t p; p.a = twice(p); } // the type `intel_sub_group_avc_mce_payload_t`
KERNEL { n = CLK_AVC_ME_MAJOR_16x16_INTEL; } // the name `CLK_AVC_ME_MAJOR_16x16_INTEL`
KERNEL { unsigned __int128 a = 1; n = a; } // `__int128`
KERNEL { long long a = n; n = a >> 1; } // the reserved type `long long`
KERNEL { ulong a = (n * 0x9E3779B97F4A7C15ULL + 1) >> 8; } // width of `long long`
typedef __fp16 Small; KERNEL { Small a[2]; x = a[0]; } // the type `__fp16`
KERNEL { int (^next)(int) = ^(int a) { return a + 1; }; n = next(1); } // -cl-std=CL2.0 // a block
KERNEL { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ g[0] = 1; }); } // -cl-std=CL2.0 // a block
int linked(int); KERNEL { n = linked(1); } // `linked`, which is never defined
extern constant int LINKED; KERNEL { n = LINKED; } // `LINKED`, which is never defined
KERNEL { n = twice(n) ?: 1; } // without its middle
KERNEL { Bits bits = (Bits)n; } // a cast to a union
KERNEL { int a __attribute__((cleanup(clear))) = 1; } // the attribute `cleanup`
