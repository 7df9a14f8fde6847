//! Enums and their constants.

use super::{Meaning, Resolver};
use crate::flaw::FlawId;
use crate::lex::token::{Extent, TokenId};
use crate::number::fits;
use crate::tree::{Definition, Enumerator, Parsed, TaggedSpecifier};
use crate::typed::types::{Contents, EnumMember, NoLayout};
use crate::typed::{CType, ExprId, Folded, Tagged, TaggedId};
use crate::{Layout, Scalar};

impl Resolver<'_> {
    pub(super) fn define_enum(
        &mut self,
        id: TaggedId,
        specifier: &TaggedSpecifier,
        written: &Definition,
        flaw: Option<FlawId>,
    ) {
        let fixed = specifier.fixed.as_ref().and_then(|fixed| {
            let ty = self.specifiers(fixed).ty;
            self.types.scalar(ty).filter(|scalar| !scalar.is_float())
        });
        let (mut members, mut next) = (Vec::new(), Ok(0));
        for enumerator in &written.enumerators {
            let member = self.enumerator(enumerator, next, fixed);
            next = member.value.map(|value| value + 1);
            members.push(member);
        }

        let scalar = self.enum_type(id, &members, fixed);
        let flaw = flaw.or(scalar.err());
        let scalar = scalar.unwrap_or(Scalar::Int);
        // Those that no `int` can hold now take the enum's own type.
        for member in &members {
            if let Ok(value) = member.value
                && !fits(value, Scalar::Int)
            {
                let meaning = Meaning::Enumerator(self.integer(member.name, scalar, value));
                (self.scope).declare(self.text.symbol(member.name), member.name, meaning);
            }
        }

        let tagged = &mut self.types.tagged[id];
        let layout = Layout {
            size: scalar.size(),
            align: tagged.aligned.unwrap_or(scalar.size()),
        };
        tagged.layout = flaw.map_or(Ok(layout), |flaw| Err(NoLayout::Flawed(flaw)));
        tagged.contents = Contents::Enumerators(scalar, members);
    }

    fn enumerator(
        &mut self,
        written: &Enumerator,
        next: Parsed<i128>,
        fixed: Option<Scalar>,
    ) -> EnumMember {
        let given = written.value.map(|it| it.map(|value| self.value(value)));
        let value = match given {
            Ok(Some(given)) => self.constant_integer(given),
            Ok(None) => next,
            Err(flaw) => Err(flaw),
        };
        let doc = self.text.doc_before(written.first);
        let doc = self.text.or_trailing_doc(doc, written.next);

        if let Some(name) = written.name {
            let expression = self.enumerator_value(name, value, given.ok().flatten(), fixed);
            self.declare_anew(name, CType::INT, Meaning::Enumerator(expression));
            self.document(name, doc.clone());
        }
        EnumMember {
            name: written.first,
            doc,
            value,
        }
    }

    fn enumerator_value(
        &mut self,
        name: TokenId,
        value: Parsed<i128>,
        given: Option<ExprId>,
        fixed: Option<Scalar>,
    ) -> ExprId {
        let value = match value {
            Ok(value) => value,
            Err(flaw) => return self.unknown(flaw, Extent::of(name)),
        };
        let mut scalars = [Scalar::Int, Scalar::Long, Scalar::Ulong].into_iter();
        let scalar = fixed.or(scalars.find(|&scalar| fits(value, scalar)));
        let scalar = scalar.unwrap_or(Scalar::Long);
        match given {
            // The driver's constants must keep their names.
            Some(given) if matches!(self.folded(given), Folded::Driver(_)) => {
                self.coerce(given, CType::scalar(scalar))
            }
            _ => self.integer(name, scalar, value),
        }
    }

    fn enum_type(
        &mut self,
        id: TaggedId,
        members: &[EnumMember],
        fixed: Option<Scalar>,
    ) -> Parsed<Scalar> {
        let values = members.iter().map(|member| member.value);
        let values = values.collect::<Parsed<Vec<_>>>()?;
        let Tagged { packed, start, .. } = self.types.tagged[id];
        let signed = values.iter().any(|&value| value < 0);
        let suits = |scalar: &Scalar| match fixed {
            Some(fixed) => *scalar == fixed,
            None => {
                !scalar.is_float()
                    && scalar.is_unsigned() != signed
                    && (packed || scalar.size() >= 4)
            }
        };
        let scalar = Scalar::all()
            .filter(suits)
            .find(|&scalar| values.iter().all(|&value| fits(value, scalar)));
        scalar.ok_or_else(|| self.mistake(start, "the enum's type cannot hold all its values"))
    }
}
