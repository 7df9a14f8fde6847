//! What the grammar must know of an identifier.

use crate::Access;
use crate::Access::{ReadOnly, ReadWrite, WriteOnly};
use crate::lex::symbol as sym;
use crate::preprocess::Preprocessed;
use crate::tree::Measure;
use crate::typed::AddressSpace::{Constant, Generic, Global, Local, Private};
use crate::typed::types::predeclared;
use crate::typed::{AddressSpace, Keyword};

#[derive(Clone, Copy)]
pub enum Word {
    /// A name that is not declared, or no identifier at all.
    Unknown,
    /// A variable, a function or an enumerator.
    Value,
    /// A typedef's name.
    Type,
    /// A type that is a keyword.
    Base,
    Const,
    Volatile,
    Space(AddressSpace),
    Access(Access),
    /// A qualifier that we have no use for.
    Ignored,
    /// A storage class that OpenCL C lacks.
    Forbidden,
    Kernel,
    Typedef,
    Static,
    Extern,
    Pipe,
    Signed,
    Unsigned,
    Short,
    Long,
    Tag(Keyword),
    Typeof,
    Attribute,
    Alignas,
    Declspec,
    Assembly,
    Assertion,
    Extension,
    Measure(Measure),
    Offsetof,
    Choice,
    /// `__real__` or `__imag__`.
    Complex,
    /// A word such as `if`.
    Statement,
}

const KEYWORDS: &[(&str, Word)] = &[
    ("void bool _Bool char int half float double", Word::Base),
    ("const __const __const__", Word::Const),
    ("volatile __volatile __volatile__", Word::Volatile),
    ("global __global", Word::Space(Global)),
    ("constant __constant", Word::Space(Constant)),
    ("local __local", Word::Space(Local)),
    ("private __private", Word::Space(Private)),
    ("generic __generic", Word::Space(Generic)),
    ("read_only __read_only", Word::Access(ReadOnly)),
    ("write_only __write_only", Word::Access(WriteOnly)),
    ("read_write __read_write", Word::Access(ReadWrite)),
    ("restrict __restrict __restrict__", Word::Ignored),
    ("inline __inline __inline__", Word::Ignored),
    ("_Noreturn _Nonnull _Nullable", Word::Ignored),
    ("register auto", Word::Forbidden),
    ("kernel __kernel", Word::Kernel),
    ("typedef", Word::Typedef),
    ("static", Word::Static),
    ("extern", Word::Extern),
    ("signed __signed __signed__", Word::Signed),
    ("unsigned", Word::Unsigned),
    ("short", Word::Short),
    ("long", Word::Long),
    ("struct", Word::Tag(Keyword::Struct)),
    ("union", Word::Tag(Keyword::Union)),
    ("enum", Word::Tag(Keyword::Enum)),
    ("__typeof __typeof__", Word::Typeof),
    ("__attribute__ __attribute", Word::Attribute),
    ("_Alignas", Word::Alignas),
    ("__declspec", Word::Declspec),
    ("__asm __asm__", Word::Assembly),
    ("_Static_assert", Word::Assertion),
    ("__extension__", Word::Extension),
    ("sizeof", Word::Measure(Measure::Size)),
    (
        "_Alignof __alignof __alignof__",
        Word::Measure(Measure::Alignment),
    ),
    ("vec_step", Word::Measure(Measure::Lanes)),
    ("__builtin_offsetof", Word::Offsetof),
    ("_Generic", Word::Choice),
    ("__real __real__ __imag __imag__", Word::Complex),
    (
        "if else for while do switch case default goto break continue return",
        Word::Statement,
    ),
];

impl Word {
    /// Whether a declaration or a type's name can start with it.
    #[inline(always)]
    pub fn starts_type(self) -> bool {
        !matches!(
            self,
            Self::Unknown
                | Self::Value
                | Self::Assembly
                | Self::Assertion
                | Self::Extension
                | Self::Measure(_)
                | Self::Offsetof
                | Self::Choice
                | Self::Complex
                | Self::Statement
        )
    }

    pub fn starts_attribute(self) -> bool {
        matches!(
            self,
            Self::Attribute | Self::Alignas | Self::Declspec | Self::Assembly
        )
    }
}

/// What each symbol is before the program declares anything.
pub fn initial(text: &Preprocessed) -> Vec<Word> {
    let mut words = vec![Word::Unknown; text.symbols.len()];
    let mut set = |name: &str, word| {
        if let Some(symbol) = text.symbols.find(name) {
            words[symbol.0 as usize] = word;
        }
    };
    for (name, _) in predeclared(text.dialect.version) {
        set(name, Word::Type);
    }
    for &(names, word) in KEYWORDS {
        names.split(' ').for_each(|name| set(name, word));
    }
    if text.dialect.version >= 200 {
        set("pipe", Word::Pipe);
    }
    words[sym::TRUE.0 as usize] = Word::Value;
    words[sym::FALSE.0 as usize] = Word::Value;
    words
}
