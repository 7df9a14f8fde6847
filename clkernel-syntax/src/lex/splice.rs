//! Translation phases 1 and 2.

use std::borrow::Cow;

/// Joins continued lines and replaces trigraphs. Each pair says that the result, from its first
/// offset on, lies that many bytes further on in the text.
pub fn splice(text: &str) -> (Cow<'_, str>, Vec<(usize, usize)>) {
    let bytes = text.as_bytes();
    let (mut clean, mut shifts) = (String::new(), Vec::new());
    let (mut at, mut copied) = (0, 0);
    let has_trigraphs = text.contains("??");
    while at < bytes.len() {
        let (byte, width) = match bytes[at] {
            b'\\' => (b'\\', 1),
            b'?' if at + 2 < bytes.len() && bytes[at + 1] == b'?' => {
                match b"=(/)'<!>-"
                    .iter()
                    .position(|&third| third == bytes[at + 2])
                {
                    Some(index) => (b"#[\\]^{|}~"[index], 3),
                    None => (b'?', 1),
                }
            }
            _ if has_trigraphs => {
                at += 1;
                continue;
            }
            _ => {
                at = text[at..]
                    .find('\\')
                    .map_or(bytes.len(), |found| at + found);
                continue;
            }
        };
        let mut after = at + width;
        while after < bytes.len() && matches!(bytes[after], b' ' | b'\t' | b'\r') {
            after += 1;
        }
        let continued = byte == b'\\' && bytes.get(after) == Some(&b'\n');
        if continued || width == 3 {
            clean.push_str(&text[copied..at]);
            copied = if continued { after + 1 } else { at + 3 };
            clean.extend((!continued).then_some(byte as char));
            shifts.push((clean.len(), copied - clean.len()));
        }
        at = copied.max(at + 1);
    }
    if shifts.is_empty() {
        return (text.into(), shifts);
    }
    clean.push_str(&text[copied..]);
    (clean.into(), shifts)
}
