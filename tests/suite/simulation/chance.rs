use fastrand::Rng;

/// The throws that calls are made up from.
pub trait Chance {
    fn random(&mut self) -> &mut Rng;

    fn one_in(&mut self, count: u8) -> bool {
        self.random().u8(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random().usize(..choices.len())]
    }

    fn sometimes<T: Copy>(&mut self, one_in: u8, choices: &[T]) -> Option<T> {
        self.one_in(one_in).then(|| self.pick(choices))
    }
}
