//! C's operators.

use crate::lex::symbol::{self as sym, Symbol};

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `+`
    Plus,
    /// `-`
    Negate,
    /// `~`
    Complement,
    /// `!`
    Not,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl UnaryOp {
    pub(crate) fn of(symbol: Symbol) -> Option<Self> {
        Some(match symbol {
            sym::PLUS => Self::Plus,
            sym::MINUS => Self::Negate,
            sym::TILDE => Self::Complement,
            sym::BANG => Self::Not,
            _ => return None,
        })
    }
}

impl BinaryOp {
    /// The operator that `symbol` spells, and how tightly it binds.
    pub(crate) fn of(symbol: Symbol) -> Option<(Self, u8)> {
        Some(match symbol {
            sym::STAR => (Self::Multiply, 10),
            sym::SLASH => (Self::Divide, 10),
            sym::PERCENT => (Self::Remainder, 10),
            sym::PLUS => (Self::Add, 9),
            sym::MINUS => (Self::Subtract, 9),
            sym::SHIFT_LEFT => (Self::ShiftLeft, 8),
            sym::SHIFT_RIGHT => (Self::ShiftRight, 8),
            sym::LESS => (Self::Less, 7),
            sym::GREATER => (Self::Greater, 7),
            sym::LESS_EQUAL => (Self::LessEqual, 7),
            sym::GREATER_EQUAL => (Self::GreaterEqual, 7),
            sym::EQUAL => (Self::Equal, 6),
            sym::NOT_EQUAL => (Self::NotEqual, 6),
            sym::AMPERSAND => (Self::BitAnd, 5),
            sym::CARET => (Self::BitXor, 4),
            sym::BAR => (Self::BitOr, 3),
            sym::AND => (Self::And, 2),
            sym::OR => (Self::Or, 1),
            _ => return None,
        })
    }

    /// The operator within a compound assignment such as `+=`.
    pub(crate) fn of_assignment(symbol: Symbol) -> Option<Self> {
        Some(match symbol {
            sym::STAR_ASSIGN => Self::Multiply,
            sym::SLASH_ASSIGN => Self::Divide,
            sym::PERCENT_ASSIGN => Self::Remainder,
            sym::PLUS_ASSIGN => Self::Add,
            sym::MINUS_ASSIGN => Self::Subtract,
            sym::SHIFT_LEFT_ASSIGN => Self::ShiftLeft,
            sym::SHIFT_RIGHT_ASSIGN => Self::ShiftRight,
            sym::AMPERSAND_ASSIGN => Self::BitAnd,
            sym::CARET_ASSIGN => Self::BitXor,
            sym::BAR_ASSIGN => Self::BitOr,
            _ => return None,
        })
    }

    /// How it is written, such as `<<`.
    pub fn c_name(self) -> &'static str {
        const NAMES: [&str; 18] = [
            "*", "/", "%", "+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|",
            "&&", "||",
        ];
        NAMES[self as usize]
    }

    /// Whether it is one of `<`, `>`, `<=`, `>=`, `==` and `!=`.
    pub fn is_comparison(self) -> bool {
        use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        matches!(
            self,
            Less | Greater | LessEqual | GreaterEqual | Equal | NotEqual
        )
    }

    /// Whether it is `&&` or `||`.
    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    pub(crate) fn needs_integers(self) -> bool {
        use BinaryOp::{BitAnd, BitOr, BitXor, Remainder, ShiftLeft, ShiftRight};
        matches!(
            self,
            Remainder | ShiftLeft | ShiftRight | BitAnd | BitXor | BitOr
        )
    }

    /// Whether it is `<<` or `>>`.
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}
