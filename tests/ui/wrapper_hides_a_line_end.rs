macro_rules! unclear {
    ($first:ident, $second:ident) => {
        clkernel::cl_kernel! {
            #define TYPE $first
            $second void clear(global TYPE *out) {}
        }
    };
}

unclear!(int, kernel);

fn main() {}
