clkernel::cl_kernel! {
    #![contract(first: n > 0)]
    #![unsafe(contract(secnd: n > 0))]
    #![unsafe(contract(first: n > 1))]
    #![unsafe(contract(third:
        global[0] <= xs.len(),
        global[3] == 1,
        global <= 4,
        x[0] > 0,
        count,
        cuont > 0,
        count as usize <= x.len(),
        x.is_empty(),
        f(count),
        size.widht > 0,
        size > 0,
        a > 0,
        count <,
        TEXT > 0,
        count < NAME,
    ))]

    #define TEXT "text"
    typedef struct { uint width; } Size;
    kernel void first(int n) {}
    kernel void second(int n) {}
    kernel void third(global int *x, int count, Size size, float a) {}
}

const NAME: &str = "text";

fn launches(queue: &clkernel::Queue) -> clkernel::Result<()> {
    first(1).launch(queue, 1)?;
    second(1).launch(queue, 1)
}

fn main() {}
