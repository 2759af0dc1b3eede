//! The likelihood of the variance components, with every effect and the mean integrated out.
//!
//! One pass over the cells does it. Each level is a mean with a variance; its effect adds to that
//! variance, and levels merge into the one around them as in a weighted Welford sum. A crossed
//! effect rides along as a column for each level but the last, and is absorbed at the end.
//! A balanced design needs no pass, since its sums of squares say everything.

use crate::precision::{Squares, Structure};

/// How an effect changes the variance of the mean of one of its levels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    added: f64,
    factor: f64,
    /// That variance at a level of the usual size, once the effect is in it.
    usual: f64,
}

impl Step {
    /// For an effect with the expected mean square `own`, where that of the next is `inner`, and
    /// with `size` readings at each level. A negative variance takes the same share from every
    /// level, so none is left negative.
    pub fn new(own: f64, inner: f64, size: f64) -> Self {
        let (added, factor) = ((own - inner).max(0.0) / size, (own / inner).min(1.0));
        Self { added, factor, usual: own / size }
    }
}

/// What the readings say at given variances.
pub(super) struct Fit {
    pub ln_likelihood: f64,
    /// What uneven levels add to the log prior: for each nested effect, how fast the determinant
    /// grows with the logarithm of its expected mean square. It is constant in a balanced design.
    pub ln_prior: f64,
    /// The estimate of mu as an offset from the origin, and its variance, if no effect is crossed.
    pub mu: (f64, f64),
}

impl Fit {
    /// The fit of a balanced design, at the expected mean square of each row.
    pub fn balanced(squares: &Squares, origin: f64, expected: &[f64]) -> Self {
        let rows = squares.rows.iter().zip(expected);
        let deviance: f64 =
            rows.map(|(row, own)| row.df * (own.ln() + row.mean_square() / own)).sum();
        let mu = (squares.mean - origin, expected[0] / squares.count);
        Self { ln_likelihood: -0.5 * deviance, ln_prior: 0.0, mu }
    }
}

pub(super) struct Likelihood {
    /// The nested effects from the innermost out, each with its index and the sizes of the
    /// families that its levels form.
    tiers: Vec<(usize, Vec<usize>)>,
    /// One over each cell's count, in the order of the families.
    shares: Vec<f64>,
    /// For each cell, which level of the crossed effect it has, as ones and zeros, and its mean.
    /// The last level has no column, since only differences between levels show.
    rows: Vec<f64>,
    width: usize,
    within: (f64, f64),
}

impl Likelihood {
    pub fn new(structure: &Structure) -> Self {
        let Structure { cells, effects, .. } = structure;
        let chain: Vec<usize> = (0..effects.len()).filter(|&at| !structure.crosses(at)).collect();
        let path = |cell: usize, depth: usize| {
            chain[..depth].iter().map(move |&effect| effects[effect].level_of[cell])
        };
        let mut order: Vec<usize> = (0..cells.len()).collect();
        order.sort_by(|&a, &b| path(a, chain.len()).cmp(path(b, chain.len())));

        let width = if structure.is_crossed { effects[1].levels } else { 1 };
        let row = |&cell: &usize| {
            let has = move |level| f64::from(effects[1].level_of[cell] as usize == level);
            (0..width - 1).map(has).chain([cells[cell].mean])
        };
        let rows = order.iter().flat_map(row).collect();
        let shares = order.iter().map(|&cell| cells[cell].count.recip()).collect();
        let mut tiers = Vec::new();
        for depth in (0..chain.len()).rev() {
            let families = order.chunk_by(|&a, &b| path(a, depth).eq(path(b, depth)));
            let (firsts, sizes) = families.map(|family| (family[0], family.len())).unzip();
            tiers.push((chain[depth], sizes));
            order = firsts;
        }
        Self { tiers, shares, rows, width, within: structure.within() }
    }

    /// The fit where readings in a cell have the variance `within`, and each effect has its step.
    pub fn at(&self, within: f64, steps: &[Step]) -> Fit {
        // With the width a constant, nested designs run on plain numbers.
        if self.width == 1 {
            self.pass(1, within, steps)
        } else {
            self.pass(self.width, within, steps)
        }
    }

