//! Finds the first NaN that a work-item stores without having been given one.

use clkernel_syntax::typed::{AddressSpace, BinaryOp, Extent};

use super::leaves;
use super::shared::SharedArray;
use super::uses::Uses;
use crate::ir::{
    Access, Block, Effect, ExprId, ExprKind, FunctionId, Module, Pool, Statement, StatementKind,
    Type,
};
use crate::plan::{Use, origin};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    let watcher = Watcher {
        uses: Uses::of(&module.pool),
        was_given: SharedArray::add(module, AddressSpace::Private, Type::BYTE, 1),
    };
    super::rewrite(module, |statement, function, pool, out| {
        watcher.statement(statement, function, pool, out);
    });

    let (entry, extent) = (module.entry_id(), module.entry().extent);
    let mut start = Block::new();
    for parameter in module.entry().parameters.clone() {
        let argument = module.pool.read(parameter);
        start.extend(watcher.note(argument, entry, extent, &mut module.pool));
    }
    module.start_with(start);
}

/// Whether the pass could find anything.
pub fn applies(module: &Module) -> bool {
    module.any(|it| stored(it).is_some_and(|value| module.pool.ty(value).integer().is_none()))
}

struct Watcher {
    uses: Uses,
    /// Whether the work-item has loaded a NaN, or been given one in another way.
    was_given: SharedArray,
}

impl Watcher {
    fn statement(
        &self,
        statement: Statement,
        function: FunctionId,
        pool: &mut Pool,
        out: &mut Block,
    ) {
        let extent = statement.extent;
        let mut expressions = statement.expressions().into_iter();
        if expressions.any(|id| may_spell_nan(id, pool)) {
            out.push(self.set(function, extent, pool));
        }
        out.extend(self.check(&statement, function, pool));

        let is_given = matches!(
            statement.kind,
            StatementKind::Load(..) | StatementKind::Builtin(_)
        );
        let given = statement.result().filter(|_| is_given);
        out.push(statement);
        if let Some(given) = given {
            let value = pool.read(given);
            out.extend(self.note(value, function, extent, pool));
        }
    }

    fn flag(&self, function: FunctionId, extent: Extent, pool: &mut Pool) -> Access {
        let index = pool.zero(Type::INT);
        self.was_given.access(function, index, extent, pool)
    }

    fn set(&self, function: FunctionId, extent: Extent, pool: &mut Pool) -> Statement {
        let (writes, flag) = (true, self.flag(function, extent, pool));
        StatementKind::Store(Access { writes, ..flag }, pool.integer(1, Type::BYTE)).at(extent)
    }

    fn note(
        &self,
        value: ExprId,
        function: FunctionId,
        extent: Extent,
        pool: &mut Pool,
    ) -> Option<Statement> {
        let holds_nan = holds_nan(value, true, pool)?;
        let set = vec![self.set(function, extent, pool)];
        Some(StatementKind::If(holds_nan, set, Block::new()).at(extent))
    }

    fn check(&self, store: &Statement, function: FunctionId, pool: &mut Pool) -> Option<Statement> {
        let (extent, site) = (store.extent, store.site()?);
        let is_nan = holds_nan(stored(store)?, false, pool)?;
        let word = pool.integer(origin::word(site.index())?.into(), Type::UINT);
        let fault = self.uses.fault(word, Use::Nan, Some(site), pool).at(extent);

        let was_given = pool.temporary("given", Type::BYTE);
        let load = StatementKind::Load(was_given, self.flag(function, extent, pool));
        let was_given = pool.read(was_given);
        let report = StatementKind::If(pool.not(was_given), vec![fault], Block::new());
        let then = vec![load.at(extent), report.at(extent)];
        Some(StatementKind::If(is_nan, then, Block::new()).at(extent))
    }
}

fn stored(statement: &Statement) -> Option<ExprId> {
    match &statement.kind {
        StatementKind::Store(_, value) => Some(*value),
        StatementKind::Builtin(call) => match &call.effect {
            Effect::Memory(access) if access.writes => call.values().next(),
            Effect::Pixel(pixel) if pixel.writes => call.values().last(),
            _ => None,
        },
        _ => None,
    }
}

/// Whether the text asks for a NaN, or makes a float of bits that may be one.
fn may_spell_nan(id: ExprId, pool: &Pool) -> bool {
    let spells = match pool.kind(id) {
        ExprKind::Literal(text) | ExprKind::Call(text, _) => {
            text == "NAN" || text == "nan" || text.starts_with("__builtin_nan")
        }
        ExprKind::Reinterpret(_) => pool.ty(id).integer().is_none(),
        _ => false,
    };
    spells || (pool.kind(id).operands().into_iter()).any(|operand| may_spell_nan(operand, pool))
}

/// A test for a NaN anywhere in a value, unless it has no floats. `in_doubt` is the answer for a
/// union or a long array.
fn holds_nan(value: ExprId, in_doubt: bool, pool: &mut Pool) -> Option<ExprId> {
    let ty = pool.ty(value);
    let tests: Vec<ExprId> = match pool.types.innermost(ty) {
        Type::Number(scalar, _) if !scalar.is_float() => return None,
        Type::Number(_, lanes) if !matches!(ty, Type::Array(..)) => (0..lanes)
            .map(|lane| {
                let lane = pool.lane(value, lane);
                pool.binary(BinaryOp::NotEqual, lane, lane)
            })
            .collect(),
        Type::Number(..) | Type::Record(_) => {
            const MOST_BYTES: u64 = 512;

            let members = leaves::members(ty, &pool.types);
            if members.is_empty() || pool.types.size(ty) > MOST_BYTES {
                return in_doubt.then(|| pool.integer(1, Type::INT));
            }
            let tests = members.into_iter().filter_map(|step| {
                let member = pool.part(value, step);
                holds_nan(member, in_doubt, pool)
            });
            tests.collect()
        }
        _ => return None,
    };
    (tests.into_iter()).reduce(|a, b| pool.binary(BinaryOp::Or, a, b))
}
