//! Images and samplers.

use clkernel::{
    Addressing, ChannelOrder, ChannelType, Coordinates, ErrorKind, Filter, Image, Image1d,
    Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d, ImageFormat, Queue, Result,
    Sampler, cl_kernel,
};

use crate::{SLOW, invalid, refused, stir};

cl_kernel! {
    kernel void gather(read_only image1d_t a, read_only image1d_array_t b, read_only image2d_t c,
                       read_only image2d_array_t d, read_only image3d_t e, global uint *out) {
        out[0] = read_imageui(a, 2).y;
        out[1] = read_imageui(b, (int2)(2, 1)).y;
        out[2] = read_imageui(c, (int2)(2, 1)).y;
        out[3] = read_imageui(d, (int4)(2, 1, 1, 0)).y;
        out[4] = read_imageui(e, (int4)(2, 1, 1, 0)).y;
    }

    kernel void sample(read_only image2d_t image, sampler_t sampler, float x, global float *out) {
        out[0] = read_imagef(image, sampler, (float2)(x, 0.5f)).x;
    }

    kernel void paint(write_only image2d_t image) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(image, at, (uint4)(at.x, at.y, 7, 8));
    }
}

const UINTS: ImageFormat = ImageFormat::new(ChannelOrder::Rgba, ChannelType::UnsignedInt32);

/// `None` where the device says that it has no images, and refuses to make one.
fn queue() -> Option<Queue> {
    let queue = crate::queue();
    if !queue.device().supports_images() {
        refused(
            queue.zeros_image::<Image2d>(UINTS, [1, 1]),
            ErrorKind::Unsupported,
            &["no images"],
        );
        clkernel_testkit::ignore("it has no images");
        return None;
    }
    Some(queue)
}

fn numbered(pixels: usize) -> Vec<[u32; 4]> {
    (0..pixels as u32).map(|n| [n, 100 + n, 0, 0]).collect()
}

/// `corner` is the size of two pixels in a row, and `last` where the image's last two start.
fn round_trip<I: Image>(
    queue: &Queue,
    size: I::Size,
    pixels: usize,
    last: I::Size,
    corner: I::Size,
) -> Result<I> {
    let mut model = numbered(pixels);
    let image: I = queue.upload_image(UINTS, size, &model)?;
    assert_eq!(queue.download_image::<[u32; 4]>(&image)?, model);

    let mut other: I = queue.zeros_image(UINTS, size)?;
    assert_eq!(queue.download_image::<u32>(&other)?, vec![0; pixels * 4]);
    queue.fill_image(&mut other, [1_u32, 2, 3, 4])?;
    queue.copy_image(&mut other, last, &image, last, corner)?;
    let mut expected = vec![[1, 2, 3, 4]; pixels];
    expected[pixels - 2..].copy_from_slice(&model[pixels - 2..]);
    assert_eq!(queue.download_image::<[u32; 4]>(&other)?, expected);

    let mut buffer = queue.upload(&[vec![[9; 4]], model.clone()].concat())?;
    queue.copy_to_image(&mut other, &buffer.slice(1..)?)?;
    queue.write_image(&mut other, last, corner, &[5_u32; 8])?;
    model[pixels - 2..].fill([5; 4]);
    queue.copy_from_image(&mut buffer.slice_mut(1..)?, &other)?;
    assert_eq!(queue.download(&buffer)?[1..], model);

    let mut two = [0_u32; 8];
    queue.read_image(&image, last, corner, &mut two)?;
    assert_eq!(two, numbered(pixels)[pixels - 2..].as_flattened());
    Ok(image)
}

#[test]
fn each_type_takes_transfers_and_regions_and_reaches_kernels() -> Result<()> {
    let Some(queue) = queue() else { return Ok(()) };
    let a: Image1d = round_trip(&queue, 4, 4, 2, 2)?;
    let b: Image1dArray = round_trip(&queue, [4, 3], 12, [2, 2], [2, 1])?;
    let c: Image2d = round_trip(&queue, [5, 3], 15, [3, 2], [2, 1])?;
    let d: Image2dArray = round_trip(&queue, [4, 3, 2], 24, [2, 2, 1], [2, 1, 1])?;
    let e: Image3d = round_trip(&queue, [5, 3, 2], 30, [3, 2, 1], [2, 1, 1])?;
    assert_eq!(
        (a.size(), b.size(), e.size(), e.format()),
        (4, [4, 3], [5, 3, 2], UINTS)
    );
    let mut out = queue.zeros(5)?;
    // SAFETY: one work-item, which reads within each image.
    unsafe { gather(&a, &b, &c, &d, &e, &mut out).launch(&queue, 1)? };
    assert_eq!(queue.download(&out)?, [102, 106, 107, 118, 122]);
    Ok(())
}

#[test]
fn a_buffer_image_is_also_a_buffer() -> Result<()> {
    cl_kernel! {
        kernel void second(read_only image1d_buffer_t image, global uint *out) {
            out[0] = read_imageui(image, 1).y;
            out[1] = read_imageui(image, 2).y;
        }
    }
    let Some(queue) = queue() else { return Ok(()) };
    let mut image: Image1dBuffer = round_trip(&queue, 4, 4, 2, 2)?;
    assert_eq!(
        queue.download(&image.bytes().cast::<[u32; 4]>()?)?,
        numbered(4)
    );
    queue.fill(&mut image.bytes_mut().cast_mut()?.slice_mut(8..12)?, 6_u32)?;
    let mut out = queue.zeros(2)?;
    // SAFETY: one work-item, which reads within the image.
    unsafe { second(&image, &mut out).launch(&queue, 1)? };
    assert_eq!(queue.download(&out)?, [101, 6]);
    Ok(())
}

