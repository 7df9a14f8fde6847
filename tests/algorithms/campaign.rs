//! Every type on every path, and lengths beyond 2³².

use clkernel::algorithms::__private::{Forced, Path};
use clkernel::vector::Float4;
use clkernel::{DeviceKind, Queue, Result, algorithms, f16};

use crate::checks::{Host, dots, extremes, flagged, sums};
use crate::sorts::{sorts, sorts_pairs};
use crate::{FEW_PARTS, PORTABLE, functions, on_both_paths, queue, under};

fn numbers<T: Host>(queue: &Queue) {
    let is_double = std::any::type_name::<T>() == "f64";
    if !is_double || queue.device().supports_double() {
        sums::<T>(queue);
        dots::<T>(queue);
    }
    extremes::<T>(queue);
    sorts::<T>(queue);
}

fn wide_counts(queue: &Queue) {
    flagged::<u32>(queue);
    sorts::<u32>(queue);
    sorts_pairs::<u16, [u8; 17]>(queue);
}

macro_rules! campaign {
    ($($name:ident: $check:expr;)*) => {$(
        #[test]
        #[ignore = "it builds many programs"]
        fn $name() {
            on_both_paths($check);
        }
    )*};
}

campaign! {
    of_u8: numbers::<u8>;
    of_i8: numbers::<i8>;
    of_u16: numbers::<u16>;
    of_i16: numbers::<i16>;
    of_u32: numbers::<u32>;
    of_i32: numbers::<i32>;
    of_u64: numbers::<u64>;
    of_i64: numbers::<i64>;
    of_f16: numbers::<f16>;
    of_f32: numbers::<f32>;
    of_f64: numbers::<f64>;
    pairs_with_bytes: sorts_pairs::<f64, [u8; 3]>;
    pairs_with_vectors: sorts_pairs::<u32, Float4>;
    pairs_with_nothing: sorts_pairs::<u32, ()>;
    pairs_with_large_values: sorts_pairs::<i16, [u64; 9]>;
    flagged_bytes: flagged::<u8>;
    flagged_longs: flagged::<u64>;
    flagged_nothing: flagged::<()>;
    flagged_rows: flagged::<[u32; 32]>;
    flagged_pages: flagged::<[u32; 100]>;
    large_values: functions::composes_large_values;
    predicates: functions::selects;
    maps: functions::maps;
    zips: functions::zips;
    disorder: functions::survives_disorder;
    faults: functions::survives_faults;
}

#[test]
#[ignore = "it builds many programs"]
fn counts_of_64_bits() {
    let runs = Forced {
        path: Some(Path::Runs),
        ..FEW_PARTS
    };
    for choices in [FEW_PARTS, PORTABLE, runs] {
        under(
            Forced {
                wide: true,
                ..choices
            },
            wide_counts,
        );
    }
}

#[test]
#[ignore = "it needs 13 GiB on the device"]
fn lengths_beyond_32_bits() {
    const LEN: u64 = (1 << 32) + 1001;
    if (queue().device().max_buffer_size() as u64) < LEN + LEN / 8 {
        return clkernel_testkit::ignore("no buffer is that large");
    }
    // A CPU would spend many minutes on tiles.
    let portable = (queue().device().kind() != DeviceKind::Cpu).then_some(Some(Path::Portable));
    for path in [None].into_iter().chain(portable) {
        under(
            Forced {
                path,
                ..Forced::default()
            },
            |queue| long_bytes(queue, LEN as usize).unwrap(),
        );
    }
}

fn long_bytes(queue: &Queue, len: usize) -> Result<()> {
    let at =
        |buffer: &clkernel::Buffer<u8>, index| queue.download(&buffer.slice(index..index + 2)?);
    let mut host = vec![1u8; len];
    host[len - 2..].copy_from_slice(&[0, 7]);
    let x = queue.upload(&host)?;
    drop(host);
    let mut to = queue.duplicate(&x)?;
    assert_eq!(algorithms::sum(queue, &x)?, (len + 5) as u8);
    assert_eq!(algorithms::max(queue, &x)?, Some(7));

    assert_eq!(algorithms::select_flagged(queue, &mut to, &x, &x)?, len - 1);
    assert_eq!(at(&to, len - 3)?, [1, 7]);

    // Now the bytes count up from 1, but for the last two.
    algorithms::inclusive_sum(queue, &mut to, &x)?;
    assert_eq!(at(&to, len - 2)?, [(len - 2) as u8, (len + 5) as u8]);

    algorithms::sort(queue, &mut to)?;
    let zeros = (len - 2) / 256;
    assert_eq!(at(&to, zeros - 1)?, [0, 1]);
    assert_eq!(at(&to, len - zeros - 1)?, [254, 255]);
    assert_eq!(at(&to, len - 2)?, [255, 255]);
    Ok(())
}
