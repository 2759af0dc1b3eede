//! A tall matrix of few columns. At this size a general product spends its time on setting up.

use faer::MatRef;

const LANES: usize = 8;

/// Its methods are vector code only within [`dispatch`](crate::deconvolve::vector::dispatch).
pub(super) struct Columns {
    entries: Vec<f64>,
    height: usize,
}

impl Columns {
    pub fn of(matrix: MatRef<'_, f64>) -> Self {
        let entries = matrix.col_iter().flat_map(|column| column.iter().copied()).collect();
        Self { entries, height: matrix.nrows() }
    }

    pub fn count(&self) -> usize {
        self.entries.len() / self.height
    }

    /// Sets `products` to each column's product with `vector`.
    #[inline(always)]
    pub fn project(&self, vector: &[f64], products: &mut [f64]) {
        let (groups, rest) = vector[..self.height].as_chunks::<LANES>();
        for (product, column) in products.iter_mut().zip(self.entries.chunks_exact(self.height)) {
            let (own, own_rest) = column.as_chunks::<LANES>();
            let mut sums = [0.0; LANES];
            for (a, b) in own.iter().zip(groups) {
                sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
            }
            let [a, b, c, d]: [f64; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
            *product = own_rest.iter().zip(rest).fold((a + c) + (b + d), |sum, (a, b)| sum + a * b);
        }
    }

    /// Adds to `vector` the columns times their `sizes`, times `sign`.
    #[inline(always)]
    pub fn add(&self, sign: f64, sizes: &[f64], vector: &mut [f64]) {
        let (fours, rest) = sizes[..self.count()].as_chunks::<4>();
        let (vector, mut columns) = (&mut vector[..self.height], self.entries.chunks(self.height));
        for sizes in fours {
            let ([a, b, c, d], sizes) = (
                [(); 4].map(|()| &columns.next().unwrap_or_default()[..vector.len()]),
                sizes.map(|size| sign * size),
            );
            for at in 0..vector.len() {
                vector[at] +=
                    (sizes[0] * a[at] + sizes[1] * b[at]) + (sizes[2] * c[at] + sizes[3] * d[at]);
            }
        }
        for (size, column) in rest.iter().zip(columns) {
            vector.iter_mut().zip(column).for_each(|(sum, entry)| *sum += sign * size * entry);
        }
    }
}
