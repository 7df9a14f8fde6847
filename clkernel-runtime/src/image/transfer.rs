//! Making images, and copying to, from and between them.

use super::storage::Storage;
use super::{Image, ImageFormat, Pixel};
use crate::dims::padded;
use crate::driver::Box3;
use crate::memory::Region;
use crate::order::Access;
use crate::queue::{host_vec, same_length};
use crate::{DeviceSlice, Dims, Error, Queue, Result};

fn part<D: Dims>(origin: D, size: D) -> Box3 {
    Box3 {
        origin: padded(origin, 0),
        size: padded(size, 1),
    }
}

/// How many `P` make up `part` of `image`.
fn elements<P: Pixel>(image: &Storage, part: &Box3) -> Result<usize> {
    Ok(image.format.elements_per_pixel::<P>()? * image.pixels_in(part)?)
}

/// Images. On the host and in buffers, pixels lie row after row with no gaps.
impl Queue {
    /// A new image that holds a copy of `pixels`.
    ///
    /// # Errors
    /// If the device lacks the format or the size, or `pixels` does not match them.
    pub fn upload_image<I: Image>(
        &self,
        format: ImageFormat,
        size: I::Size,
        pixels: &[impl Pixel],
    ) -> Result<I> {
        let image = Storage::new(self, I::KIND, format, padded(size, 1))?;
        self.write_pixels(&image, &image.whole(), pixels)?;
        Ok(I::wrap(image))
    }

    /// A new image whose bytes are all zero.
    ///
    /// # Errors
    /// If the device lacks the format, the size or the room.
    pub fn zeros_image<I: Image>(&self, format: ImageFormat, size: I::Size) -> Result<I> {
        let image = Storage::new(self, I::KIND, format, padded(size, 1))?;
        self.fill_pixels(&image, &[0])?;
        Ok(I::wrap(image))
    }

    /// A copy of the image on the host, after the commands so far.
    ///
    /// # Errors
    /// If `P` does not suit the format, or a fault has poisoned a pixel.
    pub fn download_image<P: Pixel>(&self, from: &impl Image) -> Result<Vec<P>> {
        let image = from.storage();
        let mut pixels = host_vec(elements::<P>(image, &image.whole())?)?;
        self.read_pixels(image, &image.whole(), &mut pixels)?;
        Ok(pixels)
    }

    /// Copies `pixels` into the region of `size` at `origin`.
    ///
    /// # Errors
    /// If the region leaves the image, or `pixels` does not match it and the format.
    pub fn write_image<I: Image>(
        &self,
        to: &mut I,
        origin: I::Size,
        size: I::Size,
        pixels: &[impl Pixel],
    ) -> Result<()> {
        self.write_pixels(to.storage(), &part(origin, size), pixels)
    }

    /// Copies the region of `size` at `origin` into host memory, after the commands so far.
    ///
    /// # Errors
    /// As for [`write_image`](Self::write_image), or if a fault has poisoned one of its pixels.
    pub fn read_image<I: Image>(
        &self,
        from: &I,
        origin: I::Size,
        size: I::Size,
        into: &mut [impl Pixel],
    ) -> Result<()> {
        self.read_pixels(from.storage(), &part(origin, size), into)
    }

    /// Copies a region of `size` between two images of one format.
    ///
    /// # Errors
    /// If the formats differ, or the region leaves either image.
    pub fn copy_image<I: Image>(
        &self,
        to: &mut I,
        to_origin: I::Size,
        from: &I,
        from_origin: I::Size,
        size: I::Size,
    ) -> Result<()> {
        let (to, from) = (to.storage(), from.storage());
        if to.format != from.format {
            return Err(Error::invalid(format_args!(
                "cannot copy from an image of format {} to one of {}",
                from.format, to.format
            )));
        }
        let (target, source) = (part(to_origin, size), part(from_origin, size));
        if to.pixels_in(&target).and(from.pixels_in(&source))? == 0 {
            return Ok(());
        }
        if let (Some(to), Some(from)) = (to.in_buffer(&target), from.in_buffer(&source)) {
            return self.copy_bytes(&to, &from);
        }
        self.command(
            &[
                (from.allocation(), Access::Read),
                (to.allocation(), Access::Write),
            ],
            |queue| queue.copy_image((to.mem(), &target), (from.mem(), &source)),
        )?;
        (to.footprint_of(&target)).copy_from(&from.footprint_of(&source));
        Ok(())
    }

    /// Sets every pixel to `value`, which is a whole pixel or the value of all its channels.
    ///
    /// # Errors
    /// If `P` does not suit the format.
    pub fn fill_image<P: Pixel>(&self, to: &mut impl Image, value: P) -> Result<()> {
        to.storage().format.elements_per_pixel::<P>()?;
        self.fill_pixels(to.storage(), bytemuck::bytes_of(&value))
    }

    /// Copies a buffer of the same size into the image, within the device.
    ///
    /// # Errors
    /// If the sizes differ, or `P` does not suit the format.
    pub fn copy_to_image<P: Pixel>(
        &self,
        to: &mut impl Image,
        from: &DeviceSlice<P>,
    ) -> Result<()> {
        let image = to.storage();
        same_length("copy", from.len(), elements::<P>(image, &image.whole())?)?;
        self.buffer_to_image(image, from.region())
    }

