//! What only some devices say of themselves, asked when it is wanted.

use opencl_sys as cl;

use super::Device;

const NVIDIA: &str = "cl_nv_device_attribute_query";

/// `CL_DEVICE_PCI_DOMAIN_ID_NV`, which the headers lack.
const PCI_DOMAIN_NV: u32 = 0x400a;
/// The kind of AMD's topology that is a PCI address.
const TOPOLOGY_PCIE_AMD: u32 = 1;

impl Device {
    /// Its highest clock rate in MHz, if it states one.
    pub fn clock_mhz(&self) -> Option<u32> {
        let rate = self.id().get(cl::CL_DEVICE_MAX_CLOCK_FREQUENCY).ok()?;
        (rate > 0).then_some(rate)
    }

    /// Where it sits on the PCI bus, as `lspci -D` writes it: `0000:3b:00.0`.
    pub fn pci_address(&self) -> Option<String> {
        let standard = self.ask("cl_khr_pci_bus_info", cl::CL_DEVICE_PCI_BUS_INFO_KHR);
        let [domain, bus, device, function]: [u32; 4] = standard
            .or_else(|| self.nvidia_address())
            .or_else(|| self.amd_address())?;
        Some(format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}"))
    }

    /// The identifier by which Vulkan and CUDA know the same device.
    pub fn uuid(&self) -> Option<[u8; 16]> {
        self.ask("cl_khr_device_uuid", cl::CL_DEVICE_UUID_KHR)
    }

    /// NVIDIA's compute capability, such as `(9, 0)`.
    pub fn compute_capability(&self) -> Option<(u32, u32)> {
        let major = self.ask(NVIDIA, cl::CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)?;
        Some((
            major,
            self.ask(NVIDIA, cl::CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)?,
        ))
    }

    fn nvidia_address(&self) -> Option<[u32; 4]> {
        let bus = self.ask(NVIDIA, cl::CL_DEVICE_PCI_BUS_ID_NV)?;
        let slot: u32 = self.ask(NVIDIA, cl::CL_DEVICE_PCI_SLOT_ID_NV)?;
        let domain = self.ask(NVIDIA, PCI_DOMAIN_NV).unwrap_or(0);
        Some([domain, bus, slot >> 3, slot & 7])
    }

    fn amd_address(&self) -> Option<[u32; 4]> {
        let topology: [u8; 24] =
            self.ask("cl_amd_device_attribute_query", cl::CL_DEVICE_TOPOLOGY_AMD)?;
        let [.., bus, device, function] = topology.map(u32::from);
        (topology[..4] == TOPOLOGY_PCIE_AMD.to_ne_bytes()).then_some([0, bus, device, function])
    }

    fn ask<T: bytemuck::Pod>(&self, extension: &str, what: u32) -> Option<T> {
        let answer = self
            .supports_extension(extension)
            .then(|| self.id().get(what));
        answer?.ok()
    }
}
