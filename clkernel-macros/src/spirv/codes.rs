//! The few of SPIR-V's numbers that a signature needs. The spirv crate, which has them all, is slow
//! to build.

pub type Word = u32;

pub const MAGIC_NUMBER: Word = 0x0723_0203;
pub const PHYSICAL_64_ADDRESSING: Word = 2;
pub const KERNEL_MODEL: Word = 6;
pub const PACKED_DECORATION: Word = 10;

macro_rules! codes {
    ($($name:ident { $($variant:ident = $code:literal,)* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name {
            $($variant,)*
            Other,
        }

        impl From<Word> for $name {
            fn from(code: Word) -> Self {
                match code {
                    $($code => Self::$variant,)*
                    _ => Self::Other,
                }
            }
        }
    )*};
}

codes! {
    Op {
        MemoryModel = 14,
        EntryPoint = 15,
        TypeInt = 21,
        TypeFloat = 22,
        TypeVector = 23,
        TypeImage = 25,
        TypeSampler = 26,
        TypeArray = 28,
        TypeStruct = 30,
        TypePointer = 32,
        TypeForwardPointer = 39,
        Constant = 43,
        Function = 54,
        FunctionParameter = 55,
        FunctionEnd = 56,
        Decorate = 71,
        GroupDecorate = 74,
        TypeUntypedPointerKHR = 4417,
    }
    StorageClass {
        UniformConstant = 0,
        Workgroup = 4,
        CrossWorkgroup = 5,
        Function = 7,
    }
    Dim {
        Line = 0,
        Plane = 1,
        Volume = 2,
        Buffer = 5,
    }
    AccessQualifier {
        ReadOnly = 0,
        WriteOnly = 1,
        ReadWrite = 2,
    }
}
