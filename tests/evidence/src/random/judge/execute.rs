//! Statements, for the work-items of one group together.

use super::value::Value;
use super::{Machine, Verdict};
use crate::random::tree::{Binary, Expr, Int, Loop, LoopForm, Statement, Variable};

/// Indices of work-items in their group.
type Items = Vec<usize>;

/// The work-items that have jumped out of a block.
#[derive(Default)]
pub struct Jumps {
    broke: Items,
    continued: Items,
    returned: Vec<(usize, Value)>,
}

/// Whether running `block` or not could decide if a barrier is reached.
fn may_steer(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::If(_, then, otherwise) => may_steer(then) || may_steer(otherwise),
        Statement::Switch(_, cases) => cases.iter().any(|case| may_steer(case)),
        Statement::Loop(repeat) => may_steer(&repeat.body),
        Statement::Barrier | Statement::Call(..) => true,
        Statement::Break | Statement::Continue | Statement::Return(_) => true,
        _ => false,
    })
}

impl Machine<'_> {
    /// Runs a function's body, and gives what each work-item returned.
    pub fn function(&mut self, body: &[Statement], items: Items) -> Vec<(usize, Value)> {
        let mut jumps = Jumps::default();
        let at_the_end = self.block(body, items, &mut jumps).into_iter();
        let without_return = at_the_end.map(|item| (item, Value::unwritten(Int::Int)));
        without_return.chain(jumps.returned).collect()
    }

    /// Gives the work-items that reach the block's end.
    fn block(&mut self, block: &[Statement], mut items: Items, jumps: &mut Jumps) -> Items {
        for statement in block {
            if items.is_empty() {
                break;
            }
            items = self.statement(statement, items, jumps);
        }
        items
    }

    /// Parts the work-items by the condition of the blocks in `arms`.
    fn split(&mut self, items: Items, condition: &Expr, arms: &[&[Statement]]) -> (Items, Items) {
        let holds = |item: &usize| {
            let value = self.evaluate(*item, condition);
            self.used(value);
            self.steered_by(value) != 0
        };
        let (yes, no): (Items, Items) = items.into_iter().partition(holds);
        self.disagreed |=
            !yes.is_empty() && !no.is_empty() && arms.iter().any(|arm| may_steer(arm));
        (yes, no)
    }

    fn statement(&mut self, statement: &Statement, mut items: Items, jumps: &mut Jumps) -> Items {
        match statement {
            Statement::If(condition, then, otherwise) => {
                let (yes, no) = self.split(items, condition, &[then, otherwise]);
                items = self.block(then, yes, jumps);
                items.extend(self.block(otherwise, no, jumps));
            }
            Statement::Switch(selector, cases) => {
                return self.switch(selector, cases, items, jumps);
            }
            Statement::Loop(repeat) => return self.repeat(repeat, items, jumps),
            Statement::Call(result, helper, pointer, arguments) => {
                let helper = &self.program.helpers[*helper];
                for &item in &items {
                    let address = self.address(item, pointer);
                    self.items[item].pointers[helper.pointer.number] = Some(address);
                    for (parameter, argument) in helper.scalars.iter().zip(arguments) {
                        self.assign(item, *parameter, None, argument);
                    }
                }
                for (item, value) in self.function(&helper.body, items.clone()) {
                    self.undefined |= value.undefined;
                    self.items[item].integers[result.number] = value.cast(Int::Int).cast(result.ty);
                }
            }
            Statement::Barrier => {
                self.barriers_passed += 1;
                if items.len() < self.items.len() {
                    self.undefined = true;
                    self.fault.get_or_insert(Verdict::Divergent);
                }
            }
            Statement::Break => jumps.broke.append(&mut items),
            Statement::Continue => jumps.continued.append(&mut items),
            Statement::Return(value) => {
                for item in items.drain(..) {
                    let value = self.evaluate(item, value.as_ref().unwrap_or(&0.into()));
                    jumps.returned.push((item, value));
                }
            }
            _ => items.iter().for_each(|&item| self.simple(item, statement)),
        }
        items
    }

    fn switch(
        &mut self,
        selector: &Expr,
        cases: &[Vec<Statement>],
        items: Items,
        jumps: &mut Jumps,
    ) -> Items {
        let default = cases.len() - 1;
        let mut entering = vec![Items::new(); cases.len()];
        for item in items {
            let value = self.evaluate(item, selector);
            self.used(value);
            let case = usize::try_from(self.steered_by(value)).unwrap_or(default);
            entering[case.min(default)].push(item);
        }
        let ways = entering.iter().filter(|items| !items.is_empty()).count();
        self.disagreed |= ways > 1 && cases.iter().any(|case| may_steer(case));

        let outer_breaks = std::mem::take(&mut jumps.broke);
        let mut running = Items::new();
        for (case, entering) in cases.iter().zip(entering) {
            running.extend(entering);
            running = self.block(case, running, jumps);
        }
        running.extend(std::mem::replace(&mut jumps.broke, outer_breaks));
        running
    }

    fn repeat(&mut self, repeat: &Loop, mut items: Items, outer: &mut Jumps) -> Items {
        let mut jumps = Jumps::default();
        let mut tests = !matches!(repeat.form, LoopForm::DoWhile);
        if let LoopForm::For { start, .. } = &repeat.form {
            items = self.statement(start, items, &mut jumps);
        }
        while !items.is_empty() {
            if std::mem::replace(&mut tests, true) {
                let (going_on, done) = self.split(items, &repeat.condition, &[&repeat.body]);
                jumps.broke.extend(done);
                items = going_on;
            }
            items = self.block(&repeat.body, items, &mut jumps);
            items.append(&mut jumps.continued);
            if let LoopForm::For { step, .. } = &repeat.form {
                items = self.statement(step, items, &mut jumps);
            }
        }
        outer.returned.extend(jumps.returned);
        jumps.broke
    }

    pub fn assign(
        &mut self,
        item: usize,
        variable: Variable,
        operator: Option<Binary>,
        value: &Expr,
    ) {
        let mut value = self.evaluate(item, value);
        if let Some(operator) = operator {
            value = self.items[item].integers[variable.number].binary(operator, value);
        }
        self.undefined |= value.undefined;
        self.items[item].integers[variable.number] = value.cast(variable.ty);
    }

    /// Runs a statement that does not change the flow.
    fn simple(&mut self, item: usize, statement: &Statement) {
        match statement {
            Statement::Declare(variable, None) => {
                self.items[item].integers[variable.number] = Value::unwritten(variable.ty);
            }
            Statement::Declare(variable, Some(value)) => self.assign(item, *variable, None, value),
            Statement::Assign(variable, operator, value) => {
                self.assign(item, *variable, *operator, value);
            }
            Statement::DeclarePointer(variable, value)
            | Statement::AssignPointer(variable, value) => {
                self.items[item].pointers[variable.number] = Some(self.address(item, value));
            }
            Statement::Store(place, operator, value) => {
                let (mut value, ty) = (self.evaluate(item, value), place.pointer.ty().element);
                let spot = self.locate(item, place, 1, true);
                if let Some(operator) = operator {
                    value = self.load(item, spot, 0, ty).binary(*operator, value);
                }
                self.store(item, spot, 0, value.cast(ty));
            }
            Statement::StoreFour(place, value) => {
                let value = self.evaluate(item, value).cast(Int::Int);
                let spot = self.locate(item, place, 4, true);
                (0..4).for_each(|lane| self.store(item, spot, lane, value));
            }
            Statement::AtomicAdd(place, value) => {
                let value = self.evaluate(item, value).cast(Int::Uint);
                let spot = self.locate(item, place, 1, true);
                self.add_atomically(item, spot, value);
            }
            _ => unreachable!("`statement` runs those"),
        }
    }
}
