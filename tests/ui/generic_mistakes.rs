mod holder {
    clkernel::cl_kernel! {
        #![generic(T: Real = float | double)]
        typedef union { T value; uint bits; } Pun;
        typedef struct __attribute__((packed)) { char tag; T value; } Tight;
        typedef struct { Pun pun; } Holder;
        kernel void square(global Holder *z, global Tight *tight) {}
    }
    pub fn takes(_: Holder<f32>) {}
}

mod sized {
    clkernel::cl_kernel! {
        #![generic(T: Real = float | double)]
        #![export(BYTES)]
        #define BYTES sizeof(T)
        kernel void clear(global char (*bytes)[BYTES]) {}
    }
}

mod clashes {
    clkernel::cl_kernel! {
        #![generic(I: Number = int | float, O: Number = int)]
        kernel void cast(I from, global O *to) {}
    }
}

mod attributes {
    clkernel::cl_kernel! {
        #![generic(T: Real = f32 | doubel | bool | int | int)]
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
