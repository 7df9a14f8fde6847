//! The one place that decides how an access is checked.
//!
//! The index is worked out once, for both the test and the access. An access that fails is left
//! out, and what it would have given is zero.

use std::mem;

use clkernel_syntax::typed::{BinaryOp, Extent};

use super::{Context, subscripts};
use crate::ir::{
    Access, Block, Effect, ExprId, ExprKind, Fault, Home, Label, Module, Offset, Operand, Pixel,
    Pool, RegionPart, SiteId, Statement, StatementKind, Type,
};
use crate::plan::word;
use crate::variant::Safeguard;

pub fn run(module: &mut Module, context: &mut Context) {
    context.clearances.revoke_outdated(module);

    // A CPU runs a loop fastest if a fault leaves it. A GPU does if nothing does.
    let leaves = context.variant.driver.cpu && !context.reach.kernel().synchronizes_any();
    let entry = module.entry_id();
    let has_members = (module.pool.objects.iter()).any(|(_, object)| match &object.home {
        Home::Variable(_, path) => !path.is_empty(),
        home => *home == Home::Member,
    });
    let mut checker = Checker {
        pool: &mut module.pool,
        context,
        aligns_by_address: has_members || module.harness.has_unaligned_buffers,
        exit: None,
    };

    for (index, function) in module.functions.iter_mut().enumerate() {
        checker.exit = (leaves && index == entry).then_some(function.exit);
        checker.block(&mut function.body);
    }
}

struct Checker<'a, 'b> {
    pool: &'a mut Pool,
    context: &'a mut Context<'b>,
    /// Some objects start wherever their struct or view does, so an offset tells nothing of alignment.
    aligns_by_address: bool,
    /// Where a work-item goes when it has faulted, if it does not go on.
    exit: Option<Label>,
}

/// A condition that must hold, and the fault to record if it does not.
struct Requirement {
    holds: ExprId,
    fault: Fault,
}

impl Checker<'_, '_> {
    fn block(&mut self, block: &mut Block) {
        for mut statement in mem::take(block) {
            for inner in statement.blocks_mut() {
                self.block(inner);
            }
            if statement.site().is_none() {
                block.push(statement);
            } else if self.context.may_fault(&statement) || self.context.variant.switches.audit {
                let requirements = self.requirements(&mut statement, block);
                self.guard(statement, requirements, block);
            } else {
                block.push(self.with_single_index(statement));
            }
        }
    }

    fn with_single_index(&mut self, proved: Statement) -> Statement {
        let mut statement = proved.clone();
        if let Some(access) = statement.access_mut() {
            access.offset = Offset::of(self.index(access), self.pool.unit(access));
        }
        self.context.clearances.carry_over(&proved, &statement);
        statement
    }

    /// Computes a statement's index once, by statements that it adds to `out`.
    fn requirements(&mut self, statement: &mut Statement, out: &mut Block) -> Vec<Requirement> {
        let may_fault = self.context.may_fault(statement);
        let flags = if may_fault { 0 } else { word::WAS_PROVED };
        let extent = statement.extent;

        if let Some(access) = statement.access_mut() {
            let index = self.index(access);
            let index = self.pool.convert(index, Type::ULONG);
            let index = self.keep("index", index, extent, out);
            let requirement = self.memory(access, index, flags);
            access.offset = Offset::of(index, self.pool.unit(access));
            return Vec::from_iter(requirement);
        }

        if let StatementKind::Builtin(call) = &mut statement.kind
            && let Effect::Pixel(pixel) = &call.effect
            && let [Operand::Value(image), Operand::Value(coordinate), ..] = &mut call.operands[..]
            && self.context.variant.has(Safeguard::Images)
        {
            *coordinate = self.keep("pixel", *coordinate, extent, out);
            return self.pixel(pixel, *image, *coordinate, flags);
        }
        Vec::new()
    }

    /// The offset in the access's units. A lone index keeps its own type, as the user wrote it.
    fn index(&mut self, access: &Access) -> ExprId {
        let unit = self.pool.unit(access);
        match (&access.offset.terms[..], access.offset.constant) {
            ([term], 0) if term.stride == unit.cast_signed() => term.index,
            ([], bytes) => {
                let count = i128::from(bytes) / i128::from(unit);
                let ty = if i32::try_from(count).is_ok() {
                    Type::INT
                } else {
                    Type::LONG
                };
                self.pool.integer(count, ty)
            }
            // Intel's CPU compiler sees that neighbours touch neighbouring elements only in an `int`.
            _ if self.context.is_small(access) => self.pool.units(&access.offset, unit, Type::INT),
            _ => self.pool.units(&access.offset, unit, Type::ULONG),
        }
    }

    fn keep(&mut self, name: &str, value: ExprId, extent: Extent, out: &mut Block) -> ExprId {
        let is_stable = match *self.pool.kind(value) {
            ExprKind::Read(variable) => !self.pool.variables[variable].volatile,
            ref other => matches!(other, ExprKind::Integer(_)),
        };
        if is_stable {
            return value;
        }
        let kept = self.pool.temporary(name, self.pool.ty(value));
        out.push(StatementKind::assign(kept, value).at(extent));
        self.pool.read(kept)
    }

