//! An interpreter that says what `run` must do with a random program.
//!
//! The work-items of a group go through each statement together, so a barrier is divergent exactly
//! when it is reached by some and not all.

mod access;
mod execute;
mod history;
mod memory;
mod value;

use memory::Memory;
use value::{Usable, Value};

use super::input::Input;
use super::tree::{Object, Program, Query, SCALARS, WEIGHTS};

/// What `run` must do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Leave these bytes in the writable buffers. `None` is a byte that may be anything.
    Sound([Vec<Option<u8>>; 3]),
    /// Report a fault. This describes one of the invalid accesses.
    Invalid(String),
    /// Report a fault, since a barrier is divergent.
    Divergent,
    /// Report a fault, since a zero divisor or something unset has a value that is used.
    Unusable,
    /// Report a fault if it is sanitized, and else do no harm. This describes one of the races.
    Racy(String),
    /// Do no harm. An unspecified value decides the rest.
    Open,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Whether the text as written is undefined, apart from its invalid accesses.
    pub undefined: bool,
    /// Whether a group disagreed on a condition that may lead to a barrier. `run` votes on those,
    /// so it may report a fault even if no barrier is reached in the end.
    pub disagreed: bool,
    /// Whether a value was used that may count as undefined, or an index left an array member.
    pub in_doubt: bool,
    /// Whether two work-items stored equal values in one place, with nothing to order them. That is
    /// a race unless the text shows that the values are equal.
    pub stores_alike: bool,
    /// For each pointer parameter, the bytes up to the last one that was validly accessed.
    pub extents: [usize; 8],
}

#[derive(Clone, Copy)]
struct Address {
    object: Object,
    offset: i128,
}

struct Item {
    local_id: [usize; 2],
    integers: Vec<Value>,
    pointers: Vec<Option<Address>>,
    own: Memory,
}

struct Machine<'a> {
    program: &'a Program,
    input: &'a Input,
    group: usize,
    items: Vec<Item>,
    /// By [`Object`]. The place of the private array is unused.
    memories: Vec<Memory>,
    barriers_passed: usize,
    fault: Option<Verdict>,
    race: Option<Verdict>,
    stores_alike: bool,
    open: bool,
    disagreed: bool,
    in_doubt: bool,
    undefined: bool,
    extents: [usize; 8],
}

pub fn judge(program: &Program, input: &Input) -> Judgement {
    let mut memories: Vec<_> = input.buffers.iter().map(|b| Memory::holding(b)).collect();
    memories.resize_with(Object::Weights as usize, Memory::default);
    memories.push(Memory::holding(clkernel::bytemuck::bytes_of(&WEIGHTS)));
    let mut machine = Machine {
        program,
        input,
        group: 0,
        items: Vec::new(),
        memories,
        barriers_passed: 0,
        fault: None,
        race: None,
        stores_alike: false,
        open: false,
        disagreed: false,
        in_doubt: false,
        undefined: false,
        extents: [0; 8],
    };
    for group in 0..input.groups {
        machine.run_group(group);
    }

    let outputs = std::array::from_fn(|n| machine.memories[n].contents());
    Judgement {
        verdict: match (machine.race, machine.open) {
            (Some(race), _) => race,
            (None, true) => Verdict::Open,
            (None, false) => machine.fault.unwrap_or(Verdict::Sound(outputs)),
        },
        stores_alike: machine.stores_alike,
        undefined: machine.undefined,
        disagreed: machine.disagreed,
        in_doubt: machine.in_doubt,
        extents: machine.extents,
    }
}

impl Machine<'_> {
    fn run_group(&mut self, group: usize) {
        let len = self.program.shape.group_len();
        let scratch = self.input.buffers[Object::Scratch as usize].len();
        self.group = group;
        self.items = (0..len).map(|index| self.new_item(index)).collect();
        self.memories[Object::Scratch as usize] = Memory::unwritten(scratch);
        self.memories[Object::Tile as usize] = Memory::unwritten(2 * len * 4);

        self.function(&self.program.body, (0..len).collect());
    }

    fn new_item(&self, index: usize) -> Item {
        let (shape, variables) = (self.program.shape, self.program.variables);
        let scalars = SCALARS.iter().zip(self.input.scalars);
        let mut integers: Vec<_> = scalars.map(|(&(_, ty), x)| Value::new(ty, x)).collect();
        integers.resize(variables, integers[0]);
        Item {
            local_id: [index % shape.group[0], index / shape.group[0]],
            integers,
            pointers: vec![None; variables],
            own: match shape.own_is_initialised {
                true => Memory::holding(&vec![0; shape.own_len * 4]),
                false => Memory::unwritten(shape.own_len * 4),
            },
        }
    }

    /// Groups lie side by side in dimension 0, which also has the offset.
    fn query(&self, item: usize, query: Query, dimension: usize) -> usize {
        let size = self.program.shape.group[dimension];
        let local_id = self.items[item].local_id[dimension];
        let (group, groups, offset) = match dimension {
            0 => (self.group, self.input.groups, self.program.shape.offset),
            _ => (0, 1, 0),
        };
        match query {
            Query::GlobalId => offset + group * size + local_id,
            Query::GlobalSize => groups * size,
            Query::LocalId => local_id,
            Query::LocalSize => size,
            Query::GroupId => group,
            Query::Groups => groups,
        }
    }

    /// Notes that `value` decides an access or a statement's branch, or is stored.
    fn used(&mut self, value: Value) -> Value {
        self.in_doubt |= value.usable != Usable::Yes;
        if value.usable == Usable::No {
            self.fault.get_or_insert(Verdict::Unusable);
        }
        value
    }

    /// Notes that the run's course depends on `value`, and gives its number.
    fn steered_by(&mut self, value: Value) -> i128 {
        self.in_doubt |= value.usable != Usable::Yes;
        self.open |= value.unspecified && self.fault.is_none();
        value.number
    }
}
