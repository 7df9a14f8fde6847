//! The macros of the device that compile time sees: 64 bits, little-endian, with everything that
//! Khronos specifies and nothing of any vendor.

use std::path::PathBuf;
use std::rc::Rc;

use super::{Macro, Preprocessor, header_name};
use crate::lex::literal;
use crate::lex::symbol as sym;
use crate::lex::token::{GENERIC, Kind, SPACED, Token, spell};
use crate::source::File;
use crate::{Input, Options, builtins};

/// A macro whose value the preprocessor works out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Builtin {
    File,
    Line,
    Counter,
    HasInclude,
    /// An operator that asks about the compiler. It is guessed to give 1 for just these names.
    Has(&'static str),
}

const ATTRIBUTES: &str = "aligned packed endian reqd_work_group_size work_group_size_hint \
    vec_type_hint opencl_unroll_hint nosvm ext_vector_type vector_size overloadable always_inline \
    noinline const pure unused used deprecated noreturn convergent fallthrough may_alias";
const BUILTINS: &str = "__builtin_offsetof __builtin_types_compatible_p __builtin_astype";
const EXTENSIONS: &str = "c_alignas c_alignof c_static_assert attribute_ext_vector_type \
    attribute_overloadable";

const OPERATORS: [(&str, Builtin); 12] = [
    ("__FILE__", Builtin::File),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__has_include", Builtin::HasInclude),
    ("__has_include_next", Builtin::HasInclude),
    ("__has_attribute", Builtin::Has(ATTRIBUTES)),
    ("__has_builtin", Builtin::Has(BUILTINS)),
    ("__has_extension", Builtin::Has(EXTENSIONS)),
    (
        "__has_feature",
        Builtin::Has("attribute_ext_vector_type attribute_overloadable"),
    ),
    ("__has_c_attribute", Builtin::Has("")),
    ("__has_declspec_attribute", Builtin::Has("")),
    ("__has_warning", Builtin::Has("")),
];

const FLAGS: &str = "__STDC__ __ENDIAN_LITTLE__ __LITTLE_ENDIAN__ __IMAGE_SUPPORT__ \
    __clang__ __opencl_c_int64 cl_khr_fp16 cl_khr_fp64 cl_khr_byte_addressable_store \
    cl_khr_3d_image_writes cl_khr_depth_images cl_khr_gl_msaa_sharing \
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics \
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics \
    cl_khr_int64_extended_atomics";

const FLAGS_SINCE_2: &str = "cl_khr_subgroups cl_khr_mipmap_image cl_khr_mipmap_image_writes \
    cl_khr_srgb_image_writes cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote \
    cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle \
    cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce cl_khr_extended_bit_ops \
    cl_khr_integer_dot_product __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst \
    __opencl_c_atomic_scope_all_devices __opencl_c_atomic_scope_device __opencl_c_device_enqueue \
    __opencl_c_generic_address_space __opencl_c_images __opencl_c_pipes \
    __opencl_c_program_scope_global_variables __opencl_c_read_write_images \
    __opencl_c_work_group_collective_functions";

const FLAGS_SINCE_3: &str = "__opencl_c_3d_image_writes __opencl_c_fp64 __opencl_c_subgroups";

const SINCE_2: &str = "#define ATOMIC_VAR_INIT(value) (value)
#define CLK_NULL_EVENT ((clk_event_t)0)
#define CLK_NULL_RESERVE_ID ((reserve_id_t)0)
";

/// The macros that every device has alike.
fn common_text(options: &Options) -> String {
    let version = options.version();
    let mut text = include_str!("predefined.h").to_owned();
    text += &format!("#define __OPENCL_C_VERSION__ {version}\n");
    text.extend((version >= 200).then_some(SINCE_2));

    // Their values are the driver's, so their names must reach the typed program.
    for constant in builtins::constants() {
        if constant.since <= version && !constant.is_enumerator {
            text.extend(["#define ", constant.name, " ", constant.name, "\n"]);
        }
    }
    text
}

