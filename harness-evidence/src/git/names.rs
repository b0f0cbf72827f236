//! File names, which are bytes to git and text to Harness.

use std::{
    fmt::Write,
    path::{Path, PathBuf},
};

use crate::os;

/// Stands before the two hex digits of a byte that is not text.
const ESCAPE: char = char::REPLACEMENT_CHARACTER;

/// A name as text. Different names never give the same text.
pub fn decode(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() => return text.into(),
        _ => {}
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += &chunk.valid().replace(ESCAPE, "\u{fffd}EF\u{fffd}BF\u{fffd}BD");
        for byte in chunk.invalid() {
            let _ = write!(text, "{ESCAPE}{byte:02X}");
        }
    }
    text
}

/// The bytes that [`decode`] was given.
pub fn encode(text: &str) -> Vec<u8> {
    let mut parts = text.split(ESCAPE);
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let byte = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        // Only bytes beyond ASCII are ever escaped, so an escape cannot spell `/` or `..`.
        match byte.filter(|byte| !byte.is_ascii()) {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(format!("{ESCAPE}{part}").bytes()),
        }
    }
    bytes
}

/// The name of a path.
pub fn of(path: &Path) -> String {
    decode(path.as_os_str().as_encoded_bytes())
}

/// Where a name is on disk.
pub fn join(root: &Path, name: &str) -> PathBuf {
    root.join(os::path_from_bytes(&encode(name)))
}

/// A name's folder, empty at the top, and its last part.
pub fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// A path in git's quotes, for where a newline or a colon would end it.
pub fn quote(path: &Path) -> String {
    let mut quoted = String::from('"');
    for &byte in path.as_os_str().as_encoded_bytes() {
        if byte.is_ascii_graphic() && !b"\"\\".contains(&byte) {
            quoted.push(byte.into());
        } else {
            let _ = write!(quoted, "\\{byte:03o}");
        }
    }
    quoted + "\""
}

/// The records of `-z` output.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// Names as `-z` input.
pub fn input<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    names.into_iter().flat_map(|name| encode(name).into_iter().chain([0])).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_name_comes_back(parts in prop::collection::vec(
            prop::sample::select(vec![&b"\xff"[..], b"\xef\xbf\xbd", b"FF", b"/", b"\xed\x99", b"\x98"]),
            0..8,
        )) {
            let name = parts.concat();
            prop_assert_eq!(super::encode(&super::decode(&name)), name);
        }
    }
}
