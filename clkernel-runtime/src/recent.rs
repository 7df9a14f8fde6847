//! What is kept for each set of `BuildOptions`, up to a bound.

use crate::BuildOptions;

/// For one program in one context, and for one kernel in one queue.
const MAX_OPTION_SETS: usize = 512;

/// The most recently used comes last.
pub(crate) struct Recent<T>(Vec<(BuildOptions, T)>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Recent<T> {
    pub(crate) fn get(&mut self, options: &BuildOptions) -> Option<&mut T> {
        let index = self.0.iter().rposition(|(known, _)| known == options)?;
        self.0[index..].rotate_left(1);
        self.0.last_mut().map(|(_, value)| value)
    }

    /// Drops the least recently used if there are too many.
    pub(crate) fn insert(&mut self, options: &BuildOptions, value: T) {
        if self.0.len() == MAX_OPTION_SETS {
            self.0.remove(0);
        }
        self.0.push((options.clone(), value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_goes_first() {
        let options = |n: usize| BuildOptions::new().define("N", n);
        let mut recent = Recent::default();
        for n in 0..MAX_OPTION_SETS + 2 {
            recent.insert(&options(n), n);
            assert_eq!(recent.get(&options(0)), Some(&mut 0));
        }
        let kept = [1, 2, 3].map(|n| recent.get(&options(n)).copied());
        assert_eq!(kept, [None, None, Some(3)]);
    }
}
