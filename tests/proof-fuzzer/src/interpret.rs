//! Runs a kernel, and notes each cell that it touches. It shares no code with the checker.
//!
//! Buffers are endless in both directions, and a load gives what its cell held at the start. The
//! proof takes a loaded value for unknown, so its claims must hold for those values too.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;

use crate::integer::{Integer, Type};
use crate::kernel::{
    Access, Action, Arm, Function, Kernel, Loop, LoopForm, Node, Query, SiteId, Statement,
    TABLE_LENGTH,
};
use crate::launch::{Launch, random_value};

/// Stands for the buffer of a null pointer.
pub const NULL: usize = usize::MAX;

/// The statements and iterations after which a work-item is given up.
const STEPS: u32 = 200;

/// Pointers farther than this from their buffer's start may compare either way, as addresses wrap.
const COMPARABLE: i128 = 1 << 40;

pub struct Trace {
    /// Each work-item's are together, and in its own order.
    pub touches: Vec<Touch>,
    /// Whether every work-item ran to its end. If not, the touches are still true ones.
    pub is_complete: bool,
    /// Whether an index was outside a private table.
    pub leaves_table: bool,
    /// For each work-item that ran to its end, the barriers that it passed.
    pub barriers: BTreeMap<[i128; 3], Vec<Passage>>,
}

/// A barrier's number, after those of the calls and the iterations in which it was reached.
type Passage = Vec<usize>;

pub struct Touch {
    /// Its place in the range, counted from the offset.
    pub work_item: [i128; 3],
    pub site: SiteId,
    pub buffer: usize,
    /// In elements. They may be negative.
    pub cells: Range<i128>,
    pub action: Action,
    /// How many barriers its work-item had passed.
    pub phase: usize,
}

pub fn run(kernel: &Kernel, launch: &Launch, work_items: BTreeSet<[i128; 3]>) -> Trace {
    let sizes = launch.sizes();
    let mut trace = Trace {
        touches: Vec::new(),
        is_complete: work_items.len() as i128 == sizes.iter().product(),
        leaves_table: false,
        barriers: BTreeMap::new(),
    };

    for work_item in work_items {
        let mut machine = Machine {
            kernel,
            launch,
            work_item,
            steps_left: STEPS,
            touches: &mut trace.touches,
            leaves_table: &mut trace.leaves_table,
            context: Vec::new(),
            barriers: Vec::new(),
        };
        let buffers = (0..kernel.buffers.len()).map(|buffer| Pointer { buffer, cell: 0 });
        let end = machine.call(&kernel.entry, &launch.arguments, buffers.collect());
        trace.is_complete &= end.is_ok();
        trace
            .barriers
            .extend(end.is_ok().then_some((work_item, machine.barriers)));
    }
    trace
}

struct Machine<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch,
    work_item: [i128; 3],
    steps_left: u32,
    touches: &'a mut Vec<Touch>,
    leaves_table: &'a mut bool,
    /// The calls and the iterations that it is in.
    context: Vec<usize>,
    barriers: Vec<Passage>,
}

struct Frame {
    table: [i128; TABLE_LENGTH],
    variables: Vec<Integer>,
    pointers: Vec<Pointer>,
}

#[derive(Clone, Copy)]
struct Pointer {
    buffer: usize,
    cell: i128,
}

/// Why a statement did not go on to the next.
enum Jump {
    Break,
    Continue,
    Return(i128),
    /// The work-item ran out of steps, or did something whose result depends on the device.
    GiveUp,
}

type Flow<T = ()> = Result<T, Jump>;

impl Frame {
    fn set(&mut self, variable: usize, value: i128) {
        self.variables[variable] = self.variables[variable].ty.wrap(value);
    }
}

