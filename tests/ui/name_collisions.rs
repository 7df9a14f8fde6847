clkernel::cl_kernel! {
    #![program(run)]

    struct Item { int a; };
    typedef struct { int b; } Item;
    typedef struct { int self, self_; } Fields;
    typedef union { int x, set_x; } Either;

    kernel void run(struct Item a, Item b) {}
    kernel void other(Fields fields, Either either, int crate, int crate_) {}
}

fn main() {}
