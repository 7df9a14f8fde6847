//! Decides whose turn it is among a few entrants, and which of them is fastest.
//!
//! Time depends on data, and devices are shared. So the entrants alternate, in an order that
//! changes with each round, and the holder stays unless another is clearly faster.

/// The entrant that is the best form so far.
pub(super) const HOLDER: usize = 0;

/// After each round but the last, an entrant leaves if even its best time is this many times the
/// leader's usual one.
const MARGINS: [f64; 6] = [4.0, 1.5, 1.25, 1.15, 1.1, 1.1];
const ROUNDS: usize = MARGINS.len() + 1;

/// Later rounds wait for the times of these, so that a slow entrant runs only so often. They do not
/// wait for each other, since the host may be far ahead of the device.
const OPENING_ROUNDS: usize = 2;

/// To replace a holder that has stayed in, an entrant must gain this much in this many rounds.
const CLEAR_GAIN: f64 = 1.03;
const ROUNDS_TO_WIN: usize = ROUNDS - 2;

pub(super) struct Heat {
    entrants: Vec<Entrant>,
    judged_rounds: usize,
}

#[derive(Clone, Default)]
struct Entrant {
    turns: usize,
    times: Vec<f64>,
    is_out: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Decision {
    /// The fastest entrant other than the holder, and its speed over the holder's, if any was timed.
    pub challenger: Option<(usize, f64)>,
    /// Whether that one replaces the holder.
    pub wins: bool,
}

impl Heat {
    pub(super) fn new(challengers: usize) -> Self {
        Self {
            entrants: vec![Entrant::default(); 1 + challengers],
            judged_rounds: 0,
        }
    }

    /// Who is to be timed next, and in which round. `None` while times are awaited.
    pub(super) fn next(&self) -> Option<(usize, usize)> {
        let count = self.entrants.len();
        let order = |&(index, entrant): &(usize, &Entrant)| {
            (entrant.turns, (index + entrant.turns) % count)
        };
        let (index, entrant) = self.remaining().min_by_key(order)?;
        let open_rounds = match self.judged_rounds < OPENING_ROUNDS {
            true => OPENING_ROUNDS,
            false => ROUNDS,
        };
        (entrant.turns < open_rounds).then_some((index, entrant.turns))
    }

    pub(super) fn note_turn(&mut self, entrant: usize) {
        self.entrants[entrant].turns += 1;
    }

    pub(super) fn note_time(&mut self, entrant: usize, time: f64) {
        self.entrants[entrant].times.push(time);
        self.judge();
    }

    /// Takes out an entrant that cannot be launched or timed. Without the holder, nobody can win.
    pub(super) fn withdraw(&mut self, entrant: usize) {
        let leaving = match entrant {
            HOLDER => &mut self.entrants[1..],
            _ => &mut self.entrants[entrant..=entrant],
        };
        leaving.fill(Entrant {
            is_out: true,
            ..Entrant::default()
        });
        self.judge();
    }

    /// The holder's usual time, once it has one.
    pub(super) fn pace(&self) -> Option<f64> {
        self.entrants[HOLDER].median()
    }

    pub(super) fn decision(&self) -> Option<Decision> {
        if self.remaining().count() > 1 && self.judged_rounds < ROUNDS {
            return None;
        }
        let holder = &self.entrants[HOLDER];
        let timed = (self.entrants.iter().enumerate().skip(1))
            .filter_map(|(index, entrant)| Some((entrant.is_out, entrant.median()?, index)));
        let fastest = timed.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let Some(((is_out, time, index), pace)) = fastest.zip(self.pace()) else {
            return Some(Decision {
                challenger: None,
                wins: false,
            });
        };
        let pairs = holder.times.iter().zip(&self.entrants[index].times);
        let won_rounds = pairs.filter(|&(holder, own)| *holder >= own * CLEAR_GAIN);
        Some(Decision {
            challenger: Some((index, pace / time)),
            wins: !is_out && (holder.is_out || won_rounds.count() >= ROUNDS_TO_WIN),
        })
    }

    fn remaining(&self) -> impl Iterator<Item = (usize, &Entrant)> {
        (self.entrants.iter().enumerate()).filter(|(_, entrant)| !entrant.is_out)
    }

    /// Drops the clear losers of a round whose times are all in.
    fn judge(&mut self) {
        let rounds = self
            .remaining()
            .map(|(_, entrant)| entrant.times.len())
            .min();
        let Some(rounds) = rounds.filter(|&rounds| rounds > self.judged_rounds) else {
            return;
        };
        self.judged_rounds = rounds;
        let Some(margin) = MARGINS.get(rounds - 1) else {
            return;
        };
        let medians = self.remaining().filter_map(|(_, entrant)| entrant.median());
        let limit = margin * medians.fold(f64::INFINITY, f64::min);
        for (index, entrant) in self.entrants.iter_mut().enumerate() {
            // One time says too little to give up a form that is known to be good.
            let is_spared = index == HOLDER && rounds < OPENING_ROUNDS;
            entrant.is_out |= !is_spared && entrant.times.iter().all(|&time| time > limit);
        }
    }
}

impl Entrant {
    fn median(&self) -> Option<f64> {
        let mut times = self.times.clone();
        times.sort_by(f64::total_cmp);
        times.get(times.len().checked_sub(1)? / 2).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The winner and the number of launches, if a launch takes `time(entrant, its number)`.
    fn run(challengers: usize, time: impl Fn(usize, usize) -> f64) -> (usize, usize) {
        let mut heat = Heat::new(challengers);
        for launch in 0.. {
            if let Some(Decision { challenger, wins }) = heat.decision() {
                return (
                    challenger.filter(|_| wins).map_or(HOLDER, |won| won.0),
                    launch,
                );
            }
            let (entrant, _) = heat.next().unwrap();
            heat.note_turn(entrant);
            heat.note_time(entrant, time(entrant, launch));
        }
        unreachable!()
    }

    #[test]
    fn clear_cases_end_early() {
        assert_eq!(run(2, |entrant, _| [1.0, 9.0, 5.0][entrant]), (HOLDER, 3));
        assert_eq!(run(2, |entrant, _| [2.0, 9.0, 1.0][entrant]), (2, 5));
    }

    #[test]
    fn only_a_clear_gain_replaces_the_holder() {
        assert_eq!(run(1, |entrant, _| [1.0, 0.99][entrant]), (HOLDER, 14));
        assert_eq!(run(1, |entrant, _| [1.0, 0.95][entrant]), (1, 14));
    }

    #[test]
    fn launches_that_differ_by_their_data_do_not_decide() {
        for heavy in 0..2 {
            let time = |_, launch| if launch % 2 == heavy { 1.4 } else { 1.0 };
            assert_eq!(run(1, time).0, HOLDER);
        }
        let one_stall = |_, launch| if launch == 0 { 100.0 } else { 1.0 };
        assert_eq!(run(1, one_stall).0, HOLDER);
    }

    #[test]
    fn later_rounds_wait_for_the_opening_times() {
        let mut heat = Heat::new(1);
        let order = std::iter::from_fn(|| {
            let (entrant, _) = heat.next()?;
            heat.note_turn(entrant);
            Some(entrant)
        });
        assert_eq!(Vec::from_iter(order), [0, 1, 1, 0]);
    }
}
