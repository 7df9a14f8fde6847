//! What identifiers mean: keywords, the built-in types, and what the program declares.

use std::rc::Rc;

use super::{Operand, Parser};
use crate::ctype::{AddressSpace, CType, Node, Qualifiers};
use crate::token::Token;
use crate::{Access, Image, Scalar};

#[derive(Clone)]
pub enum Word {
    Qualifier(Qualifiers),
    /// A qualifier or storage class with no bearing on an interface.
    Ignored,
    Kernel,
    Typedef,
    Static,
    Pipe,
    Signed,
    Unsigned,
    Short,
    Long,
    /// A type that is a keyword.
    Base(CType),
    /// `struct`, `union` or `enum`.
    Tag(&'static str),
    Attribute,
    Alignas,
    /// A keyword whose operand in parentheses has no bearing on an interface.
    Annotation,
    Typeof,
    Sizeof,
    Alignof,
    VecStep,
    Offsetof,
    /// A typedef name, with its declaration unless it is built in.
    Type(CType, Option<Token>),
    Variable(Rc<Variable>),
}

/// A variable or an enumerator.
pub struct Variable {
    pub name: Token,
    pub doc: String,
    pub operand: Operand,
}

impl Word {
    pub fn is_keyword(&self) -> bool {
        !matches!(self, Self::Type(..) | Self::Variable(_))
    }

    /// Whether a type's name can start with it.
    pub fn starts_type(&self) -> bool {
        !matches!(
            self,
            Self::Sizeof | Self::Alignof | Self::VecStep | Self::Offsetof | Self::Variable(_)
        )
    }
}

const IMAGES: [Image; 6] = [
    Image::Image1d,
    Image::Image1dArray,
    Image::Image1dBuffer,
    Image::Image2d,
    Image::Image2dArray,
    Image::Image3d,
];

const HANDLES: &str = "event_t image2d_depth_t image2d_array_depth_t image2d_msaa_t \
    image2d_array_msaa_t image2d_msaa_depth_t image2d_array_msaa_depth_t";

const HANDLES_SINCE_2: &str = "queue_t clk_event_t reserve_id_t ndrange_t";

const DEVICE_SIZED: [(&str, Scalar); 4] = [
    ("size_t", Scalar::Ulong),
    ("uintptr_t", Scalar::Ulong),
    ("ptrdiff_t", Scalar::Long),
    ("intptr_t", Scalar::Long),
];

const ATOMICS: [(&str, Scalar); 11] = [
    ("atomic_int", Scalar::Int),
    ("atomic_flag", Scalar::Int),
    ("atomic_uint", Scalar::Uint),
    ("atomic_long", Scalar::Long),
    ("atomic_intptr_t", Scalar::Long),
    ("atomic_ptrdiff_t", Scalar::Long),
    ("atomic_ulong", Scalar::Ulong),
    ("atomic_size_t", Scalar::Ulong),
    ("atomic_uintptr_t", Scalar::Ulong),
    ("atomic_float", Scalar::Float),
    ("atomic_double", Scalar::Double),
];

impl Parser<'_> {
    pub(super) fn predeclare(&mut self) {
        self.predeclare_keywords();
        for scalar in Scalar::all() {
            let ty = self.types.add(Node::Scalar(scalar));
            self.scalars.push(ty);
            let word = match scalar {
                Scalar::Short => Word::Short,
                Scalar::Long => Word::Long,
                _ if scalar.is_unsigned() => Word::Type(ty, None),
                _ => Word::Base(ty),
            };
            self.predeclare_word(scalar.c_name(), word);
            for lanes in [2, 3, 4, 8, 16] {
                self.predeclare_type(
                    &format!("{}{lanes}", scalar.c_name()),
                    Node::Vector(scalar, lanes),
                );
            }
        }
        let (void, bool) = (Node::Void, Node::DeviceSized("bool", Scalar::Uchar));
        for (names, node) in [("void", void), ("bool _Bool", bool)] {
            let ty = self.types.add(node);
            self.predeclare_word(names, Word::Base(ty));
        }
        for (name, scalar) in DEVICE_SIZED {
            self.predeclare_type(name, Node::DeviceSized(name, scalar));
        }
        for image in IMAGES {
            self.predeclare_type(image.c_name(), Node::Image(image));
        }
        self.predeclare_type("sampler_t", Node::Sampler);
        self.predeclare_type("cl_mem_fence_flags", Node::Scalar(Scalar::Uint));
        for name in HANDLES.split(' ') {
            self.predeclare_type(name, Node::Handle(name));
        }
        if self.pp.input.options.version() >= 200 {
            for name in HANDLES_SINCE_2.split(' ') {
                self.predeclare_type(name, Node::Handle(name));
            }
            for (name, scalar) in ATOMICS {
                self.predeclare_type(name, Node::Atomic(name, scalar));
            }
            self.predeclare_type("memory_order memory_scope", Node::Scalar(Scalar::Uint));
            self.predeclare_type(
                "kernel_enqueue_flags_t clk_profiling_info",
                Node::Scalar(Scalar::Int),
            );
            self.predeclare_word("pipe", Word::Pipe);
        }
    }

