//! clkernel inside a shared library that a C program loads.

use std::path::Path;
use std::process::Command;

use crate::{Scratch, passes};

const PLUGIN: &str = r#"
    clkernel::cl_kernel! {
        #![unsafe(contract(halve: global[0] <= x.len()))]
        kernel void halve(global int *x) { x[get_global_id(0)] /= 2; }
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn half_of(number: i32) -> i32 {
        let queue = clkernel::Queue::new(&clkernel::Device::preferred().unwrap()).unwrap();
        let mut x = queue.upload(&[number]).unwrap();
        halve(&mut x).launch(&queue, 1).unwrap();
        queue.download(&x).unwrap()[0]
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn leave() {
        std::process::exit(0)
    }
"#;

const UNLOADS: &str = r#"
    #include <dlfcn.h>
    #include <pthread.h>
    #include <stdio.h>

    static void *borrow(void *path) {
        void *plugin = dlopen(path, RTLD_NOW);
        int (*half_of)(int) = dlsym(plugin, "half_of");
        printf("half: %d\n", half_of(84));
        return plugin;
    }

    int main(int count, char **arguments) {
        pthread_t worker;
        void *plugin;
        pthread_create(&worker, NULL, borrow, arguments[1]);
        pthread_join(worker, &plugin);
        dlclose(plugin);
        return dlclose(borrow(arguments[1]));
    }
"#;

#[test]
fn a_plugin_can_be_unloaded_and_can_exit_from_behind_another_library() {
    let scratch = Scratch::new("plugin", 2024);
    scratch.write("src/lib.rs", PLUGIN);
    passes(&mut scratch.cargo("rustc --lib --crate-type cdylib"));
    let plugin = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch/debug/libplugin.so");
    let compile = |name: &str, source: &str, flag: &str, library: &Path| {
        let (file, output) = (format!("{name}.c"), scratch.path().join(name));
        scratch.write(&file, source);
        let mut compiler = scratch.command("cc");
        passes(
            compiler
                .args([&file, flag, "-fPIC", "-o", name])
                .arg(library),
        );
        output
    };

    let host = compile("unloads", UNLOADS, "-pthread", "-ldl".as_ref());
    let printed = passes(Command::new(host).arg(&plugin));
    assert_eq!(printed.matches("half: 42").count(), 2, "{printed}");

    let between = "void leave(void); void relay(void) { leave(); }";
    let between = compile("between", between, "-shared", &plugin);
    let host = "void relay(void); int main(void) { relay(); return 1; }";
    passes(&mut Command::new(compile(
        "exits", host, "-pthread", &between,
    )));
}
