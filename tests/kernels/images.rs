//! Images and samplers as parameters.

use clkernel::{
    Addressing, Coordinates, Filter, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray,
    Image3d, ImageFormat, Launch, Sampler, cl_kernel,
};
use clkernel_testkit::ignore;

use crate::{queue, refusal};

const FORMAT: ImageFormat = ImageFormat::RGBA32F;

cl_kernel! {
    #![unsafe(contract(blend: global[0] <= to.size()[0], global[1] <= to.size()[1]))]
    #![unsafe(contract(shapes: line.size() >= 2, lines.size()[1] >= 2,
        planes.size()[2] >= 2, volume.size()[2] >= 2, out.len() >= 4))]
    #![unsafe(contract(long_line: buffer.size() >= 2, out.len() >= 1))]

    kernel void blend(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, read_imagef(from, sampler, (float2)(at.x + 1.0f, 0.5f)));
    }

    kernel void shapes(image1d_t line, image1d_array_t lines,
                       image2d_array_t planes, image3d_t volume, global float *out) {
        out[0] = read_imagef(line, 1).x;
        out[1] = read_imagef(lines, (int2)(0, 1)).x;
        out[2] = read_imagef(planes, (int4)(0, 0, 1, 0)).x;
        out[3] = read_imagef(volume, (int4)(0, 0, 1, 0)).x;
    }

    kernel void long_line(image1d_buffer_t buffer, global float *out) { *out = read_imagef(buffer, 1).x; }
}

#[test]
fn an_image_is_sampled_and_written() {
    let queue = queue();
    if !queue.device().supports_images() {
        return ignore("it has no images");
    }
    let from: Image2d = queue
        .upload_image(FORMAT, [2, 1], &[[2f32; 4], [4.0; 4]])
        .unwrap();
    let mut to: Image2d = queue.zeros_image(FORMAT, [2, 1]).unwrap();
    let sampler = Sampler::new(
        queue.device(),
        Coordinates::Pixels,
        Addressing::ClampToEdge,
        Filter::Linear,
    )
    .unwrap();
    blend(&from, &sampler, &mut to)
        .launch(&queue, [2, 1])
        .unwrap();
    assert_eq!(
        queue.download_image::<[f32; 4]>(&to).unwrap(),
        [[3.0; 4], [4.0; 4]]
    );
    let error = refusal(blend(&from, &sampler, &mut to).launch(&queue, [2, 2]));
    assert!(error.contains("global[1] <= to.size()[1]"), "{error}");
}

#[test]
fn every_other_shape_arrives() {
    let queue = queue();
    if !queue.device().supports_images() {
        return ignore("it has no images");
    }
    let pixels = |second: f32| [[0.0; 4], [second; 4]];
    let line: Image1d = queue.upload_image(FORMAT, 2, &pixels(1.0)).unwrap();
    let lines: Image1dArray = queue.upload_image(FORMAT, [1, 2], &pixels(2.0)).unwrap();
    let planes: Image2dArray = queue.upload_image(FORMAT, [1, 1, 2], &pixels(4.0)).unwrap();
    let volume: Image3d = queue.upload_image(FORMAT, [1, 1, 2], &pixels(5.0)).unwrap();
    let mut out = queue.zeros::<f32>(4).unwrap();
    shapes(&line, &lines, &planes, &volume, &mut out)
        .launch(&queue, 1)
        .unwrap();
    assert_eq!(queue.download(&out).unwrap(), [1.0, 2.0, 4.0, 5.0]);
}

#[test]
fn a_buffer_image_arrives() {
    let queue = queue();
    if !queue.device().supports_images() {
        return ignore("it has no images");
    }
    let buffer: Image1dBuffer = queue
        .upload_image(FORMAT, 2, &[[0f32; 4], [3.0; 4]])
        .unwrap();
    let mut out = queue.zeros::<f32>(1).unwrap();
    long_line(&buffer, &mut out).launch(&queue, 1).unwrap();
    assert_eq!(queue.download(&out).unwrap(), [3.0]);
}

#[test]
fn a_read_write_image_is_borrowed_mutably() {
    cl_kernel! {
        #![options = "-cl-std=CL2.0"]
        kernel void update(read_write image2d_t image) {}
    }
    let _: fn(&'static mut Image2d) -> Launch<'static, _> = update;
}
