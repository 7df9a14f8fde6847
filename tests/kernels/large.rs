//! Types too large for the stack.

use clkernel::{bytemuck, cl_kernel};

use crate::queue;

cl_kernel! {
    #![export(Either, Tight)]

    typedef struct { uint first; uint table[2 * 1024 * 1024]; uint last; } Table;
    typedef union { Table table; uint word; } Either;
    typedef struct __attribute__((packed)) { char tag; Table table; } Tight;

    kernel void ends(global Table *table) { table->last = table->first + table->table[2 * 1024 * 1024 - 1]; }
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_struct_of_8_mb_goes_to_the_device_and_back() {
    on_a_small_stack(|| {
        let queue = queue();
        let mut table = Table::boxed();
        table.first = 2;
        *table.table.last_mut().unwrap() = 3;
        let mut buffer = queue.upload(std::slice::from_ref(&*table)).unwrap();
        // SAFETY: one work-item uses one element.
        unsafe { ends(&mut buffer).launch(&queue, 1).unwrap() };
        table.last = 5;
        assert!(queue.download(&buffer).unwrap()[0] == *table);
        assert!(queue.download(&queue.zeros::<Table>(1).unwrap()).unwrap()[0] == *Table::boxed());
    });
}

#[test]
fn large_members_are_read_and_written_on_the_heap() {
    on_a_small_stack(|| {
        let mut table = Table::boxed();
        (table.first, table.last) = (7, 9);
        let either = Either::from_table(&table);
        assert_eq!((either.word(), either.table().last), (7, 9));

        let mut tight = Tight::boxed();
        bytemuck::bytes_of_mut(&mut *tight)[1] = 1;
        assert!(*tight != *Tight::boxed());
        assert!(format!("{tight:?}").starts_with("Tight { tag: 0, table: Table { first: 1,"));
    });
}
