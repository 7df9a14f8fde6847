/* Conjugate gradients for a sparse matrix in compressed rows. The host defines `T` and `GROUP`.
   Every kernel runs in work-groups of GROUP, and the scalars of an iteration stay on the device. */

#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

/* Writes the sum of the work-group's terms to its place in `sums`. */
static void sum_group(T term, local T *tile, global T *sums) {
    size_t i = get_local_id(0);
    tile[i] = term;
    for (size_t step = GROUP / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step) tile[i] += tile[i + step];
    }
    if (i == 0) sums[get_group_id(0)] = tile[0];
}

/* Zero once the solution is exact, where the quotient would be 0 / 0. */
static T ratio(T top, T bottom) {
    return bottom == 0 ? 0 : top / bottom;
}

/** `q = A p`, and each work-group's share of `p · q`. */
IN_GROUPS kernel void multiply(uint n, global const uint *starts, global const uint *columns,
                               global const T *values, global const T *p, global T *q, global T *shares) {
    local T tile[GROUP];
    size_t row = get_global_id(0);
    T term = 0;
    if (row < n) {
        T sum = 0;
        for (uint k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * p[columns[k]];
        q[row] = sum;
        term = sum * p[row];
    }
    sum_group(term, tile, shares);
}

/** Adds up the first `count` shares, in one work-group. */
IN_GROUPS kernel void add_shares(uint count, global const T *shares, global T *total) {
    local T tile[GROUP];
    T sum = 0;
    for (size_t k = get_local_id(0); k < count; k += GROUP) sum += shares[k];
    sum_group(sum, tile, total);
}

/** Moves `x` along `p`, updates the residual `r`, and gives each work-group's share of `r · r`. */
IN_GROUPS kernel void descend(uint n, global const T *rr, global const T *pq, global const T *p,
                              global const T *q, global T *x, global T *r, global T *shares) {
    local T tile[GROUP];
    size_t i = get_global_id(0);
    T alpha = ratio(*rr, *pq), term = 0;
    if (i < n) {
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        term = r[i] * r[i];
    }
    sum_group(term, tile, shares);
}

/** Turns `p` to the next direction. */
IN_GROUPS kernel void turn(uint n, global const T *rr, global const T *old_rr, global const T *r, global T *p) {
    size_t i = get_global_id(0);
    if (i < n) p[i] = r[i] + ratio(*rr, *old_rr) * p[i];
}
