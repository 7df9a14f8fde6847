//! Polynomials with integer coefficients. An operation whose result would be too large fails.

const DEGREE: usize = 6;
const TERMS: usize = 24;

/// An integer that the proof has named.
///
/// Those that the host knows come first. The others follow in the order of their making, so each
/// is defined by lesser ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(u32);

const FIRST_UNKNOWN: u32 = 1 << 31;
const TWIN: u32 = 1 << 30;

impl Atom {
    const NONE: Self = Self(0);

    pub fn known(index: usize) -> Self {
        Self(index as u32 + 1)
    }

    pub fn unknown(index: usize) -> Self {
        Self(index as u32 + FIRST_UNKNOWN)
    }

    pub fn is_known(self) -> bool {
        self.0 < FIRST_UNKNOWN
    }

    /// Its place among the atoms of its kind.
    pub fn index(self) -> usize {
        (self.original().0 - if self.is_known() { 1 } else { FIRST_UNKNOWN }) as usize
    }

    /// What an unknown atom is for a second work-item. Twins come after all other atoms.
    pub fn twin(self) -> Self {
        Self(self.0 | TWIN)
    }

    pub fn is_twin(self) -> bool {
        self.0 & TWIN != 0
    }

    pub fn original(self) -> Self {
        Self(self.0 & !TWIN)
    }
}

/// A product of atoms, the greatest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Product([Atom; DEGREE]);

impl Product {
    const ONE: Self = Self([Atom::NONE; DEGREE]);

    pub fn atoms(&self) -> &[Atom] {
        let degree = self.0.iter().position(|&atom| atom == Atom::NONE);
        &self.0[..degree.unwrap_or(DEGREE)]
    }

    fn of(atoms: impl IntoIterator<Item = Atom>) -> Option<Self> {
        let mut product = Self::ONE;
        for (place, atom) in atoms.into_iter().enumerate() {
            *product.0.get_mut(place)? = atom;
        }
        product.0.sort_unstable_by(|a, b| b.cmp(a));
        Some(product)
    }

    /// What is left if it is divided by `other`.
    fn without(&self, other: &Self) -> Option<Self> {
        let mut atoms = self.atoms().to_vec();
        for atom in other.atoms() {
            atoms.remove(atoms.iter().position(|own| own == atom)?);
        }
        Self::of(atoms)
    }

    fn renamed(&self, rename: impl Fn(Atom) -> Atom) -> Self {
        Self::of(self.atoms().iter().copied().map(rename)).expect("as many atoms as before")
    }

    fn filtered(&self, keep: impl Fn(Atom) -> bool) -> Self {
        let kept = self.atoms().iter().copied().filter(|&atom| keep(atom));
        Self::of(kept).expect("no more atoms than before")
    }
}

/// Terms without a zero coefficient, the greatest product first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(Vec<(Product, i128)>);

impl From<i128> for Polynomial {
    fn from(value: i128) -> Self {
        Self(Vec::from_iter(
            (value != 0).then_some((Product::ONE, value)),
        ))
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Self {
        let mut product = Product::ONE;
        product.0[0] = atom;
        Self(vec![(product, 1)])
    }
}

impl Polynomial {
    fn collect(mut terms: Vec<(Product, i128)>) -> Option<Self> {
        terms.sort_unstable_by_key(|term| std::cmp::Reverse(term.0));

        let mut merged: Vec<(Product, i128)> = Vec::with_capacity(terms.len());
        for (product, coefficient) in terms {
            match merged.last_mut() {
                Some(last) if last.0 == product => last.1 = last.1.checked_add(coefficient)?,
                _ => merged.push((product, coefficient)),
            }
        }
        merged.retain(|term| term.1 != 0);

        // The room that is left lets a polynomial be negated, and a small number added to it.
        let modest = merged.iter().all(|term| term.1.unsigned_abs() < 1 << 120);
        (modest && merged.len() <= TERMS).then_some(Self(merged))
    }

    pub fn terms(&self) -> &[(Product, i128)] {
        &self.0
    }

    pub fn as_constant(&self) -> Option<i128> {
        match self.0[..] {
            [] => Some(0),
            [(Product::ONE, value)] => Some(value),
            _ => None,
        }
    }

    /// The term without atoms.
    pub fn constant(&self) -> i128 {
        let last = self.0.last().filter(|term| term.0 == Product::ONE);
        last.map_or(0, |term| term.1)
    }

    pub fn is_multiple_of(&self, unit: i128) -> bool {
        self.0.iter().all(|term| term.1 % unit == 0)
    }

    pub fn as_atom(&self) -> Option<Atom> {
        match &self.0[..] {
            [(product, 1)] if product.atoms().len() == 1 => Some(product.0[0]),
            _ => None,
        }
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.iter().flat_map(|term| term.0.atoms()).copied()
    }

    /// The greatest atom, unless the host knows them all.
    pub fn newest(&self) -> Option<Atom> {
        let greatest = self.0.first()?.0.0[0];
        (!greatest.is_known()).then_some(greatest)
    }

    pub fn is_known(&self) -> bool {
        self.newest().is_none()
    }

    pub fn negated(&self) -> Self {
        Self(self.0.iter().map(|&(product, c)| (product, -c)).collect())
    }

