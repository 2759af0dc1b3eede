//! Where mu lies in a row of rounded or censored readings, before any integration.

use super::Axes;
use crate::math::{Real, normal};
use crate::precision::data::Cell;
use crate::precision::float::{exp, ln, sqrt};

/// What the cells with terms of their own say of every row.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    /// The highest of their lower edges and the lowest of their upper ones. Only if no other readings
    /// pull on mu does it keep near these as sigma falls.
    edges: Option<(f32, f32)>,
    /// How far censored readings put mu above the mean of the midpoints and limits, in sigmas.
    lean: f32,
    pub is_censored: bool,
    /// How many sigmas inside an edge the readings' probability stops growing.
    margin: f32,
    /// If the readings share one cell, or two that touch: the sigma below which only those edges count,
    /// so that rows differ just in scale.
    pub sharp: Option<f32>,
}

/// How to lay a lattice on a row.
pub struct Layout {
    /// The mu that places are counted from.
    pub origin: f32,
    pub start: f32,
    /// The length of the flat top about the origin, which is cut out.
    pub cut: f32,
    /// The sigma to use: under a long flat top, one whose edges `f32` can still resolve.
    pub sigma: f32,
    /// The widest step that follows an edge, in sigmas.
    pub widest: f32,
}

impl Outline {
    pub fn of<'a>(
        cells: impl Iterator<Item = &'a Cell>,
        axes: &Axes,
        count: f32,
        are_all: bool,
    ) -> Self {
        let (mut edges, mut beyond) = ((f32::NEG_INFINITY, f32::INFINITY), [0.0; 2]);
        let (mut narrowest, mut kinds) = (f32::INFINITY, 0);
        for cell in cells {
            (narrowest, kinds) = ((cell.width() / axes.unit).at_most(narrowest), kinds + 1);
            edges = (
                axes.standardise(cell.low).at_least(edges.0),
                axes.standardise(cell.high).at_most(edges.1),
            );
            if !cell.is_bounded() {
                beyond[usize::from(cell.low.is_finite())] += cell.count as f32 / count;
            }
        }
        // A share p of a normal lies beyond z, on average by (φ(z) − p z) / p.
        let [below, above] = beyond.map(|share: f32| {
            let z =
                if share > 0.0 { -normal::quantile(share.at_most(0.999_999)) } else { return 0.0 };
            normal::pdf(z) - share * z
        });
        let (margin, room) = (3.2 + 0.32 * ln(count), edges.1 - edges.0);
        let is_sharp =
            are_all && narrowest.is_finite() && (kinds == 1 || kinds == 2 && room == 0.0);
        Self {
            edges: are_all.then_some(edges),
            lean: above - below,
            is_censored: beyond != [0.0; 2],
            margin,
            sharp: is_sharp.then_some(0.5 * narrowest / margin),
        }
    }

    /// The log of a row's integral under a flat prior, from that of the sharp row: it is straight in sigma.
    pub fn ln_mass_below_sharp(&self, sigma: f32, ln_sharp: f32) -> Option<f32> {
        let ((floor, ceiling), share) = (self.edges?, sigma / self.sharp?);
        let room = ceiling - floor;
        (share < 1.0 && ln_sharp.is_finite()).then(|| {
            if room > 0.0 {
                ln(room + (exp(ln_sharp) - room) * share)
            } else {
                ln_sharp + ln(share)
            }
        })
    }

    /// The start and the length of a row whose edges are too sharp to matter beside its flat top.
    pub fn flat(&self, sigma: f32, ln_sharp: f32) -> Option<(f32, f32)> {
        let (floor, ceiling) =
            self.edges.filter(|(floor, ceiling)| sigma < 0.005 * (ceiling - floor))?;
        let length = exp(self.ln_mass_below_sharp(sigma, ln_sharp)?);
        Some((0.5 * (floor + ceiling - length), length))
    }

    pub fn layout(&self, sigma: f32) -> Layout {
        // The edge of the most extreme of n readings is about √(2 ln n) times sharper than one's.
        let widest = 1.0 / sqrt((self.margin - 3.0) / 0.32);
        let guess = self.lean * sigma;
        let Some((floor, ceiling)) = self.edges else {
            return Layout { origin: 0.0, start: guess, cut: 0.0, sigma, widest };
        };
        let room = ceiling - floor;
        if room > 2.0 * self.margin * sigma {
            let sigma = sigma.at_least(1e-4 * room);
            let cut = room - 2.0 * self.margin * sigma;
            return Layout { origin: floor + 0.5 * room, start: 0.0, cut, sigma, widest };
        }
        let origin = guess.at_least(floor.at_most(ceiling)).at_most(floor.at_least(ceiling));
        let start = (guess - origin)
            .at_least(-0.5 * self.margin * sigma)
            .at_most(0.5 * self.margin * sigma);
        Layout { origin, start, cut: 0.0, sigma, widest }
    }
}
