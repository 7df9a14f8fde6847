clkernel::cl_kernel! {
    typedef struct { flot mass; } Particle;

    kernel void broken(flaot a, global const unit *x) {}
    kernel void moves(global Particle *all) {}
    kernel void sound(float a) {}
}

fn calls(queue: &clkernel::Queue, all: &mut clkernel::Buffer<Particle>) -> clkernel::Result<()> {
    unsafe { broken(1.0, "anything", 3).launch(queue, 1)? };
    unsafe { moves(all).launch(queue, 1)? };
    let _ = Particle::new(1.0).mass;
    // The sound kernel is still checked.
    unsafe { sound(true).launch(queue, 1) }
}

fn main() {}
