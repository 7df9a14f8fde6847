//! Works on accesses that lie constant distances apart: they share one address calculation, loads of
//! one element are merged, and accesses to neighbouring elements become one of a vector.
//!
//! Buffers do not overlap, so only accesses to the same object can get in each other's way.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::{mem, slice};

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::AddressSpace;

use crate::analysis::Affine;
use crate::ir::{
    Access, Block, ExprId, ExprKind, Module, ObjectId, Pool, SiteId, Statement, StatementKind,
    Step, Type, outward_jumps, visit,
};
use crate::transformation::Transformation;

/// Gives the sites of the vector accesses, with their objects. Those in `left_narrow` get none.
pub fn run(
    module: &mut Module,
    offsets: &HashMap<SiteId, Affine>,
    transformation: &Transformation,
    left_narrow: &HashSet<ObjectId>,
) -> Vec<(SiteId, ObjectId)> {
    let mut widener = Widener {
        pool: &mut module.pool,
        offsets,
        transformation,
        left_narrow,
        vectors: Vec::new(),
    };
    for function in &mut module.functions {
        widener.block(&mut function.body);
    }
    widener.vectors
}

struct Widener<'a> {
    pool: &'a mut Pool,
    offsets: &'a HashMap<SiteId, Affine>,
    transformation: &'a Transformation,
    left_narrow: &'a HashSet<ObjectId>,
    vectors: Vec<(SiteId, ObjectId)>,
}

/// Loads, or stores, that lie constant distances apart and can be moved next to each other.
struct Family {
    object: ObjectId,
    ty: Type,
    writes: bool,
    /// The offset that they share, with a constant of 0.
    base: Affine,
    /// By the bytes from `base`, the places of the statements in their block.
    members: BTreeMap<i128, Vec<usize>>,
}

