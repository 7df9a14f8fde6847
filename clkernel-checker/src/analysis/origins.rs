//! The objects that an access may reach.

use crate::ir::{Module, ObjectId, Parameter};

/// What a site may access.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origins {
    Objects(Vec<ObjectId>),
    /// This parameter of the kernel.
    Image(u32),
    Any,
}

impl Origins {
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
