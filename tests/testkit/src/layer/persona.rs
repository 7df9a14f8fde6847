//! Devices that a real one can pose as. Their answers come from drivers' sources and bug reports.

use opencl_sys as cl;
use opencl_sys::{CL_DEVICE_BOARD_NAME_AMD, CL_DEVICE_WAVEFRONT_WIDTH_AMD};

use super::habits::Decoy;
use super::{Layer, state};

const DEVICE: &str = "clGetDeviceInfo";

/// A kind of GPU that the layer can imitate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Persona {
    /// ROCm: a code name, a preferred size for the largest work-group, and read-only sRGB.
    Amd,
    /// NVIDIA's, in name only.
    Nvidia,
    /// Intel's: sRGB, intensity and luminance are read-only.
    IntelGpu,
    /// An M1: fills give wrong data, and the clock counts ticks.
    AppleSilicon,
    /// Arm's, whose vendor id is no PCI id.
    Mali,
    /// Qualcomm's, likewise.
    Adreno,
    /// It is listed, but not available.
    Unavailable,
    /// It can only load binaries.
    WithoutCompiler,
    /// Mesa's Clover.
    OpenCl11,
    /// It has 32 address bits, and takes SPIR-V. Its compiler stays the real device's.
    ThirtyTwoBits,
    /// The embedded profile, with `long` and 256 bytes of arguments.
    Embedded,
}

fn text(text: &str) -> Vec<u8> {
    format!("{text}\0").into_bytes()
}

fn number(value: u32) -> Vec<u8> {
    value.to_ne_bytes().into()
}

impl Persona {
    /// The platform's name, the vendor's name and id, and the device's name.
    fn identity(self) -> Option<(&'static str, &'static str, u32, &'static str)> {
        Some(match self {
            Self::Amd => (
                "AMD Accelerated Parallel Processing",
                "Advanced Micro Devices, Inc.",
                0x1002,
                "gfx1100",
            ),
            Self::IntelGpu => (
                "Intel(R) OpenCL Graphics",
                "Intel(R) Corporation",
                0x8086,
                "Intel(R) Arc(TM) A770 Graphics",
            ),
            Self::Nvidia => ("NVIDIA CUDA", "NVIDIA Corporation", 0x10de, "NVIDIA H100"),
            Self::AppleSilicon => ("Apple", "Apple", 0x0102_7f00, "Apple M1"),
            Self::Mali => ("ARM Platform", "ARM", 0xa867_0000, "Mali-G610 r0p0"),
            Self::Adreno => (
                "QUALCOMM Snapdragon(TM)",
                "QUALCOMM",
                0xbf4d_3c4b,
                "QUALCOMM Adreno(TM)",
            ),
            _ => return None,
        })
    }

    fn device_answers(self) -> Vec<(u32, Vec<u8>)> {
        let mut answers = match self {
            Self::Amd => vec![
                (CL_DEVICE_BOARD_NAME_AMD, text("Radeon RX 7900 XTX")),
                (CL_DEVICE_WAVEFRONT_WIDTH_AMD, number(32)),
                (
                    cl::CL_DEVICE_MAX_WORK_GROUP_SIZE,
                    256usize.to_ne_bytes().into(),
                ),
                (
                    cl::CL_DEVICE_MAX_WORK_ITEM_SIZES,
                    1024usize.to_ne_bytes().repeat(3),
                ),
            ],
            Self::Embedded => vec![
                (cl::CL_DEVICE_PROFILE, text("EMBEDDED_PROFILE")),
                (cl::CL_DEVICE_EXTENSIONS, text("cles_khr_int64")),
                (
                    cl::CL_DEVICE_MAX_PARAMETER_SIZE,
                    256usize.to_ne_bytes().into(),
                ),
            ],
            Self::Unavailable => vec![(cl::CL_DEVICE_AVAILABLE, number(0))],
            Self::WithoutCompiler => vec![(cl::CL_DEVICE_COMPILER_AVAILABLE, number(0))],
            Self::OpenCl11 => vec![(cl::CL_DEVICE_VERSION, text("OpenCL 1.1 Mesa 22.3.6"))],
            Self::ThirtyTwoBits => vec![
                (cl::CL_DEVICE_ADDRESS_BITS, number(32)),
                (cl::CL_DEVICE_VERSION, text("OpenCL 3.0")),
                (cl::CL_DEVICE_IL_VERSION, text("SPIR-V_1.0 SPIR-V_1.2")),
            ],
            _ => Vec::new(),
        };
        let gpu = cl::CL_DEVICE_TYPE_GPU.to_ne_bytes();
        answers.push((cl::CL_DEVICE_TYPE, gpu.into()));
        if let Some((_, vendor, id, name)) = self.identity() {
            answers.extend([
                (cl::CL_DEVICE_VENDOR, text(vendor)),
                (cl::CL_DEVICE_VENDOR_ID, number(id)),
                (cl::CL_DEVICE_NAME, text(name)),
            ]);
        }
        answers
    }
}

impl Layer {
    /// Has every device answer and behave as `persona`. Call it before the first use of a device.
    pub fn pose_as(self, persona: Persona) {
        for (query, answer) in persona.device_answers() {
            self.claim(DEVICE, query, answer);
        }
        if let Some((platform, ..)) = persona.identity() {
            self.claim("clGetPlatformInfo", cl::CL_PLATFORM_NAME, text(platform));
        }
        match persona {
            Persona::Amd => {
                self.answer_text(DEVICE, cl::CL_DEVICE_EXTENSIONS, |extensions| {
                    format!("{extensions} cl_amd_device_attribute_query")
                });
                let (call, query) = ("clGetKernelWorkGroupInfo", cl::CL_KERNEL_WORK_GROUP_SIZE);
                self.claim(call, query, 1024usize.to_ne_bytes());
                self.make_read_only(&[cl::CL_sRGBA]);
            }
            Persona::IntelGpu => {
                self.make_read_only(&[cl::CL_sRGBA, cl::CL_INTENSITY, cl::CL_LUMINANCE]);
            }
            Persona::AppleSilicon => {
                state().habits.spoils_fills = true;
                for query in cl::CL_PROFILING_COMMAND_QUEUED..=cl::CL_PROFILING_COMMAND_END {
                    self.answer("clGetEventProfilingInfo", query, in_ticks);
                }
            }
            _ => {}
        }
    }

    /// Has kernels only read images with these channel orders.
    pub fn make_read_only(self, orders: &[u32]) {
        state().habits.read_only_orders.extend(orders);
    }

    /// Lists a device named `Decoy` before each platform's own. It answers as `persona`, and no
    /// other call may be given it.
    pub fn add_decoy(self, persona: Persona) {
        let name = (cl::CL_DEVICE_NAME, text("Decoy"));
        let answers = persona.device_answers().into_iter().chain([name]).collect();
        state().habits.decoy = Some(Decoy { answers, model: 0 });
    }
}

fn in_ticks(nanoseconds: Vec<u8>) -> Vec<u8> {
    let nanoseconds = u64::from_ne_bytes(nanoseconds.try_into().expect("a time"));
    (nanoseconds / 125 * 3).to_ne_bytes().into()
}
