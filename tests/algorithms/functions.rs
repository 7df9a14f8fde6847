//! Users' operators, predicates and maps.

use clkernel::{ErrorKind, Queue, Result, algorithms, cl_kernel};

use crate::checks::{Fenced, at_edges, folds};
use crate::{FEW_PARTS, on_both_paths, queue, under};

cl_kernel! {
    #![export(then, is_odd, placed, later_peak, difference, add, wild, recursive, then_each)]
    #![export(mix, is_blank, price, is_dear, dearer)]

    /// The function `a * x + b`.
    typedef struct { uint a, b; } Affine;
    Affine then(Affine f, Affine g) { return (Affine){g.a * f.a, g.a * f.b + g.b}; }

    typedef struct { Affine each[40]; } Many;
    Many then_each(Many f, Many g) {
        for (int k = 0; k < 40; k++) f.each[k] = then(f.each[k], g.each[k]);
        return f;
    }

    bool is_odd(int x) { return x & 1; }

    typedef struct { ulong index; float height; } Peak;
    Peak placed(float x, ulong index) { return (Peak){index, x * 2.0}; }
    Peak later_peak(Peak a, Peak b) { return b.height >= a.height ? b : a; }

    long difference(short x, uchar y) { return x - y; }
    long add(long a, long b) { return a + b; }

    bool wild(int x) {
        int table[4] = {1, 0, 1, 0};
        table[x] = x;
        return table[x / (x & 1)];
    }

    uint mix(uint a, uint b) {
        uint table[4] = {a, b, a / b, a - b};
        return table[(a ^ b) % 7] * 31 + b;
    }

    constant int PRICES[4] = {0, 1, 3, 4};
    int price(int item) { return PRICES[item]; }
    bool is_dear(int item) { return PRICES[item] > 2; }
    int dearer(int a, int b) { return PRICES[b] > PRICES[a] ? b : a; }

    typedef struct { uint words[1 << 22]; } Huge;
    bool is_blank(Huge huge) { return huge.words[huge.words[0]] == 0; }

    int recursive(int a, int b) { return a > 0 ? recursive(a - 1, b) : b; }
}

const UNCHANGED: Affine = Affine { a: 1, b: 0 };

fn then_on_host(f: Affine, g: Affine) -> Affine {
    Affine {
        a: g.a.wrapping_mul(f.a),
        b: g.a.wrapping_mul(f.b).wrapping_add(g.b),
    }
}

/// An odd factor never forgets what came before it.
fn affine(random: &mut fastrand::Rng) -> Affine {
    Affine {
        a: random.u32(..) | 1,
        b: random.u32(..),
    }
}

pub fn composes(queue: &Queue) {
    folds(queue, UNCHANGED, then, then_on_host, affine);
}

pub fn composes_large_values(queue: &Queue) {
    let on_host = |f: Many, g: Many| Many {
        each: std::array::from_fn(|k| then_on_host(f.each[k], g.each[k])),
    };
    let element = |random: &mut fastrand::Rng| Many {
        each: std::array::from_fn(|_| affine(random)),
    };
    folds(
        queue,
        Many {
            each: [UNCHANGED; 40],
        },
        then_each,
        on_host,
        element,
    );
}

pub fn selects(queue: &Queue) {
    at_edges(queue, |len, random| {
        let host: Vec<_> = (0..len).map(|_| random.i32(..)).collect();
        let odd: Vec<_> = host.iter().copied().filter(|x| x % 2 != 0).collect();
        let (from, mut to) = (
            Fenced::new(queue, &host),
            Fenced::new(queue, &host[..odd.len()]),
        );
        let count = algorithms::select(queue, &mut to.view_mut(), &from.view(), is_odd);
        assert_eq!(count.unwrap(), odd.len());
        to.assert_holds(&odd);
    });
}

pub fn maps(queue: &Queue) {
    at_edges(queue, |len, random| {
        let host: Vec<_> = (0..len).map(|_| f32::from(random.u8(..))).collect();
        let x = Fenced::new(queue, &host);
        let lowest = Peak {
            height: -1.0,
            ..Peak::default()
        };
        let peak = algorithms::map_reduce(queue, &x.view(), placed, lowest, later_peak).unwrap();
        let expected = host.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
        let expected = expected.map_or((0, -1.0), |(index, x)| (index as u64, 2.0 * x));
        assert_eq!((peak.index, peak.height), expected);
    });
}

pub fn zips(queue: &Queue) {
    at_edges(queue, |len, random| {
        let (x, y): (Vec<_>, Vec<_>) = (0..len).map(|_| (random.i16(..), random.u8(..))).unzip();
        let expected = x
            .iter()
            .zip(&y)
            .map(|(&x, &y)| i64::from(x) - i64::from(y))
            .sum();
        let (x, y, mut to) = (
            Fenced::new(queue, &x),
            Fenced::new(queue, &y),
            Fenced::new(queue, &[1]),
        );
        algorithms::zip_reduce_into(
            queue,
            &mut to.view_mut(),
            &x.view(),
            &y.view(),
            difference,
            0,
            add,
        )
        .unwrap();
        to.assert_holds(&[expected]);
    });
}

