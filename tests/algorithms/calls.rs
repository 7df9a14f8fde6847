//! Calling an exported function from Rust.

use clkernel::vector::Float3;
use clkernel::{ErrorKind, cl_kernel};
use clkernel_testkit::capture;

use crate::queue;

cl_kernel! {
    #![export(answer, mixed, scaled, is_between, prime, square, endless)]

    int answer(void) { return 42; }

    typedef struct { uchar kind; long weight; short marks[3]; } Item;
    Item mixed(char step, Item item, bool negates, ushort mark) {
        item.kind += step;
        item.weight = negates ? -item.weight : item.weight;
        item.marks[2] = mark;
        return item;
    }

    float3 scaled(float factor, float3 point) { return factor * point; }

    bool is_between(int low, int x, int high) { return (x - low) * (high - x); }

    constant int SQUARES[] = {0, 1, 4, 9};
    int square(int n) { return SQUARES[n]; }

    constant int PRIMES[] = {2, 3, 5, 7};
    int prime(int rank) { return PRIMES[rank]; }

    int endless(int n) { return n < 1 ? 0 : endless(n - 1); }
}

#[test]
fn values_of_every_kind_go_in_and_come_out() {
    let queue = queue();
    assert_eq!(answer.call(&queue).unwrap(), 42);

    let item = Item::new(7, 1 << 40, [1, 2, 3]);
    for (negates, weight) in [(false, 1 << 40), (true, -1 << 40)] {
        let found = mixed.call(&queue, -2, item, negates, 9).unwrap();
        assert_eq!(found, Item::new(5, weight, [1, 2, 9]));
    }

    let point = scaled.call(&queue, 2.0, Float3::from([1.0, 2.0, 3.0]));
    assert_eq!(point.unwrap(), Float3::from([2.0, 4.0, 6.0]));

    // The product is 256, whose low byte is zero.
    assert!(is_between.call(&queue, 0, 16, 32).unwrap());
    assert!(!is_between.call(&queue, 0, 0, 32).unwrap());
}

#[test]
fn a_fault_is_the_error_of_that_call_alone() {
    let queue = queue();
    let (error, line) = (prime.call(&queue, 4).unwrap_err(), line!());
    let fault = error.fault().unwrap();
    assert_eq!((fault.kernel(), fault.index()), ("prime", Some(4)));
    assert_eq!(fault.caller().line(), line);

    assert_eq!(prime.call(&queue, 3).unwrap(), 7);
    queue.finish().unwrap();
}

#[test]
fn the_arguments_for_faults_cause_no_warning() {
    let (result, trace) = capture(|| square.call(&queue(), 3));
    assert_eq!(result.unwrap(), 9);
    assert!(trace.warnings().is_empty(), "{:?}", trace.warnings());
}

#[test]
fn a_function_that_cannot_be_checked_is_not_called() {
    let error = endless.call(&queue(), 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Uncheckable, "{error}");
}
