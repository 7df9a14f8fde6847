//! Names an element of an array of arrays as the user wrote it.
//!
//! An offset alone cannot tell `tile[7][8]` from `tile[8][0]`. So where a site's array is known, the
//! record's word for the object holds the low bits of the inner subscripts instead.

use super::ObjectInfo;

/// The bits that each of this many inner subscripts has in that word. The last has the lowest.
pub fn subscript_bits(inner: usize) -> u32 {
    u32::BITS / inner as u32
}

impl ObjectInfo {
    /// The element at this offset in bytes, such as `tile[8][0]`.
    pub(super) fn element_name(&self, offset: i128, packed: Option<u32>) -> String {
        let mut rest = offset.div_euclid(self.innermost_bytes.into());
        let mut inner = String::new();
        for (position, &length) in (0..).zip(self.inner_lengths.iter().rev()) {
            let length = i128::from(length.max(1));
            let readings = packed
                .into_iter()
                .flat_map(|word| self.readings(word, position));
            let subscript = readings
                .filter(|reading| (rest - reading) % length == 0)
                .min_by_key(|reading| (rest - reading).abs())
                .unwrap_or(rest.rem_euclid(length));
            rest = (rest - subscript) / length;
            inner.insert_str(0, &format!("[{subscript}]"));
        }
        format!("{}[{rest}]{inner}", self.name)
    }

    /// A subscript's bits as a signed number, and as a `uint` that has wrapped below zero.
    fn readings(&self, packed: u32, position: u32) -> [i128; 2] {
        let bits = subscript_bits(self.inner_lengths.len());
        let at_top = packed << (u32::BITS - bits * (position + 1));
        let signed = at_top.cast_signed() >> (u32::BITS - bits);
        [signed.into(), signed.cast_unsigned().into()]
    }

    /// How many elements it has, such as `8 x 8 elements`.
    pub(super) fn size_in_words(&self, bytes: u64) -> String {
        let lengths = self.inner_lengths.iter().copied();
        let row_bytes = lengths
            .clone()
            .fold(self.innermost_bytes, u64::saturating_mul);
        let lengths = [bytes / row_bytes.max(1)].into_iter().chain(lengths);
        match Vec::from_iter(lengths.map(|length| length.to_string())).join(" x ") {
            one if one == "1" => "1 element".into(),
            many => format!("{many} elements"),
        }
    }
}
