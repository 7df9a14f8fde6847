clkernel::cl_kernel! {
    #![options = "-cl-std=CL2.0"]

    typedef struct { int table[1 << 20]; } Table;

    kernel void called(read_only pipe int from, int n) {}
    kernel void never_called(queue_t queue) {}
    kernel void by_value(Table table) {}
    kernel void sound(int n) {}
}

fn main() {
    let _ = sound(1);
    let _ = called((), 1);
    let _ = by_value(Table::boxed());
}
