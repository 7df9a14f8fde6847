//! Image formats that kernels can only read.

use clkernel::{ChannelOrder, ChannelType, ErrorKind, Image2d, ImageFormat, cl_kernel};
use clkernel_testkit::{Persona, ignore};

use crate::{assert_says, posing_as, queue};

cl_kernel! {
    kernel void copy(read_only image2d_t from, write_only image2d_t to) {
        write_imagef(to, (int2)(0), read_imagef(from, (int2)(0)));
    }
}

#[test]
fn such_an_image_is_read_and_filled_but_not_written() -> clkernel::Result<()> {
    let Some(layer) = posing_as(Persona::IntelGpu) else {
        return Ok(());
    };
    // The real driver may have none of the orders that are read-only on Intel's GPUs.
    layer.make_read_only(&[opencl_sys::CL_BGRA]);
    let queue = queue();
    if !queue.device().supports_images() {
        ignore("it has no images");
        return Ok(());
    }
    let format = ImageFormat::new(ChannelOrder::Bgra, ChannelType::UnormInt8);
    assert!(queue.device().image_formats::<Image2d>()?.contains(&format));

    let mut fixed: Image2d = queue.zeros_image(format, [1, 1])?;
    let mut free: Image2d = queue.zeros_image(ImageFormat::RGBA8, [1, 1])?;
    queue.fill_image(&mut fixed, [10u8, 20, 30, 40])?;
    // SAFETY: one work-item uses the one pixel of each image.
    unsafe { copy(&fixed, &mut free).launch(&queue, 1)? };
    assert_eq!(queue.download_image::<u8>(&free)?, [30, 20, 10, 40]);

    // SAFETY: as above.
    let error = unsafe { copy(&free, &mut fixed).launch(&queue, 1) }.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_says(&error, &["Bgra/UnormInt8", "not write"]);
    Ok(())
}
