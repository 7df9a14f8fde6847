//! The entry points of a SPIR-V module, and the types of their parameters.

use std::collections::{HashMap, HashSet};

use super::codes::{self, AccessQualifier, Dim, Op, StorageClass, Word};

const HEADER_WORDS: usize = 5;

#[derive(Default)]
pub struct Module {
    entry_points: HashMap<String, Word>,
    parameters: HashMap<Word, Vec<Word>>,
    types: HashMap<Word, Type>,
    constants: HashMap<Word, u64>,
    packed: HashSet<Word>,
    function: Word,
}

pub struct Type {
    pub kind: Kind,
    pub size: u64,
    align: u64,
}

pub enum Kind {
    Int,
    Float,
    Vector(Word, u32),
    Array(Word, u64),
    /// Each member's offset and type.
    Struct(Vec<(u64, Word)>),
    Pointer(StorageClass, Option<Word>),
    Image {
        dim: Dim,
        arrayed: bool,
        access: Option<AccessQualifier>,
    },
    Sampler,
    Other,
}

const OTHER: Type = Type {
    kind: Kind::Other,
    size: 0,
    align: 1,
};

impl Module {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let (words, []) = bytes.as_chunks::<4>() else {
            return Err("its length is not a multiple of 4 bytes".into());
        };
        let read = [u32::from_le_bytes, u32::from_be_bytes]
            .into_iter()
            .find(|read| {
                words
                    .first()
                    .is_some_and(|&magic| read(magic) == codes::MAGIC_NUMBER)
            })
            .ok_or("it does not start with SPIR-V's magic number")?;
        let words: Vec<Word> = words.iter().map(|&word| read(word)).collect();