impl Machine<'_> {
    fn call(
        &mut self,
        function: &Function,
        arguments: &[i128],
        mut pointers: Vec<Pointer>,
    ) -> Flow<i128> {
        let values = arguments.iter().copied().chain(std::iter::repeat(0));
        let variables = function
            .variables
            .iter()
            .zip(values)
            .map(|(ty, value)| ty.wrap(value));
        pointers.resize(function.pointers, pointers[0]);
        let mut frame = Frame {
            table: std::array::from_fn(|index| index as i128 + 1),
            variables: variables.collect(),
            pointers,
        };
        match self.block(&function.body, &mut frame) {
            Ok(()) => Ok(0),
            Err(Jump::Return(value)) => Ok(function.variables[0].wrap(value).value),
            Err(other) => Err(other),
        }
    }

    fn block(&mut self, block: &[Statement], frame: &mut Frame) -> Flow {
        block
            .iter()
            .try_for_each(|statement| self.statement(statement, frame))
    }

    fn step(&mut self) -> Flow {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Jump::GiveUp)?;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, frame: &mut Frame) -> Flow {
        self.step()?;
        match statement {
            Statement::Assign(variable, op, value) => {
                let value = self.evaluate(value, frame)?;
                let value = op.map_or(value, |op| op.apply(frame.variables[*variable], value));
                frame.set(*variable, value.value);
            }
            Statement::Point {
                pointer,
                base,
                index,
            } => {
                frame.pointers[*pointer] =
                    self.moved(frame.pointers[*base], self.value(index, frame)?);
            }
            Statement::Load(variable, access) => {
                let place = self.touch(access, frame)?;
                frame.set(*variable, self.contents(place));
            }
            Statement::Store(access) => _ = self.touch(access, frame)?,
            Statement::Barrier(number) => {
                self.barriers.push([&self.context[..], &[*number]].concat())
            }
            Statement::Put {
                targets: [a, b],
                choice,
                value,
            } => {
                let target = if a == b || self.holds(choice, frame)? {
                    a
                } else {
                    b
                };
                frame.set(*target, self.value(value, frame)?);
            }
            Statement::SetElement { index, value, .. } => {
                let (index, value) = (self.value(index, frame)?, self.value(value, frame)?);
                if let Some(element) = self.element(frame, index) {
                    *element = Type::INT.wrap(value).value;
                }
            }
            Statement::GetElement(variable, index) => {
                let index = self.value(index, frame)?;
                let value = self.element(frame, index).map_or(0, |it| *it);
                frame.set(*variable, value);
            }
            Statement::Clear(pointer) => {
                frame.pointers[*pointer] = Pointer {
                    buffer: NULL,
                    cell: 0,
                }
            }
            Statement::Call {
                result,
                helper,
                pointer,
                arguments,
            } => {
                let arguments = arguments.iter().map(|argument| self.value(argument, frame));
                let arguments = arguments.collect::<Flow<Vec<_>>>()?;
                let helper = &self.kernel.helpers[*helper];
                self.context.push(std::ptr::from_ref(statement).addr());
                let value = self.call(helper, &arguments, vec![frame.pointers[*pointer]])?;
                self.context.pop();
                frame.set(*result, value);
            }
            Statement::If(condition, then, otherwise) => {
                let taken = if self.holds(condition, frame)? {
                    then
                } else {
                    otherwise
                };
                self.block(taken, frame)?;
            }
            Statement::Switch(value, arms) => ending_at_break(self.switch(value, arms, frame))?,
            Statement::Loop(repeat) => ending_at_break(self.repeat(repeat, frame))?,
            Statement::Break => return Err(Jump::Break),
            Statement::Continue => return Err(Jump::Continue),
            Statement::Return(None) => return Err(Jump::Return(0)),
            Statement::Return(Some(value)) => return Err(Jump::Return(self.value(value, frame)?)),
        }
        Ok(())
    }

    fn switch(&mut self, value: &Node, arms: &[Arm], frame: &mut Frame) -> Flow {
        let Integer { ty, value } = self.evaluate(value, frame)?;
        let matches = |case| ty.promoted().wrap(case).value == value;
        let first = (arms.iter().position(|arm| arm.case.is_some_and(matches)))
            .or_else(|| arms.iter().position(|arm| arm.case.is_none()));
        let taken = &arms[first.unwrap_or(arms.len())..];
        taken
            .iter()
            .try_for_each(|arm| self.block(&arm.body, frame))
    }

    fn repeat(&mut self, repeat: &Loop, frame: &mut Frame) -> Flow {
        let mut skips_test = matches!(repeat.form, LoopForm::DoWhile);
        let mut iterations = 0;
        while std::mem::take(&mut skips_test) || self.holds(&repeat.condition, frame)? {
            self.step()?;
            iterations += 1;
            self.context.push(iterations);
            let end = self.block(&repeat.body, frame);
            self.context.pop();
            match end {
                Ok(()) | Err(Jump::Continue) => {}
                Err(other) => return Err(other),
            }
            if let LoopForm::For(steps) = &repeat.form {
                self.block(steps, frame)?;
            }
        }
        Ok(())
    }

    fn touch(&mut self, access: &Access, frame: &Frame) -> Flow<Pointer> {
        let index = self.value(&access.index, frame)?;
        let place = self.moved(frame.pointers[access.pointer], index * access.lanes);
        self.touches.push(Touch {
            work_item: self.work_item,
            site: access.site,
            buffer: place.buffer,
            cells: place.cell..place.cell + access.lanes,
            action: access.action,
            phase: self.barriers.len(),
        });
        Ok(place)
    }

    /// An offset in bytes wraps as a `long` does.
    fn moved(&self, pointer: Pointer, cells: i128) -> Pointer {
        let size = self.kernel.element.bytes();
        let cell = Type::LONG.wrap((pointer.cell + cells) * size).value / size;
        Pointer { cell, ..pointer }
    }

    fn element<'f>(&mut self, frame: &'f mut Frame, index: i128) -> Option<&'f mut i128> {
        let index = usize::try_from(Type::LONG.wrap(index * 4).value / 4);
        let element = index.ok().and_then(|index| frame.table.get_mut(index));
        *self.leaves_table |= element.is_none();
        element
    }

    fn contents(&self, place: Pointer) -> i128 {
        if place.buffer == NULL {
            return 0;
        }
        let seed = self.launch.data ^ ((place.cell as u64) << 2) ^ place.buffer as u64;
        random_value(self.kernel.element, &mut Rng::with_seed(seed))
    }

    fn holds(&self, condition: &Node, frame: &Frame) -> Flow<bool> {
        Ok(self.value(condition, frame)? != 0)
    }

    fn value(&self, node: &Node, frame: &Frame) -> Flow<i128> {
        Ok(self.evaluate(node, frame)?.value)
    }

    fn evaluate(&self, node: &Node, frame: &Frame) -> Flow<Integer> {
        let converted = |ty: &Type, node| Ok(ty.wrap(self.value(node, frame)?).value);
        let promoted = |node, op: fn(i128) -> i128| {
            let operand = self.evaluate(node, frame)?;
            Ok(operand.ty.promoted().wrap(op(operand.value)))
        };

        Ok(match node {
            Node::Constant(value) => Type::INT.wrap((*value).into()),
            Node::Variable(id) => frame.variables[*id],
            Node::Query(query, dimension) => Type::ULONG.wrap(self.query(*query, *dimension)),
            Node::Negate(a) => promoted(a, |a| -a)?,
            Node::Complement(a) => promoted(a, |a| !a)?,
            Node::Not(a) => (!self.holds(a, frame)?).into(),
            Node::Binary(op, a, b) => op.apply(self.evaluate(a, frame)?, self.evaluate(b, frame)?),
            Node::And(a, b) => (self.holds(a, frame)? && self.holds(b, frame)?).into(),
            Node::Or(a, b) => (self.holds(a, frame)? || self.holds(b, frame)?).into(),
            Node::ComparePointers(op, a, b) => {
                let [a, b] = [a, b].map(|&id| frame.pointers[id]);
                if a.buffer != b.buffer
                    || a.buffer == NULL
                    || a.cell.abs().max(b.cell.abs()) > COMPARABLE
                {
                    return Err(Jump::GiveUp);
                }
                op.apply(Type::LONG.wrap(a.cell), Type::LONG.wrap(b.cell))
            }
            Node::IsSet(pointer) => match frame.pointers[*pointer] {
                Pointer { cell, .. } if cell.abs() > COMPARABLE => return Err(Jump::GiveUp),
                Pointer { buffer, cell } => (buffer != NULL || cell != 0).into(),
            },
            Node::Cast(ty, a) => ty.wrap(self.value(a, frame)?),
            Node::Abs(ty, a) => Type::new(ty.bits, false).wrap(converted(ty, a)?.abs()),
            Node::Min(ty, a, b) => ty.wrap(converted(ty, a)?.min(converted(ty, b)?)),
            Node::Max(ty, a, b) => ty.wrap(converted(ty, a)?.max(converted(ty, b)?)),
            Node::Select(ty, [condition, a, b]) => {
                let taken = if self.holds(condition, frame)? { a } else { b };
                ty.promoted().wrap(converted(ty, taken)?)
            }
        })
    }

    fn query(&self, query: Query, dimension: usize) -> i128 {
        let (place, dimension) = (self.work_item[dimension], self.launch.dimensions[dimension]);
        match query {
            Query::GlobalId => dimension.offset + place,
            Query::LocalId => place % dimension.group_size,
            Query::GroupId => place / dimension.group_size,
            Query::GlobalSize => dimension.size(),
            Query::LocalSize => dimension.group_size,
            Query::NumGroups => dimension.groups,
            Query::GlobalOffset => dimension.offset,
            Query::SubGroupId => self.local_linear_id() / self.launch.sub_group_size(),
            Query::SubGroupLocalId => self.local_linear_id() % self.launch.sub_group_size(),
        }
    }

    fn local_linear_id(&self) -> i128 {
        let dimensions = self.work_item.iter().zip(self.launch.dimensions).rev();
        dimensions.fold(0, |id, (place, it)| {
            id * it.group_size + place % it.group_size
        })
    }
}

fn ending_at_break(flow: Flow) -> Flow {
    match flow {
        Err(Jump::Break) => Ok(()),
        other => other,
    }
}
