//! What a device says about itself, asked once.

use opencl_sys::{self as cl, CL_PLATFORM_NAME, CL_PLATFORM_VERSION};

use crate::Result;
use crate::driver::DeviceId;

pub(super) const POCL: &str = "Portable Computing Language";

/// Who made a device, for choosing between tunings of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Vendor {
    /// AMD.
    Amd,
    /// Apple.
    Apple,
    /// Arm.
    Arm,
    /// Intel.
    Intel,
    /// NVIDIA.
    Nvidia,
    /// A CPU of any make that PoCL drives.
    Pocl,
    /// Qualcomm.
    Qualcomm,
    /// Anyone else.
    Other,
}

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// A general-purpose processor.
    Cpu,
    /// Anything else, such as an FPGA.
    Accelerator,
}

#[derive(Debug)]
pub(crate) struct Info {
    pub name: String,
    pub platform: String,
    pub platform_version: String,
    pub version: String,
    pub driver_version: String,
    pub extensions: String,
    pub kind: DeviceKind,
    pub vendor: Vendor,
    pub warp_size: Option<usize>,
    pub compute_units: usize,
    pub max_work_group_size: usize,
    /// The largest work-group that any kernel may have.
    pub group_ceiling: usize,
    pub max_work_item_sizes: [usize; 3],
    pub address_bits: u32,
    /// The largest value of the device's `size_t` that the host can express.
    pub max_size: usize,
    pub global_memory: u64,
    pub local_memory: usize,
    pub constant_memory: usize,
    pub max_allocation: usize,
    pub view_alignment: usize,
    /// Whether it computes in the host's memory. A CPU of another machine does not.
    pub shares_memory: bool,
    /// The most bytes that a kernel's arguments may have together.
    pub parameter_bytes: usize,
    pub is_embedded: bool,
    /// Whether it has 64-bit integers, which the embedded profile leaves optional.
    pub long: bool,
    pub double: bool,
    pub images: bool,
    /// A phrase, if clkernel cannot work with the device.
    pub why_unusable: Option<String>,
}

