//! Rectangles and boxes within buffers.

use std::sync::Arc;

use bytemuck::Pod;

use super::same_length;
use crate::dims::padded;
use crate::driver::Pitched;
use crate::fault::Footprint;
use crate::memory::{Allocation, Region};
use crate::order::Access;
use crate::{DeviceSlice, Dims, Error, Queue, Result};

/// Where a rectangle or a box starts in a slice whose elements lie row after row, and how far apart
/// its rows and layers are. All numbers count elements.
///
/// ```
/// use clkernel::Corner;
///
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut grid = queue.upload(&[0, 1, 2, 0, 0, 3, 4, 0])?;
/// let column = |x| Corner::in_2d([x, 0], 4);
/// queue.copy_rect_within(&mut grid, column(0), column(2), [1, 2])?;
/// assert_eq!(queue.download(&grid)?, [2, 1, 2, 0, 4, 3, 4, 0]);
///
/// let mut inner = [0; 4];
/// queue.read_rect(&grid, column(1), [2, 2], &mut inner)?;
/// assert_eq!(inner, [1, 2, 3, 4]);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Corner {
    origin: [usize; 3],
    row_pitch: usize,
    layer_pitch: Option<usize>,
}

impl Corner {
    /// The element at `x + y * row_pitch`.
    pub const fn in_2d([x, y]: [usize; 2], row_pitch: usize) -> Self {
        Self {
            origin: [x, y, 0],
            row_pitch,
            layer_pitch: None,
        }
    }

    /// The element at `x + y * row_pitch + z * layer_pitch`.
    pub const fn in_3d(origin: [usize; 3], row_pitch: usize, layer_pitch: usize) -> Self {
        Self {
            origin,
            row_pitch,
            layer_pitch: Some(layer_pitch),
        }
    }

    /// The start of a slice that holds a box of this size and nothing else.
    fn packed([width, height, _]: [usize; 3]) -> Self {
        Self::in_3d([0; 3], width, width.saturating_mul(height))
    }

    /// Refuses a box that leaves its rows, its layers or a slice of `len` elements.
    fn check(&self, size: [usize; 3], len: usize) -> Result<()> {
        let refuse = |why: String| {
            let dimensions = if self.layer_pitch.is_some() || size[2] > 1 {
                3
            } else {
                2
            };
            let (size, origin) = (&size[..dimensions], &self.origin[..dimensions]);
            Err(Error::invalid(format_args!(
                "a rectangle of size {size:?} at {origin:?} {why}"
            )))
        };
        let [x_end, y_end, z_end] = [0, 1, 2].map(|d| self.origin[d] as u128 + size[d] as u128);
        if x_end > self.row_pitch as u128 {
            return refuse(format!("is not within rows of {} elements", self.row_pitch));
        }
        let in_layer = (y_end - 1)
            .saturating_mul(self.row_pitch as u128)
            .saturating_add(x_end);
        let before_layer = match self.layer_pitch {
            None if z_end > 1 => return refuse("needs the pitch of `Corner::in_3d`".into()),
            None => 0,
            Some(pitch) if in_layer > pitch as u128 => {
                return refuse(format!("is not within layers of {pitch} elements"));
            }
            Some(pitch) => (z_end - 1).saturating_mul(pitch as u128),
        };
        if before_layer.saturating_add(in_layer) > len as u128 {
            return refuse(format!("is not within a slice of {len} elements"));
        }
        Ok(())
    }
}

/// A box of bytes within an allocation. It is not empty.
struct Rect<'a> {
    allocation: &'a Allocation,
    place: Pitched<'a>,
    /// The bytes of a row, and the numbers of rows and layers.
    size: [usize; 3],
}

impl<'a> Rect<'a> {
    /// `None` if it has no bytes.
    fn of<T>(slice: &'a DeviceSlice<T>, corner: Corner, size: [usize; 3]) -> Result<Option<Self>> {
        if size.contains(&0) {
            return Ok(None);
        }
        corner.check(size, slice.len())?;
        Ok(Self::within(slice.region(), size_of::<T>(), corner, size))
    }

    /// The box lies within `region`, whose elements have `element` bytes.
    fn within(
        region: &'a Region,
        element: usize,
        corner: Corner,
        size: [usize; 3],
    ) -> Option<Self> {
        let allocation = region.allocation()?;
        let ([x, y, z], [width, rows, layers]) = (corner.origin, size);
        let (row_pitch, layer_pitch) = (corner.row_pitch, corner.layer_pitch.unwrap_or(0));
        Some(Self {
            allocation,
            // A pitch that is never stepped over has not been held to the slice, and may be huge.
            place: Pitched {
                mem: allocation.mem(),
                start: region.offset + (x + y * row_pitch + z * layer_pitch) * element,
                row_pitch: if rows > 1 { row_pitch } else { width } * element,
                layer_pitch: if layers > 1 { layer_pitch } else { 0 } * element,
            },
            size: [width * element, rows, layers],
        })
    }