    #[inline(always)]
    fn pass(&self, width: usize, within: f64, steps: &[Step]) -> Fit {
        let mut variances: Vec<f64> = self.shares.iter().map(|share| share * within).collect();
        let (mut rows, mut scatter) = (self.rows.clone(), vec![0.0; width * width]);
        let (mut determinant, mut gap) = (Product::default(), vec![0.0; width]);
        let mut prior = 1.0f64;
        for (effect, families) in &self.tiers {
            let (Step { added, factor, usual }, mut first, mut growth) = (steps[*effect], 0, 0.0);
            for (family, &size) in families.iter().enumerate() {
                // The slope is that of the variance, against `added`.
                let (mut variance, mut slope) = (variances[first] * factor + added, 1.0);
                rows.copy_within(first * width..(first + 1) * width, family * width);
                for member in first + 1..first + size {
                    // The gap between two independent means has the sum of their variances.
                    let own = variances[member] * factor + added;
                    let weight = (variance + own).recip();
                    determinant.times((variance + own) / within);
                    for at in 0..width {
                        gap[at] = rows[member * width + at] - rows[family * width + at];
                        rows[family * width + at] += gap[at] * variance * weight;
                        (0..=at).for_each(|other| {
                            scatter[at * width + other] += weight * gap[at] * gap[other]
                        });
                    }
                    growth += (slope + 1.0) * weight;
                    slope = slope * (own * weight).powi(2) + (variance * weight).powi(2);
                    variance *= own * weight;
                }
                (variances[family], first) = (variance, first + size);
            }
            prior *= growth * usual;
        }
        let between = if width == 1 { scatter[0] } else { absorb(&mut scatter, width, steps[1]) };
        let df = self.within.1 + (self.shares.len() - 1) as f64;
        let deviance = df * within.ln() + self.within.0 / within + determinant.ln() + between;
        Fit {
            ln_likelihood: -0.5 * deviance,
            ln_prior: prior.ln(),
            mu: (rows[width - 1], variances[0]),
        }
    }
}

/// The deviance that is left in the last column of `scatter`, a lower triangle, once the crossed
/// effect in the other columns has been integrated out.
fn absorb(scatter: &mut [f64], width: usize, Step { added, factor, .. }: Step) -> f64 {
    let (last, contrasts) = (width * width - 1, width - 1);
    let (before, mut determinant) = (scatter[last], (width as f64).ln());
    if added > 0.0 {
        // Differences from the last level have the precision (I − 1 / levels) / variance.
        for (row, at) in (0..contrasts).flat_map(|row| (0..=row).map(move |at| (row, at))) {
            scatter[row * width + at] += (f64::from(row == at) - 1.0 / width as f64) / added;
        }
    }
    for column in 0..contrasts {
        let pivot = scatter[column * width + column];
        determinant += (pivot * added).ln();
        for row in column + 1..width {
            let share = scatter[row * width + column] / pivot;
            for at in column + 1..=row {
                scatter[row * width + at] -= share * scatter[at * width + column];
            }
        }
    }
    let left = scatter[last].max(0.0);
    // Under a negative variance, only the contrasts scatter less.
    left + if added > 0.0 {
        determinant
    } else {
        contrasts as f64 * factor.ln() + (before - left) / factor
    }
}

/// A long product, which takes a logarithm only when it nears the ends of the range.
struct Product {
    ln: f64,
    rest: f64,
}

impl Default for Product {
    fn default() -> Self {
        Self { ln: 0.0, rest: 1.0 }
    }
}

impl Product {
    #[inline]
    fn times(&mut self, factor: f64) {
        self.rest *= factor;
        if !(1e-150..1e150).contains(&self.rest) {
            *self = Self { ln: self.ln(), rest: 1.0 };
        }
    }