    /// With a number of at most 65 bits added.
    pub fn shifted(&self, by: i128) -> Self {
        let mut terms = self.0.clone();
        match terms.last_mut() {
            Some((Product::ONE, constant)) => *constant += by,
            _ => terms.push((Product::ONE, by)),
        }
        terms.pop_if(|term| term.1 == 0);
        Self(terms)
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::collect([&self.0[..], &other.0[..]].concat())
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.negated())
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut terms = Vec::with_capacity(self.0.len() * other.0.len());
        for (a, first) in &self.0 {
            for (b, second) in &other.0 {
                let product = Product::of(a.atoms().iter().chain(b.atoms()).copied())?;
                terms.push((product, first.checked_mul(*second)?));
            }
        }
        Self::collect(terms)
    }

    /// `(c, r)` such that it is `c * atom + r`, and neither holds the atom.
    pub fn split(&self, atom: Atom) -> Option<(Self, Self)> {
        let (mut factor, mut rest) = (Vec::new(), Vec::new());
        for &(product, coefficient) in &self.0 {
            match product.atoms().iter().filter(|&&a| a == atom).count() {
                0 => rest.push((product, coefficient)),
                1 => factor.push((product.filtered(|a| a != atom), coefficient)),
                _ => return None,
            }
        }
        Some((Self::collect(factor)?, Self(rest)))
    }

    pub fn substituted(&self, atom: Atom, value: &Self) -> Option<Self> {
        let (factor, rest) = self.split(atom)?;
        factor.times(value)?.plus(&rest)
    }

    /// The same for a second work-item, which shares the known atoms and the `agreed` ones.
    pub fn twin(&self, agreed: &[Atom]) -> Self {
        let is_shared = |atom: Atom| atom.is_known() || agreed.contains(&atom);
        let mut twin = self.clone();
        for (product, _) in &mut twin.0 {
            *product = product.renamed(|atom| if is_shared(atom) { atom } else { atom.twin() });
        }
        twin.0
            .sort_unstable_by_key(|term| std::cmp::Reverse(term.0));
        twin
    }

    /// With the twins of the `agreed` atoms replaced by those.
    pub fn untwinned(&self, agreed: &[Atom]) -> Option<Self> {
        let rename = |atom: Atom| match atom.original() {
            original if agreed.contains(&original) => original,
            _ => atom,
        };
        let terms = self.0.iter().map(|term| (term.0.renamed(rename), term.1));
        Self::collect(terms.collect())
    }

    /// `(q, r)` such that it is `q * divisor + r`, and the divisor's greatest term divides none of `r`.
    pub fn divided(&self, divisor: &Self) -> Option<(Self, Self)> {
        let (leading, by) = divisor.0.first()?;
        let (mut quotient, mut rest) = (Self::default(), self.clone());
        while let Some(term) = rest.0.iter().find_map(|(product, coefficient)| {
            (coefficient % by == 0).then_some((product.without(leading)?, coefficient / by))
        }) {
            let term = Self(vec![term]);
            rest = rest.minus(&term.times(divisor)?)?;
            quotient = quotient.plus(&term)?;
        }
        Some((quotient, rest))
    }

    /// The sum of positive multiples of both that lacks the atom, if its factors are constants of
    /// opposite signs.
    pub fn cancelled(&self, other: &Self, atom: Atom) -> Option<Self> {
        let ((a, first), (b, second)) = (self.split(atom)?, other.split(atom)?);
        let (a, b) = (a.as_constant()?, b.as_constant()?);
        let sum = first
            .times(&b.abs().into())?
            .plus(&second.times(&a.abs().into())?)?;
        (a.signum() == -b.signum()).then(|| sum.reduced())
    }

    /// The number by which `other` must be multiplied to give this.
    pub fn ratio(&self, other: &Self) -> Option<i128> {
        let ratio = self.0.first()?.1 / other.0.first()?.1;
        (other.times(&ratio.into())? == *self).then_some(ratio)
    }

    /// The smallest polynomial that is at most zero for just the same integers.
    pub fn reduced(&self) -> Self {
        let variable = self.0.iter().filter(|term| term.0 != Product::ONE);
        let divisor = variable.fold(0, |divisor, term| gcd(divisor, term.1.abs()));
        if divisor <= 1 {
            return self.clone();
        }
        let round_up = |&(product, c): &(Product, i128)| (product, -(-c).div_euclid(divisor));
        Self(
            self.0
                .iter()
                .map(round_up)
                .filter(|term| term.1 != 0)
                .collect(),
        )
    }

    /// For each product of the atoms that vary, and for none, the polynomial that multiplies it.
    pub fn factors(&self, varies: impl Fn(Atom) -> bool) -> Vec<(Product, Self)> {
        let varying = |term: &(Product, i128)| term.0.filtered(&varies);
        let mut terms = self.0.clone();
        terms.sort_by_key(varying);

        let groups = terms.chunk_by(|a, b| varying(a) == varying(b));
        let fixed = |term: &(Product, i128)| (term.0.filtered(|atom| !varies(atom)), term.1);
        groups
            .map(|group| (varying(&group[0]), Self(group.iter().map(fixed).collect())))
            .collect()
    }

    /// A guess at its sign, taking atoms for positive, and the newest for the largest.
    pub fn looks_positive(&self) -> bool {
        let mut variable = self.0.iter().filter(|term| term.0 != Product::ONE);
        match self.as_constant() {
            Some(value) => value > 0,
            None => {
                let degree = variable.clone().map(|term| term.0.atoms().len()).max();
                variable.any(|term| Some(term.0.atoms().len()) == degree && term.1 > 0)
            }
        }
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
