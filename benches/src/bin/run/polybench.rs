//! A launch of each kernel of PolyBench-ACC, with its own work-groups and square problems.

use std::path::Path;

use clkernel::NdRange;
use clkernel_syntax::{Param, ParamKind, Scalar, Type, analyze};

use crate::Result;
use crate::race::{Input, Launch, Suite};

/// Each file, the side of its problem on a GPU and on a CPU, the rank of its arrays, and the
/// work-group of its kernels of one dimension. A GPU has the suite's standard sizes, but for the
/// first two, which would take seconds, and `jacobi1D`, which would take no time.
const FILES: [(&str, [usize; 2], u32, usize); 21] = [
    ("datamining/correlation/correlation", [512, 256], 2, 256),
    ("datamining/covariance/covariance", [512, 256], 2, 256),
    ("linear-algebra/kernels/2mm/2mm", [1024, 192], 2, 256),
    ("linear-algebra/kernels/3mm/3mm", [512, 192], 2, 256),
    ("linear-algebra/kernels/atax/atax", [4096, 768], 2, 32),
    ("linear-algebra/kernels/bicg/bicg", [4096, 768], 2, 256),
    ("linear-algebra/kernels/doitgen/doitgen", [128, 128], 3, 256),
    ("linear-algebra/kernels/gemm/gemm", [512, 192], 2, 256),
    ("linear-algebra/kernels/gemver/gemver", [4096, 768], 2, 256),
    (
        "linear-algebra/kernels/gesummv/gesummv",
        [4096, 768],
        2,
        256,
    ),
    ("linear-algebra/kernels/mvt/mvt", [4096, 768], 2, 32),
    ("linear-algebra/kernels/syr2k/syr2k", [1024, 192], 2, 256),
    ("linear-algebra/kernels/syrk/syrk", [1024, 192], 2, 256),
    (
        "linear-algebra/solvers/gramschmidt/gramschmidt",
        [2048, 768],
        2,
        256,
    ),
    ("linear-algebra/solvers/lu/lu", [2048, 768], 2, 256),
    ("stencils/adi/adi", [1024, 768], 2, 256),
    (
        "stencils/convolution-2d/2DConvolution",
        [4096, 1024],
        2,
        256,
    ),
    ("stencils/convolution-3d/3DConvolution", [256, 128], 3, 256),
    ("stencils/fdtd-2d/fdtd2d", [2048, 1024], 2, 256),
    (
        "stencils/jacobi-1d-imper/jacobi1D",
        [1 << 22, 1 << 20],
        1,
        256,
    ),
    ("stencils/jacobi-2d-imper/jacobi2D", [1024, 1024], 2, 256),
];

pub fn all(checkout: &Path, is_gpu: bool) -> Result<Vec<Suite>> {
    let suites = FILES.map(|(file, sides, rank, group)| {
        let path = checkout.join(format!("OpenCL/{file}.cl"));
        let problem = Problem {
            side: sides[usize::from(!is_gpu)],
            rank,
            group,
        };
        problem.suite(&path)
    });
    suites.into_iter().collect()
}

struct Problem {
    side: usize,
    rank: u32,
    group: usize,
}

impl Problem {
    fn suite(&self, path: &Path) -> Result<Suite> {
        let input = clkernel_syntax::Input::file(path);
        let input = input.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let analysis = analyze(&input);

        let bodies = input.text.split("__kernel").skip(1);
        let launches = analysis
            .kernels
            .iter()
            .zip(bodies)
            .map(|(kernel, body)| Launch {
                kernel: kernel.name.text.clone(),
                inputs: Vec::from_iter(kernel.params.iter().enumerate().map(|p| self.input(p))),
                range: match body.contains("get_global_id(1)") {
                    true => NdRange::new([self.side; 2]).local([32, 8]),
                    false => NdRange::new(self.side).local(self.group),
                },
            });
        Ok(Suite {
            name: format!("{}: ", path.file_stem().unwrap_or_default().display()),
            launches: launches.collect(),
            analysis,
        })
    }

    fn input(&self, (index, param): (usize, &Param)) -> Input {
        let is_size = param.name.text.starts_with(['m', 'n']);
        match param.kind {
            ParamKind::Value(Type::Scalar(Scalar::Int)) if is_size => Input::Int(self.side),
            // The step of a loop on the host.
            ParamKind::Value(Type::Scalar(Scalar::Int)) => Input::Int(self.side / 8),
            ParamKind::Value(_) => Input::Float(1.5),
            // Unequal scales keep the solvers' divisors away from zero.
            _ => Input::Floats(self.side.pow(self.rank), (1 + 2 * index) as f32),
        }
    }
}