impl Info {
    pub(crate) fn query(id: DeviceId) -> Result<Self> {
        let number = |what| id.get::<u32>(what).map(|n| n as usize);
        let bytes = |what| {
            id.get::<u64>(what)
                .map(|n| n.try_into().unwrap_or(usize::MAX))
        };
        let platform = id.platform()?;
        let platform_name = platform.text(CL_PLATFORM_NAME)?;
        let extensions = id.text(cl::CL_DEVICE_EXTENSIONS)?;
        let kind = kind(id.get(cl::CL_DEVICE_TYPE)?);
        let vendor = vendor(id, kind, &platform_name)?;
        let version = id.text(cl::CL_DEVICE_VERSION)?;
        let address_bits = id.get(cl::CL_DEVICE_ADDRESS_BITS)?;
        let driver_version = id.text(cl::CL_DRIVER_VERSION)?;
        let item_sizes: Vec<usize> = id.get_all(cl::CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        let max_work_item_sizes = std::array::from_fn(|d| item_sizes.get(d).copied().unwrap_or(1));
        let max_work_group_size: usize = id.get(cl::CL_DEVICE_MAX_WORK_GROUP_SIZE)?;
        let warp_query = extensions
            .split_whitespace()
            .find_map(|extension| match extension {
                "cl_nv_device_attribute_query" => Some(cl::CL_DEVICE_WARP_SIZE_NV),
                "cl_amd_device_attribute_query" => Some(cl::CL_DEVICE_WAVEFRONT_WIDTH_AMD),
                _ => None,
            });
        let is_embedded = id.text(cl::CL_DEVICE_PROFILE)? == "EMBEDDED_PROFILE";
        Ok(Self {
            name: name(id, vendor)?,
            platform_version: platform.text(CL_PLATFORM_VERSION)?,
            kind,
            vendor,
            warp_size: warp_query
                .and_then(|what| number(what).ok())
                .filter(|&size| size > 0),
            compute_units: number(cl::CL_DEVICE_MAX_COMPUTE_UNITS)?,
            max_work_group_size,
            group_ceiling: match vendor {
                // AMD gives the size that it prefers, and holds a launch to the kernel's own limit.
                Vendor::Amd => max_work_group_size.max(max_work_item_sizes[0]),
                _ => max_work_group_size,
            },
            max_work_item_sizes,
            address_bits,
            max_size: match address_bits {
                32 => u32::MAX as usize,
                _ => usize::MAX,
            },
            global_memory: id.get(cl::CL_DEVICE_GLOBAL_MEM_SIZE)?,
            local_memory: bytes(cl::CL_DEVICE_LOCAL_MEM_SIZE)?,
            constant_memory: bytes(cl::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            max_allocation: bytes(cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            view_alignment: (number(cl::CL_DEVICE_MEM_BASE_ADDR_ALIGN)? / 8).max(1),
            shares_memory: number(cl::CL_DEVICE_HOST_UNIFIED_MEMORY).is_ok_and(|flag| flag != 0),
            parameter_bytes: id.get(cl::CL_DEVICE_MAX_PARAMETER_SIZE)?,
            is_embedded,
            long: !is_embedded || extensions.contains("cles_khr_int64"),
            double: id
                .get::<u64>(cl::CL_DEVICE_DOUBLE_FP_CONFIG)
                .is_ok_and(|flags| flags != 0),
            images: number(cl::CL_DEVICE_IMAGE_SUPPORT)? != 0,
            why_unusable: why_unusable(id, &version)?,
            version,
            driver_version,
            platform: platform_name,
            extensions,
        })
    }
}

/// Oclgrind claims every kind at once, and is a CPU.
fn kind(flags: u64) -> DeviceKind {
    if flags & cl::CL_DEVICE_TYPE_CPU != 0 {
        DeviceKind::Cpu
    } else if flags & cl::CL_DEVICE_TYPE_GPU != 0 {
        DeviceKind::Gpu
    } else {
        DeviceKind::Accelerator
    }
}

/// AMD's driver names the architecture, which says little to whoever bought the card.
fn name(id: DeviceId, vendor: Vendor) -> Result<String> {
    let name = id.text(cl::CL_DEVICE_NAME)?;
    let product = match vendor {
        Vendor::Amd => id.text(cl::CL_DEVICE_BOARD_NAME_AMD).unwrap_or_default(),
        _ => String::new(),
    };
    let (name, product) = (name.trim(), product.trim());
    Ok(match name.contains(product) {
        true => name.into(),
        false => format!("{product} ({name})"),
    })
}

fn vendor(id: DeviceId, kind: DeviceKind, platform: &str) -> Result<Vendor> {
    Ok(match id.get::<u32>(cl::CL_DEVICE_VENDOR_ID)? {
        // PoCL passes on the CPU's maker, whose GPU tunings would be the wrong ones.
        _ if kind == DeviceKind::Cpu && platform == POCL => Vendor::Pocl,
        0x1002 | 0x1022 => Vendor::Amd,
        0x106b | 0x0102_7f00 => Vendor::Apple,
        0x13b5 => Vendor::Arm,
        0x8086 => Vendor::Intel,
        0x10de => Vendor::Nvidia,
        0x5143 => Vendor::Qualcomm,
        // Mobile drivers give a number of the chip's in place of a PCI id.
        _ => vendor_named(&id.text(cl::CL_DEVICE_VENDOR)?),
    })
}

fn vendor_named(name: &str) -> Vendor {
    let name = name.trim().to_lowercase();
    match name.split(|c: char| !c.is_alphanumeric()).next() {
        Some("amd") => Vendor::Amd,
        Some("apple") => Vendor::Apple,
        Some("arm") => Vendor::Arm,
        Some("intel") => Vendor::Intel,
        Some("nvidia") => Vendor::Nvidia,
        Some("qualcomm") => Vendor::Qualcomm,
        _ => Vendor::Other,
    }
}

fn why_unusable(id: DeviceId, version: &str) -> Result<Option<String>> {
    let lacks = |what| id.get::<u32>(what).map(|flag| flag == 0);
    let number = version.split_whitespace().nth(1);
    Ok(if lacks(cl::CL_DEVICE_AVAILABLE)? {
        Some("its driver says that it is not available".into())
    } else if let Some(old @ ("1.0" | "1.1")) = number {
        Some(format!("it has OpenCL {old}, and clkernel needs 1.2"))
    } else if lacks(cl::CL_DEVICE_COMPILER_AVAILABLE)? {
        Some("its driver has no compiler".into())
    } else {
        None
    })
}
