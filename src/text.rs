//! Keeping other people's text from acting on a terminal.

/// Whether a character could move the cursor, change colours or reorder what is shown.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that is safe to print: line breaks and tabs stay, and other control characters are spelled out.
///
/// ```
/// assert_eq!(harness::printable("ok\x1b[2J\r\n"), "ok\\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_unprintable(c) && !matches!(c, '\n' | '\t') {
            safe.extend(c.escape_default())
        } else {
            safe.push(c)
        }
    }
    safe
}