    fn ln(&self) -> f64 {
        self.ln + self.rest.ln()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use faer::linalg::solvers::Solve;
    use faer::{Col, Mat, Side};

    use super::*;
    use crate::precision::{Effect, Moments};

    /// The cell of each reading, in no order.
    const CELLS: [usize; 14] = [0, 3, 1, 0, 5, 2, 2, 4, 6, 2, 7, 5, 8, 3];
    const VALUES: [f64; 14] =
        [5.1, 7.3, 5.6, 4.9, 2.7, 4.8, 5.0, 7.2, 3.1, 4.4, 3.6, 2.1, 6.4, 8.0];

    /// The restricted log likelihood from the readings' whole covariance matrix, and mu's estimate.
    fn dense(structure: &Structure, within: f64, variances: [f64; 3]) -> (f64, f64) {
        let covariance = Mat::from_fn(14, 14, |a, b| {
            let shared = |(effect, variance): (&Effect, f64)| {
                variance * f64::from(effect.level_of[CELLS[a]] == effect.level_of[CELLS[b]])
            };
            within * f64::from(a == b)
                + structure.effects.iter().zip(variances).map(shared).sum::<f64>()
        });
        let factors = covariance.llt(Side::Lower).unwrap();
        let (ones, values) = (Col::<f64>::ones(14), Col::from_fn(14, |at| VALUES[at]));
        let weights = factors.solve(&ones);
        let mu = weights.transpose() * &values / weights.sum();
        let gaps = values - ones * mu;
        let determinant: f64 = (0..14).map(|at| 2.0 * factors.L()[(at, at)].ln()).sum();
        (-0.5 * (determinant + weights.sum().ln() + gaps.transpose() * factors.solve(&gaps)), mu)
    }

    #[test]
    fn one_pass_equals_the_sums_of_squares_also_for_negative_variances() {
        let cells = Moments::by_group(
            VALUES[..12].iter().copied().map(Moments::of),
            &[0, 1, 2, 3, 4, 5].repeat(2),
            6,
        );
        let of_cells = |levels: [u32; 6]| Effect::new("", levels.into());
        let [outer, across, inner] =
            [[0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2], [0, 1, 2, 3, 4, 5]].map(of_cells);
        for effects in [vec![outer.clone(), inner.clone()], vec![outer, across, inner]] {
            let (count, cells) = (effects.len(), cells.clone());
            let structure = Structure { origin: 0.0, cells, effects, is_crossed: count == 3 };
            let (squares, likelihood) = (Squares::of(&structure), Likelihood::new(&structure));
            assert!(structure.is_balanced());
            let gaps = [[1.0; 4], [0.2, 0.5, 0.9, 2.0], [7.0, 0.1, 3.0, 0.4], [0.3, 5.0, 0.6, 1.5]]
                .map(|expected| {
                    let step = |at| {
                        Step::new(expected[at], expected[structure.inside(at)], squares.size(at))
                    };
                    let fit =
                        likelihood.at(expected[count], &(0..count).map(step).collect::<Vec<_>>());
                    fit.ln_likelihood + fit.ln_prior
                        - Fit::balanced(&squares, 0.0, &expected).ln_likelihood
                });
            assert_relative_eq!(gaps[1..], [gaps[0]; 3][..], epsilon = 1e-10);
        }
    }

    #[test]
    fn one_pass_equals_the_dense_likelihood() {
        let groups = CELLS.map(|cell| cell as u32);
        let cells = Moments::by_group(VALUES.into_iter().map(Moments::of), &groups, 9);
        let outer = vec![0, 0, 0, 1, 1, 2, 2, 2, 1];
        for (middle, is_crossed) in
            [([0, 1, 0, 2, 2, 3, 4, 4, 5], false), ([0, 1, 2, 0, 2, 0, 1, 3, 3], true)]
        {
            let effects =
                [outer.clone(), middle.into(), (0..9).collect()].map(|of| Effect::new("", of));
            let structure = Structure {
                origin: 0.0,
                cells: cells.clone(),
                effects: effects.into(),
                is_crossed,
            };
            let likelihood = Likelihood::new(&structure);
            let gaps = [(1.0, [1.0, 1.0, 1.0]), (0.1, [9.0, 0.0, 0.2]), (0.3, [0.0, 2.0, 0.0])]
                .map(|(within, variances)| {
                    let fit = likelihood
                        .at(within, &variances.map(|variance| Step::new(1.0 + variance, 1.0, 1.0)));
                    let (ln_likelihood, mu) = dense(&structure, within, variances);
                    assert!(is_crossed || (fit.mu.0 - mu).abs() < 1e-12);
                    fit.ln_likelihood - ln_likelihood
                });
            assert_relative_eq!(gaps[1..], [gaps[0]; 2][..], epsilon = 1e-10);
        }
    }
}
