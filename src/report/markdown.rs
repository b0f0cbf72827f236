//! The report as Markdown.

use std::fmt;

use super::Report;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = &self.status.summary;
        writeln!(f, "# {}\n", escape_markdown(&summary.title))?;
        writeln!(
            f,
            "Task `{}`, at `{}` on the {} track.",
            summary.task, summary.stage, summary.track
        )?;
        for section in self.sections().into_iter().map(|section| section.shorten(100)) {
            writeln!(f, "\n## {}\n", section.topic)?;
            for item in section.items {
                let mark =
                    (item.mark != super::Mark::Plain).then(|| format!("{} ", item.mark.symbol()));
                writeln!(f, "- {}{}", mark.unwrap_or_default(), escape_markdown(&item.text))?;
                for detail in item.details {
                    writeln!(f, "  - {}", escape_markdown(&detail))?;
                }
            }
        }
        Ok(())
    }
}

/// Text as one line of Markdown that shows exactly that text: no markup, HTML, link or mention.
///
/// ```
/// assert_eq!(harness::escape_markdown("<b>test_a</b> *x*"), r"&lt;b&gt;test_a&lt;/b&gt; \*x\*");
/// ```
pub fn escape_markdown(text: &str) -> String {
    let chars: Vec<char> = text.trim().chars().collect();
    let is_word = |index: Option<usize>| {
        index.and_then(|i| chars.get(i)).is_some_and(|c| c.is_alphanumeric())
    };
    let mut escaped = String::with_capacity(text.len());
    for (i, &c) in chars.iter().enumerate() {
        let numbers_a_list = || i > 0 && chars[..i].iter().all(char::is_ascii_digit);
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' if !is_word(i.checked_sub(1)) => escaped.push_str("@&#8203;"),
            ':' if chars[i..].starts_with(&[':', '/', '/']) => escaped.push_str("&#8203;:"),
            '\n' | '\t' => escaped.push(' '),
            '_' if is_word(i.checked_sub(1)) && is_word(Some(i + 1)) => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => escaped.extend(['\\', c]),
            '-' | '+' | '=' if i == 0 => escaped.extend(['\\', c]),
            '.' | ')' if numbers_a_list() => escaped.extend(['\\', c]),
            _ if crate::is_unprintable(c) => escaped.push('\u{fffd}'),
            _ => escaped.push(c),
        }
    }
    escaped
}