impl Widener<'_> {
    fn block(&mut self, block: &mut Block) {
        for inner in block.iter_mut().flat_map(Statement::blocks_mut) {
            self.block(inner);
        }
        let mut replacements: HashMap<usize, Block> = HashMap::new();
        let mut prefixes: HashMap<usize, Block> = HashMap::new();
        for family in self.families(block) {
            let base = self.share_base(&family, block);
            for (start, lanes) in self.chunks(&family) {
                self.merge(&family, start, lanes, block, &mut replacements);
            }
            prefixes.extend(base);
        }
        for (place, statement) in mem::take(block).into_iter().enumerate() {
            block.extend(prefixes.remove(&place).unwrap_or_default());
            block.extend(
                replacements
                    .remove(&place)
                    .unwrap_or_else(|| vec![statement]),
            );
        }
    }

    fn families(&self, block: &Block) -> Vec<Family> {
        let (mut open, mut closed): (Vec<Family>, Vec<Family>) = Default::default();
        for (place, statement) in block.iter().enumerate() {
            let own = self.family_of(statement, place);
            let (ended, kept) = open
                .into_iter()
                .partition(|family| self.ends(family, statement, own.as_ref()));
            closed.extend::<Vec<_>>(ended);
            open = kept;

            let Some(own) = own else { continue };
            match open.iter_mut().find(|family| family.is_like(&own)) {
                Some(family) => own
                    .members
                    .into_keys()
                    .for_each(|at| family.members.entry(at).or_default().push(place)),
                None => open.push(own),
            }
        }
        closed.append(&mut open);
        closed
    }

    fn family_of(&self, statement: &Statement, place: usize) -> Option<Family> {
        let (StatementKind::Load(_, access) | StatementKind::Store(access, _)) = &statement.kind
        else {
            return None;
        };
        let (object, offset) = (
            self.pool.object_of(access.region)?,
            self.offsets.get(&access.site)?,
        );
        let is_plain =
            !access.volatile && access.path.is_empty() && matches!(access.ty, Type::Number(..));
        (is_plain && self.pool.objects[object].space != AddressSpace::Private).then(|| Family {
            object,
            ty: access.ty,
            writes: access.writes,
            base: Affine {
                constant: 0,
                ..offset.clone()
            },
            members: [(offset.constant, vec![place])].into(),
        })
    }

    /// Whether a family's accesses may not be moved across this statement.
    fn ends(&self, family: &Family, statement: &Statement, own: Option<&Family>) -> bool {
        if let Some(own) = own.filter(|own| family.is_like(own)) {
            let size = self.pool.types.size(own.ty) as i128;
            let overlaps = |at: &i128| {
                family
                    .members
                    .range(at - size + 1..at + size)
                    .next()
                    .is_some()
            };
            return own.writes && own.members.keys().any(overlaps);
        }
        let mut ends =
            !statement.blocks().is_empty() && !outward_jumps(slice::from_ref(statement)).is_empty();
        visit(slice::from_ref(statement), &mut |inner| {
            ends |= match (&inner.kind, inner.access()) {
                (StatementKind::Exit(_), _) => statement.blocks().is_empty(),
                (StatementKind::Loop(_) | StatementKind::Call(..), _) => true,
                (_, Some(access)) => {
                    let is_same = self
                        .pool
                        .object_of(access.region)
                        .is_none_or(|object| object == family.object);
                    is_same && (access.writes || family.writes) || inner.communicates()
                }
                _ => inner.group().is_some() || inner.effect().is_some(),
            };
        });
        ends
    }

    /// Gives all members the first one's indices, plus a constant, which costs an instruction nothing.
    /// Returns the place of that member, and the statements that must precede it.
    fn share_base(&mut self, family: &Family, block: &mut Block) -> Option<(usize, Block)> {
        let members = || {
            (family.members.iter())
                .flat_map(|(&at, places)| places.iter().map(move |&place| (place, at)))
        };
        let (first, first_at) = members().min().filter(|_| family.members.len() > 1)?;
        let mut base = block[first].access()?.offset.clone();
        let mut prefix = Block::new();
        for term in &mut base.terms {
            let kept = self.pool.temporary("base", self.pool.ty(term.index));
            prefix.push(StatementKind::assign(kept, term.index).at(block[first].extent));
            term.index = self.pool.read(kept);
        }
        for (place, at) in members() {
            let offset = &mut block[place].access_mut()?.offset;
            offset.clone_from(&base);
            offset.constant = base.constant.wrapping_add((at - first_at) as i64);
        }
        Some((first, prefix))
    }

    /// The start and the lanes of each access that takes the place of several.
    fn chunks(&self, family: &Family) -> Vec<(i128, u8)> {
        let size = self.pool.types.size(family.ty) as i128;
        let may_widen = family.ty.lanes() == 1
            && family.ty != Type::Number(Scalar::Half, 1)
            && !self.left_narrow.contains(&family.object);
        let fits = |start: i128, lanes: u8| {
            let bytes = size * i128::from(lanes);
            let is_aligned = start % bytes == 0 && family.base.common_factor(bytes) == bytes;
            bytes <= self.transformation.vector_bytes.into()
                && (is_aligned || !self.transformation.aligns_vectors)
                && (0..lanes).all(|lane| {
                    family
                        .members
                        .contains_key(&(start + size * i128::from(lane)))
                })
        };

        let (mut chunks, mut covered) = (Vec::new(), i128::MIN);
        for (&start, places) in &family.members {
            let lanes = [16, 8, 4, 2]
                .into_iter()
                .find(|&lanes| may_widen && fits(start, lanes));
            if let Some(lanes) = lanes
                .or((places.len() > 1).then_some(1))
                .filter(|_| start >= covered)
            {
                chunks.push((start, lanes));
                covered = start + size * i128::from(lanes);
            }
        }
        chunks
    }

    fn merge(
        &mut self,
        family: &Family,
        start: i128,
        lanes: u8,
        block: &Block,
        replacements: &mut HashMap<usize, Block>,
    ) {
        let size = self.pool.types.size(family.ty) as i128;
        let places = |lane: u8| {
            family.members[&(start + size * i128::from(lane))]
                .iter()
                .map(move |&place| (place, lane))
        };
        let members: Vec<(usize, u8)> = (0..lanes).flat_map(places).collect();
        // Loads move up to the first of them, and stores down to the last.
        let anchor = if family.writes {
            members.iter().max()
        } else {
            members.iter().min()
        };
        let Some((&(anchor, lane), access)) =
            anchor.and_then(|anchor| Some((anchor, block[anchor.0].access()?)))
        else {
            return;
        };
        let access = self.widened(access, family.object, lane, lanes);
        let whole = if lanes == 1 {
            family.ty
        } else {
            family.ty.with_lanes(lanes)
        };
        let extent = block[anchor].extent;

        if family.writes {
            let parts = members.iter().map(|&(place, _)| {
                let part = self.pool.temporary("part", family.ty);
                let value = block[place].expressions()[0];
                replacements.insert(
                    place,
                    vec![StatementKind::assign(part, value).at(block[place].extent)],
                );
                self.pool.read(part)
            });
            let parts = ExprKind::Vector(parts.collect());
            let vector = self.pool.add(parts, whole);
            let value = self.reinterpreted(vector, access.ty);
            replacements
                .entry(anchor)
                .or_default()
                .push(StatementKind::Store(access, value).at(extent));
        } else {
            let loaded = self.pool.temporary("loaded", access.ty);
            replacements.insert(anchor, vec![StatementKind::Load(loaded, access).at(extent)]);
            for (place, lane) in members {
                let value = self.pool.read(loaded);
                let mut value = self.reinterpreted(value, whole);
                if lanes > 1 {
                    value = self.pool.part(value, Step::Lanes(vec![lane]));
                }
                let assignment = block[place]
                    .result()
                    .map(|result| StatementKind::assign(result, value).at(block[place].extent));
                replacements.entry(place).or_default().extend(assignment);
            }
        }
    }

    /// The access to a whole vector, of which `narrow` reaches this lane.
    fn widened(&mut self, narrow: &Access, object: ObjectId, lane: u8, lanes: u8) -> Access {
        let mut access = narrow.clone();
        if lanes == 1 {
            return access;
        }
        let size = self.pool.types.size(narrow.ty);
        access.offset.constant -= i64::from(lane) * size.cast_signed();
        access.extent = size * u64::from(lanes);
        access.ty = narrow.ty.with_lanes(lanes);
        if self.transformation.aligns_vectors {
            access.align = access.extent;
            self.pool.casts.raised_align = self.pool.casts.raised_align.max(access.align);
            // NVIDIA's compiler moves a vector of bytes one by one.
            if size == 1 && lanes >= 4 {
                access.ty = Type::UINT.with_lanes(lanes / 4);
            }
        }
        self.vectors.push((access.site, object));
        access
    }

    fn reinterpreted(&mut self, value: ExprId, ty: Type) -> ExprId {
        match self.pool.ty(value) == ty {
            true => value,
            false => self.pool.add(ExprKind::Reinterpret(value), ty),
        }
    }
}

impl Family {
    fn is_like(&self, other: &Self) -> bool {
        (self.object, self.ty, self.writes, &self.base)
            == (other.object, other.ty, other.writes, &other.base)
    }
}
