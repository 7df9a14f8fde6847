//! The bytes of an entry: a signature, a checksum of the rest, and fields that follow their length.

use twox_hash::XxHash3_128;

use super::Key;
use super::format::{SIGNATURE, join};

/// What is remembered of a successful build.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    pub program: String,
    pub device: String,
    /// The log as the driver gave it.
    pub log: String,
    /// How many builds from source have been slow while there was no binary.
    pub slow_builds: u8,
    /// Empty if none was exported.
    pub binary: Vec<u8>,
}

impl Entry {
    pub(super) fn encode(&self, key: &Key) -> Vec<u8> {
        let body = join(&[
            key.bytes(),
            self.program.as_bytes(),
            self.device.as_bytes(),
            self.log.as_bytes(),
            &[self.slow_builds],
            &self.binary,
        ]);
        [SIGNATURE, &checksum(&body), &body].concat()
    }

    /// The key and the entry, if `bytes` are exactly what `encode` gave.
    pub(super) fn decode(bytes: &[u8]) -> Option<(&[u8], Self)> {
        let (sum, mut body) = bytes.strip_prefix(SIGNATURE)?.split_first_chunk()?;
        if *sum != checksum(body) {
            return None;
        }
        let mut field = || {
            let (length, rest) = body.split_first_chunk()?;
            let (field, rest) =
                rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            body = rest;
            Some(field)
        };
        let text = |bytes: &[u8]| String::from_utf8(bytes.into()).ok();
        let key = field()?;
        let entry = Self {
            program: text(field()?)?,
            device: text(field()?)?,
            log: text(field()?)?,
            slow_builds: *field()?.first()?,
            binary: field()?.into(),
        };
        Some((key, entry))
    }
}

fn checksum(bytes: &[u8]) -> [u8; 16] {
    XxHash3_128::oneshot(bytes).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cut_flip_and_addition_is_noticed() {
        let key = Key::of(&[b"source", b"options"]);
        let entry = Entry {
            program: "blur".into(),
            device: "é".into(),
            log: "warning".into(),
            slow_builds: 2,
            binary: vec![0, 255, 7],
        };
        let bytes = entry.encode(&key);
        assert_eq!(Entry::decode(&bytes), Some((key.bytes(), entry)));
        for length in 0..bytes.len() {
            assert_eq!(Entry::decode(&bytes[..length]), None, "cut at {length}");
        }
        for bit in 0..bytes.len() * 8 {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Entry::decode(&flipped), None, "bit {bit}");
        }
        assert_eq!(Entry::decode(&[&bytes[..], &[0]].concat()), None);
    }

    #[test]
    fn text_cannot_move_between_fields() {
        assert_ne!(join(&[b"ab", b"c"]), join(&[b"a", b"bc"]));
    }
}
