//! Output of any length, kept in bounded space.

use std::{
    collections::VecDeque,
    io::{self, Write},
};

use super::signs::Patterns;

/// How much of the start, and how much of the end, is kept.
const KEPT: usize = 512 << 10;
const EXCERPT: usize = 2_000;
const EXCERPT_LINE: usize = 200;

/// The head and the tail of what is written. The head reaches `out` at once, to be watched live.
pub(super) struct Capped<W> {
    out: W,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: u64,
}

impl<W: Write> Capped<W> {
    pub fn new(out: W) -> Self {
        Self { out, head: Vec::new(), tail: VecDeque::new(), left_out: 0 }
    }

    /// All that was kept, and whether that is all there was.
    pub fn finish(mut self) -> io::Result<(Vec<u8>, bool)> {
        let written = self.head.len();
        if self.left_out > 0 {
            write!(self.head, "\n[{} bytes left out]\n", self.left_out)?;
        }
        self.head.extend(self.tail);
        self.out.write_all(&self.head[written..])?;
        Ok((self.head, self.left_out == 0))
    }
}

impl<W: Write> Write for Capped<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (head, rest) = bytes.split_at(bytes.len().min(KEPT - self.head.len()));
        self.out.write_all(head)?;
        self.head.extend(head);
        self.tail.extend(rest);
        self.left_out += self.tail.drain(..self.tail.len().saturating_sub(KEPT)).len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The first lines that tell of a failure, each with the two after it, and then the last lines.
pub(super) fn excerpt(output: &str) -> Option<String> {
    let lines: Vec<_> = output.lines().map(str::trim_end).filter(|l| !l.is_empty()).collect();
    let line = |place: usize| clip(lines[place], EXCERPT_LINE);
    let mut chosen = std::collections::BTreeSet::new();
    let mut size = 0;
    let mut choose = |places: &mut dyn Iterator<Item = usize>, limit| {
        for place in places.filter(|place| *place < lines.len()) {
            // Room for the line, and for the mark of a gap before it.
            let more = if chosen.contains(&place) { 0 } else { line(place).len() + 5 };
            if size + more > limit {
                break;
            }
            size += more;
            chosen.insert(place);
        }
    };
    let patterns = Patterns::telling(output);
    let telling = (0..lines.len()).filter(|place| patterns.fit(lines[*place]));
    choose(&mut telling.flat_map(|place| place..place + 3), EXCERPT * 2 / 3);
    choose(&mut (0..lines.len()).rev(), EXCERPT);
    let gap = |place: usize| if place == 0 || chosen.contains(&(place - 1)) { "" } else { "…\n" };
    let text: Vec<_> = chosen.iter().map(|place| gap(*place).to_owned() + &line(*place)).collect();
    (!text.is_empty()).then(|| text.join("\n"))
}

/// At most `limit` bytes of a text, and a mark if there was more.
pub(super) fn clip(text: &str, limit: usize) -> String {
    let kept = &text[..text.floor_char_boundary(limit)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_holds_the_first_error_and_the_summary() {
        let noise = "환불 is compiling\n".repeat(3_000);
        let long = "가".repeat(9_000);
        let output = format!("{noise}error[E0425]: no x\n --> a.rs:1\n{noise}{long}\n1 failed\n");
        let excerpt = excerpt(&output).unwrap();
        assert!(excerpt.starts_with("…\nerror[E0425]: no x\n --> a.rs:1\n"), "{excerpt}");
        assert!(excerpt.ends_with("가…\n1 failed") && excerpt.len() <= EXCERPT, "{excerpt}");
    }
}
