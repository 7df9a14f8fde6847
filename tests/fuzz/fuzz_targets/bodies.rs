//! Statements and expressions, among variables and helpers of many types.

#![no_main]

const BEFORE: &str =
    "typedef struct { int a; float4 v; uchar b[3]; union { short s; half2 h; }; } S;
    constant int table[] = { 1, 2, 3 };
    constant sampler_t near = CLK_ADDRESS_NONE;
    int f(int n) { return n + 1; }
    void set(private int *to, global const S *from) { *to = from->a; }
    kernel void k(global int *g, global S *s, local float *l, int n, read_only image2d_t in,
                  write_only image2d_t out) {
        size_t i = get_global_id(0);
        int a[4], j = 0, *p = a;
        float x = 1;
        float4 v = 2;
        S t = *s;";

const WORDS: &str = "g s l n i a j p x v t table near in out g[i] l[j] a[n] *p s-> t. v. s[i].v \
    b h xy s3 hi wzyx 0 1 3 -1 0x7fffffff 1ul 2.5f 1e400 'a' \"%d\" NULL true ( ) ( ) [ ] { } { } ; ; ; \
    , , = = += <<= %= + - * / % << >> & | ^ ! && || < == ? : ++ -- . -> ... j= x= v= g[i]= p= \
    if( if(j<n) else for(;;) for(j=0;j<n;j++) while( do switch(n){ case default: break; continue; \
    return goto~end; end: ({ }) sizeof vec_step( __typeof__( int uint char long float half bool void \
    float4 int2 S struct union enum typedef const volatile static global local private constant \
    (int) (float4) (int2) (S) (global~char*) (private~void*) ={ .a= [2]= __attribute__(( )) aligned \
    overloadable __asm__(\"\") f( set(&j,s) k( min( dot(v, convert_int4_sat( as_uint( vload4( \
    vstore_half( atomic_add(g, read_imagef(in,near, write_imagef(out, barrier(1); sincos(x, \
    async_work_group_copy(l, work_group_reduce_add( printf( get_local_id( amd_bfe( \n#pragma~unroll\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((version, bytes)) = bytes.split_first() else {
        return;
    };
    let options = ["-cl-std=CL1.2", "-cl-std=CL2.0"][usize::from(version % 2)];
    let body = clkernel_fuzz::sentence(bytes, WORDS);
    clkernel_fuzz::exercise(&format!("{BEFORE}\n{body}\n;}}"), options);
});
