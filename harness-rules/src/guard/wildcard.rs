//! Patterns as the shell, `find` and git read them: `*` crosses folders, and braces are plain.

/// Longer patterns are taken to match, which errs on the side of asking.
const LONGEST: usize = 256;

pub fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t, mut retry) = (0, 0, None);
    while t < text.len() && pattern.len() <= LONGEST {
        let step = match pattern.get(p) {
            Some(b'*') if p + 1 == pattern.len() => return true,
            Some(b'*') => {
                p += 1;
                retry = Some((p, t));
                continue;
            }
            Some(b'?') => Some(1),
            Some(b'[') => class(&pattern[p..], text[t]),
            other => (other == Some(&text[t])).then_some(1),
        };
        (p, t) = match (step, &mut retry) {
            (Some(length), _) => (p + length, t + 1),
            (None, Some((after_star, from))) => {
                *from += 1;
                (*after_star, *from)
            }
            (None, None) => return false,
        };
    }
    pattern.len() > LONGEST || pattern[p..].iter().all(|&byte| byte == b'*')
}

/// Whether any of the patterns, which are divided by `|` or white space, matches.
pub fn any(patterns: &str, text: &str) -> bool {
    let fits = |pattern: &[u8]| match pattern {
        [] => false,
        [b'*', ending @ ..] if !ending.contains(&b'*') => text.as_bytes().ends_with(ending),
        [first, ..] if !b"*?[".contains(first) && text.as_bytes().first() != Some(first) => false,
        _ => str::from_utf8(pattern).is_ok_and(|pattern| matches(pattern, text)),
    };
    patterns.as_bytes().split(|byte| matches!(byte, b'|' | b' ' | b'\n')).any(fits)
}

/// The length of the `[…]` that opens a pattern, if it holds this byte.
fn class(pattern: &[u8], byte: u8) -> Option<usize> {
    let Some(end) = pattern.iter().skip(2).position(|&b| b == b']').map(|at| at + 2) else {
        return (byte == b'[').then_some(1);
    };
    let is_negated = matches!(pattern[1], b'!' | b'^');
    let set = &pattern[1 + usize::from(is_negated)..end];
    let in_range = |range: &[u8]| range[1] == b'-' && (range[0]..=range[2]).contains(&byte);
    ((set.contains(&byte) || set.windows(3).any(in_range)) != is_negated).then_some(end + 1)
}
