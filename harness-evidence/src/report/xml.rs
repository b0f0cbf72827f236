//! XML as a stream of tags. Text is passed over here, since the parser would hold all of it.

use std::borrow::Cow;

use harness_core::Result;
use quick_xml::events::{BytesStart, Event};

use super::input::Input;

const TAG_BYTES: usize = 32 << 20;
const MAX_DEPTH: usize = 256;

/// Receives a document's elements. An `Err` is what is wrong with the document.
pub(super) trait Visitor {
    fn open(&mut self, tag: &Tag) -> Result<(), String>;
    /// `text` is the start of what was written since [`Visitor::text_wanted`] became more than 0.
    fn close(&mut self, name: &str, text: &str);
    fn text_wanted(&self) -> usize;
}

pub(super) struct Tag<'a> {
    pub name: &'a str,
    attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl<'a> Tag<'a> {
    fn parse(start: &'a BytesStart) -> Result<Self, String> {
        let mut attributes = Vec::with_capacity(8);
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| format!("malformed XML: {error}"))?;
            if attribute.value.contains('<') {
                return Err("malformed XML: an attribute holds a bare `<`".into());
            }
            attributes.push((attribute.key.into_inner(), attribute.value));
        }
        Ok(Self { name: start.local_name().into_inner(), attributes })
    }

    pub fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        self.attributes.iter().find(|(name, _)| *name == key).map(|(_, value)| unescape(value))
    }

    /// An attribute's value, which is empty if it is absent.
    pub fn text(&self, key: &str) -> Cow<'_, str> {
        self.get(key).unwrap_or_default()
    }

    pub fn number(&self, key: &str) -> usize {
        self.text(key).trim().parse::<u32>().unwrap_or(0) as usize
    }
}

fn unescape(text: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(text).unwrap_or(text.into())
}

/// Reads one document, to the end of its root element.
pub(super) fn visit(input: &mut Input, visitor: &mut impl Visitor) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(input);
    let (mut buffer, mut raw, mut text) = (Vec::new(), Vec::new(), String::new());
    let mut depth = 0;
    loop {
        let input = reader.get_mut();
        let room = visitor.text_wanted().saturating_sub(text.len());
        input.pass_until(b"<", &mut raw, room)?;
        if !raw.is_empty() {
            let kept = String::from_utf8_lossy(&raw);
            let cut = kept.rfind('&').filter(|&at| !kept[at..].contains(';'));
            text.push_str(&unescape(&kept[..cut.unwrap_or(kept.len())]));
            raw.clear();
        }
        if input.eat(b"<![CDATA[")? {
            input.pass_until(b"]]>", &mut raw, room)?;
            input.eat(b"]]>")?;
            text.push_str(&String::from_utf8_lossy(&raw));
            raw.clear();
            continue;
        }
        input.allowance = TAG_BYTES;
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let input = reader.get_ref();
        let event = event.map_err(|error| input.damaged(format!("malformed XML: {error}")))?;
        if let Event::Start(start) | Event::Empty(start) = &event {
            depth += 1;
            if depth > MAX_DEPTH {
                return Err(input.damaged(format!("elements are nested over {MAX_DEPTH} deep")));
            }
            let tag = Tag::parse(start).map_err(|message| input.damaged(message))?;
            let hint = "point `report` at the runner's JUnit XML";
            visitor.open(&tag).map_err(|message| input.problem(message, hint))?;
        }
        let name = match &event {
            Event::Empty(start) => start.local_name(),
            Event::End(end) => end.local_name(),
            Event::Eof => return Err(input.damaged("the XML is cut off before its end")),
            _ => continue,
        };
        visitor.close(name.into_inner(), &text);
        text.clear();
        depth -= 1;
        if depth == 0 {
            return Ok(());
        }
    }
}
