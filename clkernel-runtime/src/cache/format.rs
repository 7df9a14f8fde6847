//! The encoding that keys and entries share.

/// Names the format. It is part of the key too, so that versions do not evict each other's entries.
pub(super) const SIGNATURE: &[u8] = b"clkernel cache 1\n";

/// Puts each field after its length, so that no two lists give the same bytes.
pub(super) fn join(fields: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(fields.iter().map(|field| 8 + field.len()).sum());
    for field in fields {
        bytes.extend((field.len() as u64).to_le_bytes());
        bytes.extend_from_slice(field);
    }
    bytes
}
