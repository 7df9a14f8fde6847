//! An array of the kernel's that all its functions can reach.

use clkernel_syntax::typed::{AddressSpace, Extent};

use crate::ir::{
    Access, ExprId, FunctionId, Home, Module, Object, Offset, Pool, Site, SiteKind, StatementKind,
    Type, visit_mut,
};

/// It starts as zeros. Its accesses are unproved, so they get checks like any others.
pub struct SharedArray {
    pub element: Type,
    /// Its region in each function.
    regions: Vec<ExprId>,
}

impl SharedArray {
    /// Adds it to the kernel, and as a last parameter to every other function.
    pub fn add(module: &mut Module, space: AddressSpace, element: Type, length: u64) -> Self {
        const NAME: &str = "defined";

        let (entry, pool) = (module.entry_id(), &mut module.pool);
        let ty = pool.types.array(element, length);
        let variable = pool.variable(NAME, ty);
        (
            pool.variables[variable].space,
            pool.variables[variable].addressed,
        ) = (space, true);
        let object = pool.objects.add(Object {
            name: NAME.into(),
            home: Home::Variable(variable, Vec::new()),
            space,
            ty,
            writable: true,
        });

        let mut regions = Vec::new();
        for (id, function) in module.functions.iter_mut().enumerate() {
            let region = if id == entry {
                pool.region(object)
            } else {
                let parameter = pool.temporary(NAME, Type::Region(space));
                function.parameters.push(parameter);
                pool.read(parameter)
            };
            visit_mut(&mut function.body, &mut |statement| {
                if let StatementKind::Call(_, _, arguments) = &mut statement.kind {
                    arguments.push(region);
                }
            });
            regions.push(region);
        }
        Self { element, regions }
    }

    /// A load of one element, within this function.
    pub fn access(
        &self,
        function: FunctionId,
        index: ExprId,
        extent: Extent,
        pool: &mut Pool,
    ) -> Access {
        let size = pool.types.size(self.element);
        Access {
            site: pool.sites.add(Site::new(SiteKind::Memory, extent)),
            region: self.regions[function],
            offset: Offset::of(index, size),
            ty: self.element,
            path: Vec::new(),
            extent: size,
            align: size,
            writes: false,
            volatile: false,
            steps_in_bytes: false,
        }
    }
}
