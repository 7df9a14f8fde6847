//! Sparse matrices on the host.

/// A square matrix in compressed rows: `starts` rises to the number of values, and every column is
/// below `size()`.
pub struct Matrix<T> {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy + From<f32> + Into<f64>> Matrix<T> {
    /// The discrete Laplace operator on a grid of `side` × `side` points.
    pub fn poisson(side: u16) -> Self {
        let side = u32::from(side);
        let mut matrix = Self {
            starts: vec![0],
            columns: Vec::new(),
            values: Vec::new(),
        };
        for point in 0..side * side {
            let (x, y) = (point % side, point / side);
            let neighbours = [
                (y > 0).then(|| point - side),
                (x > 0).then(|| point - 1),
                Some(point),
                (x + 1 < side).then(|| point + 1),
                (y + 1 < side).then(|| point + side),
            ];
            for column in neighbours.into_iter().flatten() {
                matrix.columns.push(column);
                matrix
                    .values
                    .push(T::from(if column == point { 4.0 } else { -1.0 }));
            }
            matrix.starts.push(
                matrix
                    .values
                    .len()
                    .try_into()
                    .expect("the grid is too large"),
            );
        }
        matrix
    }

    /// `|b - A x| / |b|`, in double precision.
    pub fn relative_residual(&self, x: &[T], b: &[T]) -> f64 {
        let product =
            |k: u32| self.values[k as usize].into() * x[self.columns[k as usize] as usize].into();
        let rows = self
            .starts
            .windows(2)
            .map(|row| (row[0]..row[1]).map(product).sum::<f64>());
        let error: f64 = rows.zip(b).map(|(ax, &b)| (b.into() - ax).powi(2)).sum();
        (error / b.iter().map(|&b| b.into().powi(2)).sum::<f64>()).sqrt()
    }
}

impl<T> Matrix<T> {
    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where each row starts, each value's column, and the values.
    pub fn parts(&self) -> (&[u32], &[u32], &[T]) {
        (&self.starts, &self.columns, &self.values)
    }
}
