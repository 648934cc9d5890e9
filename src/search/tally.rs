//! Positive numbers for some of the documents. Emptying it costs what filling it did, whatever the library's size.

pub struct Tally {
    /// By position.
    values: Vec<f32>,
    /// The first `count` are the positions that have a value.
    filled: Vec<u32>,
    count: usize,
}

impl Tally {
    pub fn new(documents: usize) -> Self {
        Self { values: vec![0.0; documents], filled: vec![0; documents + 1], count: 0 }
    }

    /// `change` gets zero the first time, and must give more.
    #[inline(always)]
    pub fn update(&mut self, position: usize, change: impl FnOnce(f32) -> f32) {
        let value = &mut self.values[position];
        // Written whether it is new or not, because the processor could not predict a branch on that.
        self.filled[self.count] = position as u32;
        self.count += usize::from(*value == 0.0);
        *value = change(*value);
    }

    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(usize, f32)) {
        for &position in &self.filled[..std::mem::take(&mut self.count)] {
            visit(position as usize, std::mem::take(&mut self.values[position as usize]));
        }
    }
}
