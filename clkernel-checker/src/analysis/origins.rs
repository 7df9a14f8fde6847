//! The objects that an access may reach.

use crate::ir::{Home, Module, ObjectId, Parameter, Statement};

/// What a site may access.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origins {
    Objects(Vec<ObjectId>),
    /// This parameter of the kernel.
    Image(u32),
    Any,
}

impl Origins {
    /// The parameters that `statement` may reach, if these are the origins of its site.
    pub fn parameters(&self, module: &Module, statement: &Statement) -> Vec<u32> {
        let pool = &module.pool;
        let parameter_of = |&object| match pool.objects[object].home {
            Home::Argument(parameter) => Some(parameter),
            _ => None,
        };
        let may_reach = |parameter: &Parameter| match (parameter, statement.access()) {
            (Parameter::Memory(object), Some(access)) => {
                (pool.space_of(access.region)).encloses(pool.objects[*object].space)
            }
            (Parameter::Value(_), None) => true,
            _ => false,
        };
        match self {
            Self::Objects(objects) => objects.iter().filter_map(parameter_of).collect(),
            Self::Image(parameter) => vec![*parameter],
            Self::Any => (0..)
                .zip(&module.kernel.parameters)
                .filter_map(|(index, parameter)| may_reach(parameter).then_some(index))
                .collect(),
        }
    }

    /// Adds what the site accesses on another path.
    pub fn join(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Objects(all), Self::Objects(more)) => {
                for object in more {
                    if !all.contains(&object) {
                        all.push(object);
                    }
                }
            }
            (known, other) if *known == other => {}
            _ => *self = Self::Any,
        }
    }

    /// The name of the object, if it is always the same one.
    pub fn name(&self, module: &Module) -> Option<String> {
        match self {
            Self::Objects(objects) if objects.len() == 1 => {
                Some(module.pool.objects[objects[0]].name.clone())
            }
            Self::Image(parameter) => match module.kernel.parameters[*parameter as usize] {
                Parameter::Value(image) => Some(module.pool.variables[image].name.clone()),
                Parameter::Memory(_) => None,
            },
            _ => None,
        }
    }
}
