//! Programs whose source is made at run time.

mod matching;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::frontend::{self, Signature};
use crate::launch::listed;
use crate::{ArgList, Error, Launch, Program, Result, Runnable, program};

/// A program from text that is known only at run time.
///
/// It is read when it is made, and built for a device at its first launch there, with the cache,
/// logs and checks of a `cl_kernel!`. Clones share the builds, which are freed with the last one.
///
/// ```
/// use clkernel::{Device, Module, Queue, args};
///
/// let step = "x[i] * x[i] + a";
/// let source = format!(
///     "kernel void apply(float a, global float *x) {{
///         size_t i = get_global_id(0);
///         x[i] = {step};
///     }}"
/// );
/// let module = Module::new(&source, "-cl-mad-enable")?;
///
/// let queue = Queue::new(&Device::preferred()?)?;
/// let mut x = queue.upload(&[2.0f32, 3.0])?;
/// module.call("apply", args![0.5f32, &mut x])?.run(&queue, 2)?;
/// assert_eq!(queue.download(&x)?, [4.5, 9.5]);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[derive(Clone)]
pub struct Module(Arc<Shared>);

struct Shared {
    program: Program,
    kernels: Vec<KernelInfo>,
    by_name: BTreeMap<String, usize>,
}

/// One of a [`Module`]'s kernels.
pub struct KernelInfo(Signature);

impl Module {
    /// Reads `source` with the compiler's `options`, such as `"-DTILE=16 -cl-std=CL2.0"`.
    ///
    /// No file is read unless the options have `-I`. Then includes are looked for in the working
    /// folder and in those folders, now and never again.
    ///
    /// # Errors
    /// [`ErrorKind::Build`](crate::ErrorKind::Build), with a snippet of each mistake.
    pub fn new(source: &str, options: &str) -> Result<Self> {
        let (spec, signatures) = frontend::read_module(source, options)?;
        let mut by_name = BTreeMap::new();
        for (index, kernel) in signatures.iter().enumerate() {
            by_name.insert(kernel.name.clone(), index);
        }
        Ok(Self(Arc::new(Shared {
            program: program::program(spec),
            by_name,
            kernels: signatures.into_iter().map(KernelInfo).collect(),
        })))
    }

    /// The kernels, in the order of the text.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.0.kernels
    }

    /// The kernel `name` with these arguments, which [`args!`](crate::args) lists.
    ///
    /// A number or a vector must have the Rust type that `cl_kernel!` would ask for. A struct, a
    /// union, an enum or an array takes any `Pod` type of its size, and `void *` takes any buffer.
    ///
    /// # Errors
    /// [`ErrorKind::InvalidInput`](crate::ErrorKind::InvalidInput), naming the parameter, if the
    /// number of arguments or the type, address space or mutability of one is wrong.
    pub fn call<'a>(
        &'a self,
        name: &str,
        args: ArgList<'a>,
    ) -> Result<Launch<'a, impl Runnable + use<>>> {
        let Some(&index) = self.0.by_name.get(name) else {
            return Err(self.no_such_kernel(name));
        };
        let in_call = |error: Error| error.context(format_args!("cannot call kernel `{name}`"));
        let args = matching::check(&self.0.kernels[index].0, args).map_err(in_call)?;
        Ok(listed(&self.0.program, index, args))
    }

    #[cold]
    fn no_such_kernel(&self, name: &str) -> Error {
        const SHOWN: usize = 10;

        let names: Vec<_> = self.kernels().iter().map(KernelInfo::name).collect();
        let help = match frontend::closest(name, names.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if names.is_empty() => "it has none".into(),
            None if names.len() > SHOWN => format!("`kernels()` lists its {}", names.len()),
            None => format!("it has `{}`", names.join("`, `")),
        };
        Error::invalid(format_args!("the module has no kernel `{name}`; {help}"))
    }
}

impl KernelInfo {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its declaration in C.
    pub fn signature(&self) -> &str {
        &self.0.declaration
    }

    /// The names of its parameters.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.parameters.iter().map(|parameter| &*parameter.name)
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("kernels", &self.kernels())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for KernelInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("KernelInfo")
            .field(&self.signature())
            .finish()
    }
}