/// The macros that a device may have otherwise: our guesses, and then what the caller knows.
fn device_text(input: &Input) -> String {
    let (version, bytes) = (input.options.version(), input.address_bits / 8);
    let mut text = include_str!("guessed.h").to_owned();
    text += &format!("#define __OPENCL_VERSION__ {}\n", version.max(120));
    text += &format!("#define __SIZEOF_POINTER__ {bytes}\n#define __SIZEOF_SIZE_T__ {bytes}\n");

    let fast = input.options.has("-cl-fast-relaxed-math");
    let flags = [
        (FLAGS, true),
        (FLAGS_SINCE_2, version >= 200),
        (FLAGS_SINCE_3, version >= 300),
        ("__LP64__ _LP64", bytes == 8),
        ("__FAST_RELAXED_MATH__", fast),
    ];
    let flags = flags.iter().filter(|flags| flags.1);
    for name in flags.flat_map(|flags| flags.0.split(' ')) {
        text.extend(["#define ", name, " 1\n"]);
    }

    // The answers to `__has_builtin(name)` and the like are no macros.
    let macros = input.device_macros.iter();
    for (name, value) in macros.filter(|(name, _)| !name.contains('(')) {
        text += &match value {
            Some(value) => format!("#define {name} {}\n", value.replace(['\n', '\r'], " ")),
            None => format!("#undef {name}\n"),
        };
    }
    text
}

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self) {
        self.read_directives("<built-in>", common_text(&self.input.options));
        self.device.predefining = true;
        self.read_directives("<device>", device_text(self.input));
        self.device.predefining = false;
        for (name, builtin) in OPERATORS {
            let name = Token {
                symbol: self.symbols.intern(name),
                ..Token::END
            };
            let definition = Macro {
                builtin: Some(builtin),
                ..Macro::object(name, Vec::new())
            };
            self.set_macro(name.symbol, Some(Rc::new(definition)));
        }
        self.choose_dialect();
        self.read_directives("<options>", self.input.defines());
        self.changed = crate::lex::symbol::SymbolMap::new();
        for (number, (name, _)) in (1..=Input::MAX_GENERICS as u8).zip(&self.input.generics) {
            let symbol = self.symbols.intern(name);
            if let Some(plain) = self.macros.get(symbol) {
                let body = plain.body.iter().map(|&token| Token {
                    flags: number * GENERIC,
                    ..token
                });
                let marked = Macro {
                    span: plain.span,
                    ..Macro::object(plain.name, body.collect())
                };
                self.macros.replace(symbol, Some(Rc::new(marked)));
            }
        }
    }

    fn read_directives(&mut self, name: &str, text: String) {
        let file = self.add_file(File::new(name.to_owned(), None, text), PathBuf::new(), 0);
        self.enter(file, 0);
        while !self.next_in_text(false).is_end() {}
    }

    pub(super) fn expand_builtin(&mut self, builtin: Builtin, name: Token) -> Token {
        let file = self.sources.file(self.frame.file);
        let (kind, text) = match builtin {
            Builtin::File => (
                Kind::String,
                literal::quote(self.frame.name.as_ref().unwrap_or(&file.name)),
            ),
            Builtin::Line => {
                // Written in the text it is its own line; from a macro, that of the call's end.
                let in_text = !self.sources.is_macro(name.origin);
                let last = self
                    .frame
                    .lexed
                    .tokens
                    .get(self.frame.next_token.wrapping_sub(1));
                let at = last
                    .filter(|_| !in_text || name.span.file != self.frame.file)
                    .unwrap_or(&name);
                (
                    Kind::Number,
                    (i64::from(file.line(at.span.start)) + self.frame.line_shift)
                        .max(0)
                        .to_string(),
                )
            }
            Builtin::Counter => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            Builtin::HasInclude => (Kind::Number, u8::from(self.has_include(name)).to_string()),
            Builtin::Has(guessed) => (Kind::Number, self.compiler_has(guessed, name)),
        };
        Token {
            kind,
            flags: name.flags & SPACED,
            symbol: self.symbols.intern(&text),
            ..name
        }
    }

    fn operand_of(&mut self, operator: Token) -> Option<Vec<Token>> {
        if !self.take_open_paren() {
            let message = format!("`{}` needs an operand in parentheses", self.text(operator));
            self.error(operator, message);
            return None;
        }
        self.arguments(operator, 1, true)?.pop()
    }

    /// The device's answer if it has given one, and else a guess. Either is noted as an assumption.
    fn compiler_has(&mut self, guessed: &str, operator: Token) -> String {
        let mut operand = self.operand_of(operator).unwrap_or_default();
        if self.text(operator).ends_with("_attribute") {
            operand = self.expand_all(&operand);
        }
        let word = spell(&operand, &self.symbols);
        let question = format!("{}({word})", self.text(operator));

        let bare = word.strip_prefix("__").and_then(|it| it.strip_suffix("__"));
        let is_listed = guessed
            .split_whitespace()
            .any(|it| it == bare.unwrap_or(&word));
        let is_in_table =
            question.starts_with("__has_builtin(__builtin_") && builtins::lookup(&word).is_some();
        let mut answers = self.input.device_macros.iter();
        let answer = answers.find(|(name, _)| *name == question);
        let answer = answer.and_then(|(_, value)| value.clone());
        let answer = answer.unwrap_or_else(|| u8::from(is_listed || is_in_table).to_string());

        self.assume_answer(&question, &answer);
        answer
    }

    fn has_include(&mut self, name: Token) -> bool {
        let Some(operand) = self.operand_of(name) else {
            return false;
        };
        let next = name.is(sym::HAS_INCLUDE_NEXT);
        let mut header = header_name(&operand, next, &self.symbols);
        let beside = operand
            .first()
            .is_some_and(|first| first.origin == name.origin);
        self.includes.asked_indirectly |= header.is_none() || !beside;
        if header.is_none() {
            header = header_name(&self.expand_all(&operand), next, &self.symbols);
        }
        let Some((header, _)) = header else {
            self.error(
                name,
                "expected a file's name, as in `__has_include(\"common.h\")`",
            );
            return false;
        };
        self.find(self.frame.file, &header).is_some()
    }
}
