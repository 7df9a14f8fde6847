//! `clkernel devices`: what is installed, and what it can do.

use bytesize::ByteSize;
use clkernel_runtime::Device;

pub fn run() -> Result<String, String> {
    let devices = Device::all().map_err(|error| error.to_string())?;
    // If `CLKERNEL_DEVICE` is wrong, this error lists the devices.
    let preferred = Device::preferred().map_err(|error| error.to_string())?;
    let mut output = String::new();
    for (index, device) in devices.iter().enumerate() {
        output += &format!("{index}: {device}\n");
        for (name, value) in properties(device, *device == preferred)
            .into_iter()
            .chain(identity(device))
        {
            output += &format!("   {name:<16}{value}\n");
        }
    }
    Ok(output)
}

fn properties(device: &Device, is_preferred: bool) -> [(&'static str, String); 13] {
    let answer = |yes| if yes { "yes" } else { "no" }.to_owned();
    let size = |bytes: usize| ByteSize(bytes as u64).to_string();
    [
        ("preferred", answer(is_preferred)),
        (
            "driver",
            format!("{} {}", device.platform(), device.driver_version()),
        ),
        ("version", device.version().trim().into()),
        ("kind", format!("{:?}", device.kind())),
        ("vendor", format!("{:?}", device.vendor())),
        ("compute units", device.compute_units().to_string()),
        (
            "warp size",
            device
                .warp_size()
                .map_or("none".into(), |size| size.to_string()),
        ),
        (
            "work-group",
            format!("up to {}", device.max_work_group_size()),
        ),
        (
            "global memory",
            ByteSize(device.global_memory_size()).to_string(),
        ),
        ("largest buffer", size(device.max_buffer_size())),
        ("local memory", size(device.local_memory_size())),
        ("double", answer(device.supports_double())),
        ("images", answer(device.supports_images())),
    ]
}

/// What only some devices state.
fn identity(device: &Device) -> impl Iterator<Item = (&'static str, String)> {
    let uuid = |bytes: [u8; 16]| {
        let digits = format!("{:032x}", u128::from_be_bytes(bytes));
        [0..8, 8..12, 12..16, 16..20, 20..32]
            .map(|part| &digits[part])
            .join("-")
    };
    let capability = |(major, minor)| format!("{major}.{minor}");
    let rows = [
        (
            "clock",
            device.clock_mhz().map(|rate| format!("{rate} MHz")),
        ),
        ("PCI address", device.pci_address()),
        ("UUID", device.uuid().map(uuid)),
        ("capability", device.compute_capability().map(capability)),
    ];
    rows.into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
}