pub fn survives_faults(queue: &Queue) {
    let mut random = fastrand::Rng::with_seed(5);
    let host: Vec<_> = (0..5000)
        .map(|_| random.i32(..) >> random.u32(..32))
        .collect();
    let (from, mut to) = (Fenced::new(queue, &host), Fenced::new(queue, &[0; 100]));
    let mut count = queue.zeros(1).unwrap();
    algorithms::select_into(queue, &mut to.view_mut(), &mut count, &from.view(), wild).unwrap();
    assert_eq!(queue.download(&count).unwrap_err().kind(), ErrorKind::Fault);
    count.clear_poison();
    to.view().clear_poison();
    assert!(queue.download(&count).unwrap()[0] <= 5000);
    let written = queue.download(&to.view()).unwrap();
    assert!(written.iter().all(|x| *x == 0 || host.contains(x)));
    to.assert_holds(&written);
    from.assert_holds(&host);
}

/// The operator is not associative, has no identity, and faults.
pub fn survives_disorder(queue: &Queue) {
    at_edges(queue, |len, random| {
        let host: Vec<_> = (0..len).map(|_| random.u32(..9)).collect();
        let (from, mut to) = (Fenced::new(queue, &host), Fenced::new(queue, &host));
        algorithms::inclusive_scan(queue, &mut to.view_mut(), &from.view(), 5, mix).unwrap();
        if queue.finish().is_err() {
            to.view().clear_poison();
        }
        to.assert_holds(&queue.download(&to.view()).unwrap());
        from.assert_holds(&host);
    });
}

/// One item in many is out of range, for a map, a predicate and an operator in turn.
pub fn reports_faults(queue: &Queue) {
    let items = |last| queue.upload(&[&[1; 3000][..], &[last]].concat()).unwrap();
    let (sound, wrong, mut to) = (items(2), items(4), queue.zeros(3001).unwrap());
    let total = |items| algorithms::map_reduce(queue, items, price, 0, dearer);
    assert_eq!(total(&sound).unwrap(), 3);
    assert_eq!(
        algorithms::select(queue, &mut to, &sound, is_dear).unwrap(),
        1
    );

    let line = line!() + 2;
    let errors = [
        algorithms::map_reduce(queue, &wrong, price, 0, dearer).unwrap_err(),
        algorithms::select(queue, &mut to, &wrong, is_dear).unwrap_err(),
        algorithms::reduce(queue, &wrong, 0, dearer).unwrap_err(),
    ];
    for ((error, name), line) in errors
        .iter()
        .zip(["price", "is_dear", "dearer"])
        .zip(line..)
    {
        let fault = error.fault().unwrap();
        assert_eq!((fault.kernel(), fault.index()), (name, Some(4)));
        assert_eq!(
            (fault.caller().file(), fault.caller().line()),
            (file!(), line)
        );
    }
    algorithms::inclusive_scan(queue, &mut to, &wrong, 0, dearer).unwrap();
    assert_eq!(
        queue.download(&to).unwrap_err().fault().unwrap().kernel(),
        "dearer"
    );
    queue.finish().unwrap();
}

#[test]
fn each_form_gives_its_result() -> Result<()> {
    let queue = queue();
    let host = [Affine { a: 2, b: 1 }, Affine { a: 3, b: 4 }];
    let both = Affine { a: 6, b: 7 };
    let (mut x, mut to) = (queue.upload(&host)?, queue.zeros(2)?);
    algorithms::inclusive_scan(&queue, &mut to, &x, UNCHANGED, then)?;
    assert_eq!(queue.download(&to)?, [host[0], both]);
    algorithms::reduce_into(&queue, &mut to.slice_mut(..1)?, &x, UNCHANGED, then)?;
    assert_eq!(queue.download(&to)?, [both, both]);
    algorithms::exclusive_scan_in_place(&queue, &mut x, UNCHANGED, then)?;
    assert_eq!(queue.download(&x)?, [UNCHANGED, host[0]]);

    let (heights, mut peak) = (queue.upload(&[1.0, 3.0, 2.0])?, queue.zeros(1)?);
    algorithms::map_reduce_into(
        &queue,
        &mut peak,
        &heights,
        placed,
        Peak::default(),
        later_peak,
    )?;
    assert_eq!(queue.download(&peak)?[0].index, 1);
    let (x, y) = (queue.upload(&[5, -9])?, queue.upload(&[1, 2])?);
    assert_eq!(
        algorithms::zip_reduce(&queue, &x, &y, difference, 0, add)?,
        -7
    );
    Ok(())
}

#[test]
fn an_element_too_large_for_a_stack_is_refused() -> Result<()> {
    let queue = queue();
    if !queue.device().platform().starts_with("Portable") {
        clkernel_testkit::ignore("only PoCL's stacks are known to be that small");
        return Ok(());
    }
    let (from, mut to) = (queue.zeros::<Huge>(1)?, queue.zeros(1)?);
    let error = algorithms::select(&queue, &mut to, &from, is_blank).unwrap_err();
    assert!(error.to_string().contains("private memory"), "{error}");
    Ok(())
}

#[test]
fn an_operator_need_not_commute() {
    on_both_paths(composes);
}

#[test]
fn a_predicate_selects_in_order() {
    under(FEW_PARTS, selects);
}

#[test]
fn maps_see_elements_and_their_indices() {
    under(FEW_PARTS, maps);
    under(FEW_PARTS, zips);
}

#[test]
fn a_function_that_faults_does_no_harm() {
    under(FEW_PARTS, survives_faults);
    under(FEW_PARTS, survives_disorder);
}

#[test]
fn a_functions_fault_is_reported() {
    on_both_paths(reports_faults);
}

#[test]
fn a_function_that_cannot_be_checked_is_refused() -> Result<()> {
    let queue = queue();
    let error = algorithms::reduce(&queue, &queue.upload(&[1, 2])?, 0, recursive).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Uncheckable);
    assert!(error.to_string().contains("recursion"), "{error}");
    Ok(())
}