#[test]
fn an_image_painted_on_one_queue_is_read_on_another() -> Result<()> {
    let (Some(first), Some(second)) = (queue(), queue()) else {
        return Ok(());
    };
    let mut image: Image2d = second.zeros_image(UINTS, [2, 2])?;
    // SAFETY: one work-item for each pixel.
    unsafe { paint(&mut image).launch(&first, [2, 2])? };
    let expected = [[0, 0, 7, 8], [1, 0, 7, 8], [0, 1, 7, 8], [1, 1, 7, 8]];
    assert_eq!(second.download_image::<[u32; 4]>(&image)?, expected);
    Ok(())
}

#[test]
fn samplers_filter_and_address() -> Result<()> {
    use {Addressing::*, Coordinates::*, Filter::*};
    let Some(queue) = queue() else { return Ok(()) };
    let image: Image2d =
        queue.upload_image(ImageFormat::RGBA32F, [2, 1], &[[1.0_f32; 4], [3.0; 4]])?;
    let mut out = queue.zeros(1)?;
    for (coordinates, addressing, filter, x, expected) in [
        (Pixels, ClampToEdge, Nearest, 9.0, 3.0),
        (Pixels, Clamp, Nearest, 9.0, 0.0),
        (Pixels, ClampToEdge, Linear, 1.0, 2.0),
        (Normalized, Repeat, Nearest, 1.25, 1.0),
        (Normalized, MirroredRepeat, Nearest, 1.25, 3.0),
    ] {
        let sampler = Sampler::new(queue.device(), coordinates, addressing, filter)?;
        // SAFETY: one work-item, whose sampler handles every position.
        unsafe { sample(&image, &sampler, x, &mut out).launch(&queue, 1)? };
        assert_eq!(
            queue.download(&out)?,
            [expected],
            "{addressing:?}, {filter:?}"
        );
    }
    invalid(
        Sampler::new(queue.device(), Pixels, Repeat, Nearest),
        &["Repeat", "Normalized"],
    );
    Ok(())
}

#[test]
fn every_listed_format_has_the_size_that_the_driver_gives_it() -> Result<()> {
    let Some(queue) = queue() else { return Ok(()) };
    let formats = queue.device().image_formats::<Image2d>()?;
    assert!(formats.contains(&ImageFormat::RGBA8));
    for format in formats {
        let image: Image2d = queue.zeros_image(format, [3, 2])?;
        let size =
            opencl3::memory::get_image_info(image.as_raw(), opencl3::memory::CL_IMAGE_ELEMENT_SIZE);
        assert_eq!(size.unwrap().to_size(), format.pixel_size(), "{format}");
    }
    Ok(())
}

#[test]
fn a_sampler_and_an_image_can_be_dropped_before_their_launch_runs() -> Result<()> {
    let Some(queue) = queue() else { return Ok(()) };
    let format = ImageFormat::new(ChannelOrder::Rgba, ChannelType::Float);
    let with = |filter| {
        let edges = Addressing::ClampToEdge;
        Sampler::new(queue.device(), Coordinates::Pixels, edges, filter)
    };
    let image: Image2d = queue.upload_image(format, [2, 1], &[[0.0_f32; 4], [8.0; 4]])?;
    let (from, mut to, mut out) = (queue.zeros(8)?, queue.zeros(8)?, queue.zeros(1)?);
    stir(SLOW, &from, &mut to).launch(&queue, 8)?;
    // SAFETY: one work-item writes one element.
    unsafe { sample(&image, &with(Filter::Linear)?, 1.0, &mut out).launch(&queue, 1)? };
    drop(image);
    // If the first were freed, this would take its place.
    let _other = with(Filter::Nearest)?;
    assert_eq!(queue.download(&out)?, [4.0]);
    Ok(())
}

#[test]
fn mistakes_are_named() -> Result<()> {
    let Some(queue) = queue() else { return Ok(()) };
    let make = |format, size| queue.zeros_image::<Image2d>(format, size);
    let lacking = ImageFormat::new(ChannelOrder::Rgb, ChannelType::Float);
    refused(
        make(lacking, [1, 1]),
        ErrorKind::Unsupported,
        &["lacks the format Rgb/Float", "Rgba/Float"],
    );
    invalid(make(UINTS, [0, 4]), &["size [0, 4]", "dimension 0"]);
    invalid(make(UINTS, [4, usize::MAX]), &["dimension 1 is 1 to"]);

    let mut image = make(ImageFormat::RGBA8, [2, 2])?;
    invalid(
        queue.download_image::<f32>(&image),
        &["`u8` or `[u8; 4]`", "not as `f32`"],
    );
    invalid(
        queue.fill_image(&mut image, [0_u8; 3]),
        &["not as `[u8; 3]`"],
    );
    invalid(
        queue.write_image(&mut image, [0, 0], [2, 2], &[0_u8; 15]),
        &["15", "16"],
    );
    invalid(
        queue.read_image(&image, [1, 0], [2, 1], &mut [0_u8; 8]),
        &["[2, 1] at [1, 0]", "[2, 2]"],
    );
    invalid(
        queue.read_image(&image, [usize::MAX, 0], [2, 1], &mut [0_u8; 8]),
        &["not within"],
    );
    invalid(
        queue.copy_to_image(&mut image, &queue.zeros::<u8>(4)?),
        &["4", "16"],
    );
    let other = make(UINTS, [2, 2])?;
    invalid(
        queue.copy_image(&mut image, [0, 0], &other, [0, 0], [1, 1]),
        &["Rgba/UnsignedInt32"],
    );
    queue.write_image(&mut image, [2, 0], [0, 2], &[0_u8; 0])
}
