//! A JSON object whose last field is a digest of the bytes before it, and of an earlier digest.

use harness_core::{Digest, to_json};
use serde::Serialize;

const OPEN: &[u8] = b",\"seal\":\"";
const CLOSE: &[u8] = b"\"}";
const DIGITS: usize = 64;

/// The sealed form of a struct, with its seal.
pub fn seal(previous: &Digest, value: &impl Serialize) -> (Vec<u8>, Digest) {
    let mut line = to_json(value);
    line.pop();
    let seal = digest(previous, &line);
    for part in [OPEN, seal.to_string().as_bytes(), CLOSE] {
        line.extend_from_slice(part);
    }
    (line, seal)
}

/// The seal of a line, if it is the right one.
pub fn verify(previous: &Digest, line: &[u8]) -> Option<Digest> {
    let (body, digits) = split(line)?;
    let seal = digest(previous, body);
    (seal.to_string().as_bytes() == digits).then_some(seal)
}

/// Whether a line ends in a seal, right or wrong.
pub fn is_present(line: &[u8]) -> bool {
    split(line).is_some()
}

fn split(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (rest, digits) = line.strip_suffix(CLOSE)?.split_last_chunk::<DIGITS>()?;
    Some((rest.strip_suffix(OPEN)?, digits))
}

fn digest(previous: &Digest, body: &[u8]) -> Digest {
    Digest::of_all([previous.to_string().as_bytes(), body])
}
