/* Conjugate gradients for a sparse matrix in compressed rows. The host defines `T`, and leaves the
   dot products on the device, so that an iteration does not wait for it. */

/* Zero once the solution is exact, where the quotient would be 0 / 0. */
static T ratio(T top, T bottom) {
    return bottom == 0 ? 0 : top / bottom;
}

/** Turns `p` to the next direction, and `q` with it, so that `q = A p`. */
kernel void turn(global const uint *starts, global const uint *columns, global const T *values,
                 global const T *rr, global const T *old_rr, global const T *r, global T *p, global T *q) {
    size_t row = get_global_id(0);
    T beta = ratio(*rr, *old_rr), ar = 0;
    for (uint k = starts[row]; k < starts[row + 1]; k++) ar += values[k] * r[columns[k]];
    p[row] = r[row] + beta * p[row];
    q[row] = ar + beta * q[row];
}

/** Moves `x` along `p`, and updates the residual `r`. */
kernel void descend(global const T *rr, global const T *pq, global const T *p, global const T *q,
                    global T *x, global T *r) {
    size_t i = get_global_id(0);
    T alpha = ratio(*rr, *pq);
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
}