    /// Copies the image into a buffer of the same size, within the device.
    ///
    /// # Errors
    /// If the sizes differ, or `P` does not suit the format.
    pub fn copy_from_image<P: Pixel>(
        &self,
        to: &mut DeviceSlice<P>,
        from: &impl Image,
    ) -> Result<()> {
        let image = from.storage();
        same_length("copy", elements::<P>(image, &image.whole())?, to.len())?;
        if let Some(buffer) = image.buffer() {
            return self.copy_bytes(to.region(), buffer.region());
        }
        let region = to.region();
        let Some((target, written)) = region.located() else {
            return Ok(());
        };
        if image.copies_through_host() {
            let mut bytes = host_vec(region.bytes)?;
            // SAFETY: these are as many bytes as the image has.
            unsafe { self.read_box(image, &image.whole(), &mut bytes) }?;
            self.write_bytes(region, &bytes)?;
        } else {
            let to = (target.mem(), region.offset);
            self.command(
                &[(image.allocation(), Access::Read), (target, Access::Write)],
                |queue| queue.copy_from_image(to, image.mem(), &image.whole()),
            )?;
        }
        written.copy_from(&image.footprint());
        Ok(())
    }

    /// `region` has as many bytes as the image.
    fn buffer_to_image(&self, image: &Storage, region: &Region) -> Result<()> {
        if let Some(buffer) = image.buffer() {
            return self.copy_bytes(buffer.region(), region);
        }
        let Some((source, read)) = region.located() else {
            return Ok(());
        };
        if image.copies_through_host() {
            let mut bytes = host_vec(region.bytes)?;
            self.read_even_if_poisoned(region, &mut bytes)?;
            // SAFETY: these are as many bytes as the image has.
            unsafe { self.write_box(image, &image.whole(), &bytes) }?;
        } else {
            let (target, from) = (image.allocation(), (source.mem(), region.offset));
            self.command(
                &[(source, Access::Read), (target, Access::Write)],
                |queue| queue.copy_to_image(image.mem(), &image.whole(), from),
            )?;
        }
        image.footprint().copy_from(&read);
        Ok(())
    }

    /// Goes through a buffer, since the driver's own fill converts from a colour and may round.
    fn fill_pixels(&self, image: &Storage, value: &[u8]) -> Result<()> {
        if let Some(buffer) = image.buffer() {
            return self.fill_bytes(buffer.region(), value);
        }
        let bytes = image.allocation().bytes();
        if image.copies_through_host() {
            let pixels = value.repeat(bytes / value.len());
            // SAFETY: these are as many bytes as the image has.
            return unsafe { self.write_box(image, &image.whole(), &pixels) };
        }
        let filled =
            self.allocate::<u8>(bytes, |buffer| self.fill_bytes(buffer.region(), value))?;
        self.buffer_to_image(image, filled.region())
    }

    fn write_pixels<P: Pixel>(&self, image: &Storage, part: &Box3, pixels: &[P]) -> Result<()> {
        same_length("write", pixels.len(), elements::<P>(image, part)?)?;
        if pixels.is_empty() {
            return Ok(());
        }
        if let Some(region) = image.in_buffer(part) {
            return self.write_bytes(&region, bytemuck::cast_slice(pixels));
        }
        // SAFETY: the length was just checked against the region and the format.
        unsafe { self.write_box(image, part, bytemuck::cast_slice(pixels)) }
    }

    /// # Safety
    /// `bytes` holds all the pixels of `part`.
    unsafe fn write_box(&self, image: &Storage, part: &Box3, bytes: &[u8]) -> Result<()> {
        self.blocking_write(image.allocation(), |queue| {
            // SAFETY: the caller's condition is passed on.
            unsafe { queue.write_image(image.mem(), part, bytes) }
        })?;
        image.footprint_of(part).clear();
        Ok(())
    }

    fn read_pixels<P: Pixel>(&self, image: &Storage, part: &Box3, into: &mut [P]) -> Result<()> {
        same_length("read", elements::<P>(image, part)?, into.len())?;
        if into.is_empty() {
            return Ok(());
        }
        if let Some(region) = image.in_buffer(part) {
            return self.read_bytes(&region, bytemuck::cast_slice_mut(into));
        }
        // SAFETY: as in `write_pixels`.
        unsafe { self.read_box(image, part, bytemuck::cast_slice_mut(into)) }?;
        image.footprint_of(part).check()
    }

    /// Reads the pixels even if they are poisoned.
    ///
    /// # Safety
    /// `into` has room for all the pixels of `part`.
    unsafe fn read_box(&self, image: &Storage, part: &Box3, into: &mut [u8]) -> Result<()> {
        self.blocking_read(image.allocation(), |queue| {
            // SAFETY: the caller's condition is passed on.
            unsafe { queue.read_image(image.mem(), part, into) }
        })
    }
}