    fn predeclare_keywords(&mut self) {
        let none = Qualifiers::default();
        let space = |space| {
            Word::Qualifier(Qualifiers {
                space: Some(space),
                ..none
            })
        };
        let access = |access| {
            Word::Qualifier(Qualifiers {
                access: Some(access),
                ..none
            })
        };
        let keywords = [
            (
                "const __const __const__",
                Word::Qualifier(Qualifiers {
                    constant: true,
                    ..none
                }),
            ),
            (
                "volatile __volatile __volatile__",
                Word::Qualifier(Qualifiers {
                    volatile: true,
                    ..none
                }),
            ),
            ("global __global", space(AddressSpace::Global)),
            ("constant __constant", space(AddressSpace::Constant)),
            ("local __local", space(AddressSpace::Local)),
            ("private __private", space(AddressSpace::Private)),
            ("generic __generic", space(AddressSpace::Generic)),
            ("read_only __read_only", access(Access::ReadOnly)),
            ("write_only __write_only", access(Access::WriteOnly)),
            ("read_write __read_write", access(Access::ReadWrite)),
            (
                "restrict __restrict __restrict__ inline __inline __inline__",
                Word::Ignored,
            ),
            (
                "extern register auto __extension__ _Noreturn _Nonnull _Nullable",
                Word::Ignored,
            ),
            ("kernel __kernel", Word::Kernel),
            ("typedef", Word::Typedef),
            ("static", Word::Static),
            ("signed __signed __signed__", Word::Signed),
            ("unsigned", Word::Unsigned),
            ("struct", Word::Tag("struct")),
            ("union", Word::Tag("union")),
            ("enum", Word::Tag("enum")),
            ("__attribute__ __attribute", Word::Attribute),
            ("_Alignas", Word::Alignas),
            ("__asm __asm__ __declspec _Static_assert", Word::Annotation),
            ("__typeof __typeof__", Word::Typeof),
            ("sizeof", Word::Sizeof),
            ("_Alignof __alignof __alignof__", Word::Alignof),
            ("vec_step", Word::VecStep),
            ("__builtin_offsetof", Word::Offsetof),
        ];
        for (names, word) in keywords {
            self.predeclare_word(names, word);
        }
    }

    fn predeclare_type(&mut self, names: &str, node: Node) {
        let ty = self.types.add(node);
        self.predeclare_word(names, Word::Type(ty, None));
    }

    fn predeclare_word(&mut self, names: &str, word: Word) {
        for name in names.split(' ') {
            self.words
                .replace(self.pp.symbols.intern(name), Some(word.clone()));
        }
    }

    pub(super) fn scalar(&self, scalar: Scalar) -> CType {
        self.scalars[scalar as usize]
    }

    pub(super) fn word(&self) -> Option<&Word> {
        self.words.get(self.token.symbol)
    }

    /// Whether `token` can be the name that a declaration declares.
    pub(super) fn is_name(&self, token: Token) -> bool {
        token.is_identifier() && !self.words.get(token.symbol).is_some_and(Word::is_keyword)
    }

    pub(super) fn starts_type(&self, token: Token) -> bool {
        self.words.get(token.symbol).is_some_and(Word::starts_type)
    }

    /// Whether `name` is a type or keyword of OpenCL C 2.0 alone.
    pub fn needs_version_2(name: &str) -> bool {
        name == "pipe"
            || HANDLES_SINCE_2.split(' ').any(|handle| handle == name)
            || ATOMICS.iter().any(|atomic| atomic.0 == name)
    }
}
