//! A fault is told in the terms that the kernel's author wrote.

use clkernel::{Module, args, cl_kernel};

use crate::queue;

cl_kernel! {
    #define AT(row, column) cells[(row) * 4 + (column)]
    #define BELOW(row) AT(row + 1, 0)

    kernel void look_below(int row, global int *cells) {
        cells[0] = BELOW(row);
    }
}

#[test]
fn a_fault_within_macros_shows_each_of_them() {
    let queue = queue();
    let mut cells = queue.zeros(8).unwrap();
    let error = look_below(1, &mut cells).run_timed(&queue, 1).unwrap_err();

    let text = error.to_string();
    let mut rest = &*text;
    for part in [
        "read cells[8]",
        "12 |         cells[0] = BELOW(row);",
        "in the expansion of `BELOW`",
        "9 |     #define BELOW(row) AT(row + 1, 0)",
        "in the expansion of `AT`",
        "8 |     #define AT(row, column) cells[(row) * 4 + (column)]",
    ] {
        rest = rest.split_once(part).expect(&text).1;
    }
    assert_eq!(error.fault().unwrap().line(), 12);
}

const ARRAYS: &str = "
    kernel void k(global float (*rows)[3], global const int *given) {
        local float tile[8][8];
        float cube[2][3][4] = {0};
        int i = given[1], j = given[2];
        switch (given[0]) {
            case 0: tile[i][j] = 1; break;
            case 1: tile[i][8] = 1; break;
            case 2: tile[7][j] = 1; break;
            case 3: tile[i][(uint)j] = 1; break;
            case 4: cube[1][i][j] = 1; break;
            case 5: rows[i][j] = 1; break;
        }
        rows[0][0] = tile[0][0] + cube[0][0][0];
    }";

#[test]
fn subscripts_are_given_as_they_were_written() {
    let (queue, module) = (queue(), Module::new(ARRAYS, "").unwrap());
    for (given, expected) in [
        ([0, 8, 0], "tile[8][0], but `tile` has 8 x 8 elements"),
        ([0, 7, 8], "tile[7][8],"),
        ([0, 0, -1], "tile[0][-1],"),
        ([0, -1, 3], "tile[-1][3],"),
        ([0, 1, 1_000_000], "tile[1][1000000],"),
        ([1, 7, 0], "tile[7][8],"),
        ([2, 0, 9], "tile[7][9],"),
        ([3, 0, -1], "tile[0][4294967295],"),
        ([4, 3, 0], "cube[1][3][0], but `cube` has 2 x 3 x 4"),
        ([4, 2, 4], "cube[1][2][4],"),
        ([4, -4, 1], "cube[1][-4][1],"),
        ([5, 2, 1], "rows[2][1], but `rows` has 2 x 3 elements"),
    ] {
        let mut rows = queue.zeros::<[f32; 3]>(2).unwrap();
        let given = queue.upload(&given).unwrap();
        let call = module.call("k", args![&mut rows, &given]).unwrap();
        let error = call.run_timed(&queue, 1).unwrap_err().to_string();
        assert!(error.contains(expected), "{expected} in {error}");
    }
}
