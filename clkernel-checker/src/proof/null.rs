//! Pointers that are null on some paths, and the tests that rule those paths out.

use std::rc::Rc;

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::AddressSpace;

use super::atom::{Case, Fact, Meaning};
use super::condition::Condition;
use super::polynomial::{Atom, Polynomial};
use super::value::{Integer, Value};
use super::walk::Walker;
use crate::ir::{ExprId, ExprKind, ObjectId, RegionPart, Type};

/// If `known` holds, this is the null region where `is_set` is 0, and else one of the objects.
#[derive(Clone, Debug, PartialEq)]
pub struct Nullable {
    pub objects: Rc<[ObjectId]>,
    pub known: Condition,
    pub is_set: Integer,
}

impl Nullable {
    /// In other address spaces, some devices have a null pointer whose address is not 0.
    pub fn null(space: AddressSpace) -> Value {
        if !matches!(space, AddressSpace::Global | AddressSpace::Constant) {
            return Value::Other;
        }
        Value::Nullable(Rc::new(Self {
            objects: [].into(),
            known: Condition::TRUE,
            is_set: Integer::exactly(0),
        }))
    }

    pub fn of(region: &Value) -> Option<Self> {
        match region {
            Value::Nullable(nullable) => Some(Self::clone(nullable)),
            Value::Region(objects, known) => Some(Self {
                objects: objects.clone(),
                known: *known,
                is_set: Integer::exactly(1),
            }),
            _ => None,
        }
    }
}

impl Walker<'_> {
    /// The region of an access, with the condition that it is not null here.
    pub fn dereferenced(&mut self, region: ExprId) -> Value {
        match self.evaluate(region) {
            Value::Nullable(region) => {
                let is_set = self.at_least(&region.is_set, 1);
                Value::Region(region.objects.clone(), self.both(region.known, is_set))
            }
            other => other,
        }
    }

    /// The number that a pointer is converted to, if it may be null. Where that is not zero, the
    /// region is set.
    pub fn nullable_address(&mut self, start: ExprId, offset: Option<ExprId>) -> Option<Value> {
        let ExprKind::RegionPart(RegionPart::Address, region) = *self.pool.kind(start) else {
            return None;
        };
        let Value::Nullable(region) = self.evaluate(region) else {
            return None;
        };
        let is_set = region.is_set.polynomial.as_atom()?;
        if let Some(offset) = offset {
            let offset = self.evaluate(offset);
            let offset = self.modular(&offset, Scalar::Ulong);
            self.vanishes_with(&offset, is_set)?;
        }

        let is_set = Polynomial::from(is_set);
        let address = (self.solver.atoms).unknown(Type::limits(Scalar::Ulong), Meaning::Bounded);
        let cases = [
            (Integer::exactly(0), is_set.clone()),
            (Integer::exactly(address), is_set.negated().shifted(1)),
        ];
        let cases = cases.map(|(value, fact)| Case {
            value,
            facts: vec![Fact::certain(fact)],
        });
        let number = self.one_of(cases.into(), Scalar::Ulong);
        (region.known == Condition::TRUE).then(|| number.into())
    }

    /// Succeeds if the offset is zero on each path on which `is_set` may be.
    fn vanishes_with(&self, offset: &Integer, is_set: Atom) -> Option<()> {
        let cases = |atom: Atom| match &self.solver.atoms.about(atom).meaning {
            Meaning::Cases(cases) => Some(cases),
            _ => None,
        };
        let join = self.joined_at.get(&is_set)?;
        let of_join = |atom: &Atom| self.joined_at.get(atom) == Some(join);

        for (path, case) in cases(is_set)?.iter().enumerate() {
            if case.value.as_constant() == Some(1) {
                continue;
            }
            let mut there = offset.polynomial.clone();
            for atom in offset.polynomial.atoms().filter(of_join) {
                let value = cases(atom)?.get(path)?.value.as_constant()?;
                there = there.substituted(atom, &value.into())?;
            }
            there.as_constant().filter(|&offset| offset == 0)?;
        }
        (offset.provided == Condition::TRUE).then_some(())
    }
}
