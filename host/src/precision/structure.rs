//! A design as a list of random effects, over the cells that its readings fall in.

use super::Moments;

/// Runs have one effect, days with runs two, and a gauge study three.
#[derive(Clone, Debug)]
pub(crate) struct Structure {
    /// The cells hold offsets from this, on the model's scale.
    pub origin: f64,
    /// The readings that share a level of every effect.
    pub cells: Vec<Moments>,
    /// Outermost first, each nested in those before it. The last has a level for each cell.
    pub effects: Vec<Effect>,
    /// Whether the second of three effects is crossed with the first, not nested in it.
    pub is_crossed: bool,
}

/// A factor whose levels each add a normal error to their readings.
#[derive(Clone, Debug)]
pub(crate) struct Effect {
    pub name: String,
    /// Each cell's level, from 0 and with none left out.
    pub level_of: Vec<u32>,
    pub levels: usize,
}

impl Effect {
    pub fn new(name: impl Into<String>, level_of: Vec<u32>) -> Self {
        let levels = level_of.iter().max().map_or(0, |&last| last as usize + 1);
        Self { name: name.into(), level_of, levels }
    }
}

impl Structure {
    /// Whether this effect is the crossed one.
    pub fn crosses(&self, effect: usize) -> bool {
        self.is_crossed && effect == 1
    }

    /// The effect next inside this one. The repeatability follows the last.
    pub fn inside(&self, effect: usize) -> usize {
        effect + 1 + usize::from(self.crosses(effect + 1))
    }

    /// The readings of each level of an effect.
    pub fn levels(&self, effect: &Effect) -> Vec<Moments> {
        Moments::by_group(self.cells.iter().copied(), &effect.level_of, effect.levels)
    }

    /// Whether all levels of each effect are equal in size, and no cell is missing.
    pub fn is_balanced(&self) -> bool {
        let is_even =
            |effect| self.levels(effect).windows(2).all(|two| two[0].count == two[1].count);
        let is_full = |levels: &[Effect]| levels[0].levels * levels[1].levels == self.cells.len();
        self.effects.iter().all(is_even) && (!self.is_crossed || is_full(&self.effects))
    }

    /// The sum of squares within cells, and its degrees of freedom.
    pub fn within(&self) -> (f64, f64) {
        let add =
            |sum: (f64, f64), cell: &Moments| (sum.0 + cell.squares, sum.1 + cell.count - 1.0);
        self.cells.iter().fold((0.0, 0.0), add)
    }
}