        let mut module = Self::default();
        let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
        let mut last = Op::Other;
        while let Some(first) = rest.first() {
            let (instruction, after) = rest
                .split_at_checked((first >> 16) as usize)
                .ok_or("it is cut short")?;
            let operands = instruction
                .get(1..)
                .ok_or("it has an instruction of no length")?;
            last = Op::from(first & 0xffff);
            module.read(last, operands)?;
            rest = after;
        }
        let defined = module
            .entry_points
            .values()
            .all(|function| module.parameters.contains_key(function));
        if last != Op::FunctionEnd || !defined {
            return Err("it is cut short".into());
        }
        Ok(module)
    }

    fn read(&mut self, op: Op, operands: &[Word]) -> Result<(), String> {
        match (op, operands) {
            (Op::MemoryModel, &[addressing, _]) if addressing != codes::PHYSICAL_64_ADDRESSING => {
                return Err(
                    "it is not for 64-bit OpenCL devices; compile it with `--target=spir64`".into(),
                );
            }
            (Op::EntryPoint, &[model, function, ref name @ ..]) if model == codes::KERNEL_MODEL => {
                let name: Vec<u8> = name
                    .iter()
                    .flat_map(|word| word.to_le_bytes())
                    .take_while(|&byte| byte != 0)
                    .collect();
                self.entry_points
                    .insert(String::from_utf8_lossy(&name).into_owned(), function);
            }
            (Op::Decorate, &[id, decoration, ..]) if decoration == codes::PACKED_DECORATION => {
                self.packed.insert(id);
            }
            (Op::GroupDecorate, [group, ids @ ..]) if self.packed.contains(group) => {
                self.packed.extend(ids)
            }
            (Op::Constant, &[_, id, low, ref high @ ..]) => {
                self.constants.insert(
                    id,
                    u64::from(*high.first().unwrap_or(&0)) << 32 | u64::from(low),
                );
            }
            (Op::Function, &[_, id, ..]) => {
                self.function = id;
                self.parameters.insert(id, Vec::new());
            }
            (Op::FunctionParameter, &[ty, _]) => {
                self.parameters.entry(self.function).or_default().push(ty)
            }
            (_, &[id, ref operands @ ..]) => {
                if let Some(ty) = self.read_type(op, id, operands) {
                    self.types.insert(id, ty);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn read_type(&self, op: Op, id: Word, operands: &[Word]) -> Option<Type> {
        let natural = |kind, size: u64| Type {
            kind,
            size,
            align: size.max(1),
        };
        Some(match (op, operands) {
            (Op::TypeInt, &[bits, _]) => natural(Kind::Int, u64::from(bits / 8)),
            (Op::TypeFloat, &[bits]) => natural(Kind::Float, u64::from(bits / 8)),
            (Op::TypeVector, &[lane, lanes]) => {
                let size = self
                    .ty(lane)
                    .size
                    .checked_mul(lanes.checked_next_power_of_two()?.into())?;
                natural(Kind::Vector(lane, lanes), size)
            }
            (Op::TypeArray, &[element, len]) => {
                let len = *self.constants.get(&len)?;
                let Type { size, align, .. } = *self.ty(element);
                Type {
                    kind: Kind::Array(element, len),
                    size: size.checked_mul(len)?,
                    align,
                }
            }
            (Op::TypeStruct, members) => {
                let (mut size, mut align, mut placed) = (0u64, 1, Vec::new());
                for &member in members {
                    let own = if self.packed.contains(&id) {
                        1
                    } else {
                        self.ty(member).align
                    };
                    let offset = size.checked_next_multiple_of(own)?;
                    placed.push((offset, member));
                    (size, align) = (offset.checked_add(self.ty(member).size)?, align.max(own));
                }
                Type {
                    kind: Kind::Struct(placed),
                    size: size.checked_next_multiple_of(align)?,
                    align,
                }
            }
            (
                Op::TypePointer | Op::TypeUntypedPointerKHR | Op::TypeForwardPointer,
                &[class, ref pointee @ ..],
            ) => natural(Kind::Pointer(class.into(), pointee.first().copied()), 8),
            (Op::TypeImage, &[_, dim, _, arrayed, _, _, _, ref access @ ..]) => {
                let access = access.first().map(|&access| access.into());
                natural(
                    Kind::Image {
                        dim: dim.into(),
                        arrayed: arrayed != 0,
                        access,
                    },
                    0,
                )
            }
            (Op::TypeSampler, []) => natural(Kind::Sampler, 0),
            _ => return None,
        })
    }

    pub fn ty(&self, id: Word) -> &Type {
        self.types.get(&id).unwrap_or(&OTHER)
    }

    /// The types of the parameters of the entry point `name`.
    pub fn parameters(&self, name: &str) -> Option<&[Word]> {
        self.parameters
            .get(self.entry_points.get(name)?)
            .map(Vec::as_slice)
    }

    pub fn entry_points(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.entry_points.keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAXPY: &[u8] = include_bytes!("../../../tests/kernels/spirv/saxpy.spv");

    #[test]
    fn either_byte_order_is_read() {
        let swapped: Vec<u8> = SAXPY
            .chunks(4)
            .flat_map(|word| word.iter().rev())
            .copied()
            .collect();
        for bytes in [SAXPY, &swapped] {
            assert_eq!(
                Module::parse(bytes)
                    .unwrap()
                    .parameters("saxpy")
                    .unwrap()
                    .len(),
                3
            );
        }
    }

    #[test]
    fn a_module_cut_anywhere_is_refused() {
        for len in 0..SAXPY.len() {
            assert!(Module::parse(&SAXPY[..len]).is_err(), "{len}");
        }
    }

    #[test]
    fn no_flipped_bit_causes_a_panic() {
        let refused = (0..SAXPY.len() * 8).filter(|bit| {
            let mut bytes = SAXPY.to_vec();
            bytes[bit / 8] ^= 1 << (bit % 8);
            Module::parse(&bytes).is_err()
        });
        assert!(
            refused.count() >= 32,
            "at least the magic number is checked"
        );
    }
}