    fn footprint(&self) -> Footprint<'a> {
        let (place, [row_bytes, rows, layers]) = (&self.place, self.size);
        let repeats = [(rows, place.row_pitch), (layers, place.layer_pitch)];
        self.allocation.marks.rows(place.start, row_bytes, repeats)
    }

    /// OpenCL takes only layers that are a whole number of rows apart.
    fn has_even_layers(&self) -> bool {
        self.place.layer_pitch.is_multiple_of(self.place.row_pitch)
    }

    fn layer(&self, index: usize) -> Pitched<'a> {
        Pitched {
            start: self.place.start + index * self.place.layer_pitch,
            layer_pitch: 0,
            ..self.place
        }
    }
}

/// Rectangles. A size is `[width, height]` or `[width, height, depth]`, and on the host the rows lie
/// one after another with no gaps.
impl Queue {
    /// Copies a rectangle within the device.
    ///
    /// # Errors
    /// If it leaves its rows, its layers or its slice on either side.
    pub fn copy_rect<T: Pod>(
        &self,
        to: &mut DeviceSlice<T>,
        to_corner: Corner,
        from: &DeviceSlice<T>,
        from_corner: Corner,
        size: impl Dims,
    ) -> Result<()> {
        self.copy_between((to, to_corner), (from, from_corner), padded(size, 1))
    }

    /// Like [`copy_rect`](Self::copy_rect), within one slice. The two rectangles may overlap: the
    /// destination gets what the source held before.
    ///
    /// # Errors
    /// As for `copy_rect`.
    pub fn copy_rect_within<T: Pod>(
        &self,
        slice: &mut DeviceSlice<T>,
        to: Corner,
        from: Corner,
        size: impl Dims,
    ) -> Result<()> {
        self.copy_between((slice, to), (slice, from), padded(size, 1))
    }

    /// Copies a rectangle into host memory, after the commands so far.
    ///
    /// # Errors
    /// As for [`copy_rect`](Self::copy_rect), if `into` has another number of elements, or if a
    /// fault has poisoned one of them.
    pub fn read_rect<T: Pod>(
        &self,
        from: &DeviceSlice<T>,
        corner: Corner,
        size: impl Dims,
        into: &mut [T],
    ) -> Result<()> {
        let size = padded(size, 1);
        let from = Rect::of(from, corner, size)?;
        same_length("read", count(size), into.len())?;
        let Some(from) = from else { return Ok(()) };
        self.read_bytes(&self.pack(&from)?, bytemuck::cast_slice_mut(into))
    }

    /// Copies `data` into a rectangle, after the commands so far and without waiting for them.
    ///
    /// # Errors
    /// As for [`copy_rect`](Self::copy_rect), or if `data` has another number of elements.
    pub fn write_rect<T: Pod>(
        &self,
        to: &mut DeviceSlice<T>,
        corner: Corner,
        size: impl Dims,
        data: &[T],
    ) -> Result<()> {
        let size = padded(size, 1);
        let to = Rect::of(to, corner, size)?;
        same_length("write", data.len(), count(size))?;
        let Some(to) = to else { return Ok(()) };
        self.unpack(&to, self.upload(data)?.region())
    }

    fn copy_between<T>(
        &self,
        (to, to_corner): (&DeviceSlice<T>, Corner),
        (from, from_corner): (&DeviceSlice<T>, Corner),
        size: [usize; 3],
    ) -> Result<()> {
        let (to, from) = (
            Rect::of(to, to_corner, size)?,
            Rect::of(from, from_corner, size)?,
        );
        match to.zip(from) {
            // Within one buffer, OpenCL refuses rectangles that overlap or differ in their pitches.
            Some((to, from)) if std::ptr::eq(to.allocation, from.allocation) => {
                self.unpack(&to, &self.pack(&from)?)
            }
            Some((to, from)) => self.enqueue_rect(&to, &from),
            None => Ok(()),
        }
    }

    /// A temporary copy of the rectangle with no gaps.
    fn pack(&self, from: &Rect<'_>) -> Result<Region> {
        let bytes = count(from.size);
        let packed = Region::whole(Arc::new(Allocation::temporary(self, bytes)?)).part(0, bytes);
        if let Some(to) = Rect::within(&packed, 1, Corner::packed(from.size), from.size) {
            self.enqueue_rect(&to, from)?;
        }
        Ok(packed)
    }

    fn unpack(&self, to: &Rect<'_>, packed: &Region) -> Result<()> {
        let from = Rect::within(packed, 1, Corner::packed(to.size), to.size);
        from.map_or(Ok(()), |from| self.enqueue_rect(to, &from))
    }

    /// The two are of one size, and in different allocations.
    fn enqueue_rect(&self, to: &Rect<'_>, from: &Rect<'_>) -> Result<()> {
        let [row_bytes, rows, layers] = to.size;
        let uses = [
            (from.allocation, Access::Read),
            (to.allocation, Access::Write),
        ];
        self.command(&uses, |queue| {
            if to.has_even_layers() && from.has_even_layers() {
                return queue.copy_rect(&to.place, &from.place, to.size);
            }
            (0..layers).try_for_each(|index| {
                queue.copy_rect(&to.layer(index), &from.layer(index), [row_bytes, rows, 1])
            })
        })?;
        to.footprint().copy_from(&from.footprint());
        Ok(())
    }
}

fn count(size: [usize; 3]) -> usize {
    size.into_iter().fold(1, usize::saturating_mul)
}
