//! Images and samplers.

use clkernel_syntax::builtins::{ImageQuery, sampler_names};
use clkernel_syntax::typed::{self, Extent};
use clkernel_syntax::{Image, Number};

use super::{Lowerer, Result, refuse};
use crate::ir::{Axis, Effect, ExprId, ExprKind, Pixel, SiteKind, Type};

impl Lowerer<'_> {
    /// A sampler by the names of its parts, since their values differ between drivers. One whose
    /// addressing is undefined beyond the image clamps instead.
    pub(super) fn sampler(&mut self, bits: typed::ExprId) -> Result<ExprId> {
        let names = match self.program.usual_value(bits) {
            Some(Number::Int(bits)) => u32::try_from(bits).ok().and_then(sampler_names),
            _ => None,
        };
        let Some([coordinates, mut addressing, filter]) = names else {
            return refuse(
                "a sampler that is not made of the language's constants",
                self.node(bits).extent,
            );
        };

        if addressing.ends_with("NONE")
            || addressing.ends_with("REPEAT") && coordinates.ends_with("FALSE")
        {
            addressing = "CLK_ADDRESS_CLAMP_TO_EDGE";
        }
        let text = format!("{coordinates} | {addressing} | {filter}");
        Ok(self.pool.add(ExprKind::Literal(text), Type::Sampler))
    }

    fn axes(&self, image: ExprId) -> &'static [Axis] {
        let Type::Image(image, _) = self.pool.ty(image) else {
            unreachable!("the front end typed this as an image");
        };
        match image.shape {
            Image::Image1d | Image::Image1dBuffer => &[Axis::Width],
            Image::Image1dArray => &[Axis::Width, Axis::Layers],
            Image::Image2d => &[Axis::Width, Axis::Height],
            Image::Image2dArray => &[Axis::Width, Axis::Height, Axis::Layers],
            Image::Image3d => &[Axis::Width, Axis::Height, Axis::Depth],
        }
    }

    pub(super) fn image_effect(
        &mut self,
        image: ExprId,
        sampled: bool,
        writes: bool,
        extent: Extent,
    ) -> Effect {
        if sampled {
            self.site(SiteKind::Sample, extent);
            return Effect::Other;
        }
        Effect::Pixel(Pixel {
            site: self.site(SiteKind::Pixel, extent),
            axes: self.axes(image),
            writes,
        })
    }

    pub(super) fn image_query(
        &mut self,
        name: &str,
        query: ImageQuery,
        image: ExprId,
        ty: Type,
    ) -> ExprId {
        let mut size = |axis| self.pool.add(ExprKind::ImageSize(axis, image), Type::INT);
        let size = match query {
            ImageQuery::Width => size(Axis::Width),
            ImageQuery::Height => size(Axis::Height),
            ImageQuery::Depth => size(Axis::Depth),
            ImageQuery::ArraySize => size(Axis::Layers),
            ImageQuery::Dim => {
                let mut lanes = vec![size(Axis::Width), size(Axis::Height)];
                if ty.lanes() == 4 {
                    lanes.extend([size(Axis::Depth), self.pool.zero(Type::INT)]);
                }
                self.pool.add(ExprKind::Vector(lanes), ty)
            }
            ImageQuery::Format => self.pool.add(ExprKind::Call(name.into(), vec![image]), ty),
        };
        self.pool.convert(size, ty)
    }
}