    fn memory(&mut self, access: &Access, index: ExprId, flags: u32) -> Option<Requirement> {
        let tests = [self.within(access, index), self.aligned(access, index)];
        let holds = tests
            .into_iter()
            .flatten()
            .reduce(|a, b| self.pool.binary(BinaryOp::And, a, b))?;
        if let Some(packed) = subscripts::packed(self.pool, access) {
            let flags = flags | word::HAS_SUBSCRIPTS;
            return Some(requirement(holds, access.site, flags, packed, index));
        }
        let object = self.pool.add(
            ExprKind::RegionPart(RegionPart::Id, access.region),
            Type::UINT,
        );
        Some(requirement(holds, access.site, flags, object, index))
    }

    fn within(&mut self, access: &Access, index: ExprId) -> Option<ExprId> {
        let variant = self.context.variant;
        let unit = self.pool.unit(access);
        let part = if access.writes && variant.has(Safeguard::ReadOnly) {
            RegionPart::Writable(unit)
        } else {
            RegionPart::Readable(unit)
        };
        let room = self
            .pool
            .add(ExprKind::RegionPart(part, access.region), Type::ULONG);
        if !variant.has(Safeguard::Bounds) {
            return access
                .writes
                .then(|| self.pool.binary_with(BinaryOp::NotEqual, room, 0));
        }

        let starts_within = self.pool.binary(BinaryOp::Less, index, room);
        let units = self.pool.extent(access) / unit;
        if units == 1 {
            return Some(starts_within);
        }
        let left = self.pool.binary(BinaryOp::Subtract, room, index);
        let ends_within = self
            .pool
            .binary_with(BinaryOp::GreaterEqual, left, units.into());
        Some(self.pool.binary(BinaryOp::And, starts_within, ends_within))
    }

    fn aligned(&mut self, access: &Access, index: ExprId) -> Option<ExprId> {
        let modulus = self.pool.modulus(access)?;
        let by_address = self.aligns_by_address && !self.pool.types.is_sealed(access.ty);
        let unit = self.pool.unit(access);
        // A sum that wraps stays a multiple only of powers of two.
        let evident = unit.is_multiple_of(modulus)
            || modulus.is_power_of_two() && access.offset.is_multiple_of(modulus);
        if evident && !by_address || !self.context.variant.has(Safeguard::Alignment) {
            return None;
        }

        let mut bytes = self.pool.units(&Offset::of(index, unit), 1, Type::ULONG);
        if by_address {
            let start = ExprKind::RegionPart(RegionPart::Address, access.region);
            let start = self.pool.add(start, Type::ULONG);
            bytes = self.pool.binary(BinaryOp::Add, start, bytes);
        }
        let excess = self
            .pool
            .binary_with(BinaryOp::Remainder, bytes, modulus.into());
        Some(self.pool.binary_with(BinaryOp::Equal, excess, 0))
    }

    fn pixel(
        &mut self,
        pixel: &Pixel,
        image: ExprId,
        coordinate: ExprId,
        flags: u32,
    ) -> Vec<Requirement> {
        let mut requirements = Vec::new();
        for (lane, &axis) in (0..).zip(pixel.axes) {
            let position = self.pool.lane(coordinate, lane);
            let size = self.pool.add(ExprKind::ImageSize(axis, image), Type::INT);
            let size = self.pool.convert(size, Type::UINT);
            let unsigned = self.pool.convert(position, Type::UINT);
            let holds = self.pool.binary(BinaryOp::Less, unsigned, size);

            let index = self.pool.convert(position, Type::ULONG);
            let flags = flags | u32::from(lane) << word::AXIS_SHIFT;
            requirements.push(requirement(holds, pixel.site, flags, size, index));
        }
        requirements
    }

    fn guard(&mut self, mut statement: Statement, requirements: Vec<Requirement>, out: &mut Block) {
        let extent = statement.extent;
        if let Some(result) = statement.result().filter(|_| !requirements.is_empty()) {
            let zero = self.pool.zero(self.pool.variables[result].ty);
            out.push(StatementKind::assign(result, zero).at(extent));
        }
        let clearances = &mut self.context.clearances;
        clearances.grant_checked(
            &statement,
            requirements.iter().map(|each| each.holds).collect(),
        );

        for Requirement { holds, mut fault } in requirements.into_iter().rev() {
            fault.site = clearances.original(fault.site);
            let mut otherwise = vec![StatementKind::Fault(fault).at(extent)];
            otherwise.extend(self.exit.map(|exit| StatementKind::Exit(exit).at(extent)));
            statement = StatementKind::If(holds, vec![statement], otherwise).at(extent);
        }
        out.push(statement);
    }
}

fn requirement(
    holds: ExprId,
    site: SiteId,
    flags: u32,
    object: ExprId,
    index: ExprId,
) -> Requirement {
    let fault = Fault {
        site,
        flags,
        object,
        index,
    };
    Requirement { holds, fault }
}
