//! Types as messages show them.

use super::{AddressSpace, CType, Kind, Node, Qualifiers, Types};

impl Types {
    /// `ty` as C, such as `global const float *`, for a message.
    pub fn display(&self, mut ty: CType) -> String {
        let mut declarator = String::new();
        loop {
            match self.kind(ty) {
                Kind::Pointer(pointee) => {
                    declarator = format!("*{}{declarator}", words(ty.qualifiers));
                    if matches!(self.kind(pointee), Kind::Array(..)) {
                        declarator = format!("({})", declarator.trim_end());
                    }
                    ty = pointee;
                }
                Kind::Array(element, length) => {
                    let length = length.map(|length| length.to_string());
                    declarator += &format!("[{}]", length.unwrap_or_default());
                    ty = element;
                }
                _ => break,
            }
        }

        let private = ty.qualifiers.space == Some(AddressSpace::Private);
        let space = if private && declarator.contains('*') {
            "private "
        } else {
            ""
        };
        let (qualifiers, base) = (words(ty.qualifiers), self.base_name(ty));
        let text = format!("{space}{qualifiers}{base} {declarator}");
        text.trim_end().to_owned()
    }

    fn base_name(&self, ty: CType) -> String {
        match self.node(ty) {
            Node::Void => "void".into(),
            Node::Bool => "bool".into(),
            Node::Scalar(scalar) => scalar.c_name().into(),
            Node::Generic(_, numeric) => numeric.to_string(),
            Node::SignedChar => "signed char".into(),
            Node::Sized(sized) => sized.c_name().into(),
            Node::Atomic(atomic) => atomic.c_name(),
            Node::Vector(scalar, lanes) => format!("{}{lanes}", scalar.c_name()),
            Node::Tagged(id) => {
                let tagged = &self.tagged[id];
                let name = tagged.name.as_deref().unwrap_or("{...}");
                match tagged.typedefs[..] {
                    [] => format!("{} {name}", tagged.keyword.c_name()),
                    _ => name.into(),
                }
            }
            Node::Image(image, access) => format!("{} {}", access.c_name(), image.c_name()),
            Node::Sampler => "sampler_t".into(),
            Node::Handle(handle) => handle.c_name().into(),
            Node::Pipe(packet, access) => {
                format!("{} pipe {}", access.c_name(), self.display(packet))
            }
            Node::Function(..) => "a function".into(),
            Node::Pointer(_) | Node::Array(..) | Node::Flawed(_) => "?".into(),
        }
    }
}

/// The qualifiers, each with a space after it. `private` goes without saying.
fn words(qualifiers: Qualifiers) -> String {
    let space = qualifiers
        .space
        .filter(|&space| space != AddressSpace::Private);
    let words = [
        space.map(AddressSpace::c_name),
        qualifiers.constant.then_some("const"),
        qualifiers.volatile.then_some("volatile"),
    ];
    words
        .iter()
        .flatten()
        .flat_map(|word| [word, " "])
        .collect()
}
