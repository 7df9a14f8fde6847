mod holder {
    clkernel::cl_kernel! {
        #![generic(T: Real = float | double)]
        typedef struct { T re, im; } Complex;
        kernel void square(global Complex *z) {}
    }
}

mod sized {
    clkernel::cl_kernel! {
        #![generic(T: Real = float | double)]
        #![export(BYTES)]
        #define BYTES sizeof(T)
        kernel void clear(global char (*bytes)[BYTES]) {}
    }
}

mod attributes {
    clkernel::cl_kernel! {
        #![generic(T: Real = f32 | doubel | float4 | int | int)]
        #![spirv = "scale.spv"]
        kernel void scale(T a) {}
    }
}

clkernel::cl_kernel! {
    #![generic(T: Real = float | double)]
    kernel void scale(T a) {}
}

fn main() {
    let _ = scale(1u8);
}
