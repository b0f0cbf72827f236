//! Secrets that a change adds.

use std::collections::{BTreeSet, HashSet};

use harness_core::evidence::{Finding, TextChange};

use super::shapes::{self, HEADER, PRIVATE_KEY, Secret, URL_PASSWORD, WEB_TOKEN};

/// Words, and runs of keys, that people put where a secret would be.
const PLACEHOLDERS: &str = "example sample placeholder changeme redacted dummy fake your xxxx \
    **** .... 000000 123456 abcdef";
/// The same for passwords, which are short enough for short words to mean something.
const PLACEHOLDER_PASSWORDS: &str = "pass pwd secret token test $ { %s %( <";
/// Hosts that are local or reserved for documentation, by their last label or two.
const UNREAL_HOSTS: &str =
    "localhost local test example invalid example.com example.org example.net docker.internal";

/// The secrets that these changes add, each with the code `secret-added`.
///
/// A secret that any of the files held before has only moved. Placeholders, documented examples and
/// passwords of local services are no findings, and no finding quotes its secret.
///
/// ```
/// use harness_core::evidence::{Role, TextChange};
///
/// let after = Some(format!("TOKEN = 'ghp_{}'", "x".repeat(36)));
/// let change = TextChange { path: "ci.py".into(), role: Role::Product, before: None, after };
/// assert!(harness_evidence::find_secrets(&[change]).is_empty());
/// ```
pub fn find_secrets(changes: &[TextChange]) -> Vec<Finding> {
    let before = changes.iter().filter_map(|change| change.before.as_deref());
    let known: HashSet<_> = before.flat_map(real_secrets).map(|(_, value)| value).collect();
    let mut findings = Vec::new();
    for change in changes {
        let text = change.after.as_deref().unwrap_or_default();
        let (mut line, mut counted) = (1, 0);
        for (secret, _) in real_secrets(text).filter(|(_, value)| !known.contains(value)) {
            line += text[counted..secret.start].matches('\n').count();
            counted = secret.start;
            findings.push(Finding {
                code: "secret-added".into(),
                path: change.path.clone(),
                line: Some(line),
                message: format!("this line adds what looks like {}", secret.kind),
                remedy: Some(
                    "take it out and read it from the environment; revoke it if it is real".into(),
                ),
            });
        }
    }
    findings.dedup();
    findings
}

/// The secrets of a text that seem to open something, each with its value.
fn real_secrets(text: &str) -> impl Iterator<Item = (Secret, String)> {
    shapes::find(text.as_bytes()).filter_map(|secret| {
        let value: String = secret.parts.iter().filter_map(|part| text.get(part.clone())).collect();
        let rest = text.get(secret.parts.last()?.end..)?;
        let is_real = match secret.kind {
            PRIVATE_KEY => value.len() >= 64 && variety(&value) > 24,
            URL_PASSWORD => is_real_password(&value) && is_real_host(rest),
            // Tests are full of these, signed with keys that open nothing.
            WEB_TOKEN | HEADER => false,
            _ => !value.starts_with("sk_test_") && !is_placeholder(&value),
        };
        is_real.then_some((secret, value))
    })
}

fn variety(value: &str) -> usize {
    value.bytes().collect::<BTreeSet<_>>().len()
}

fn holds_any(value: &str, words: &str) -> bool {
    let value = value.to_ascii_lowercase();
    words.split(' ').any(|word| value.contains(word))
}

fn is_placeholder(token: &str) -> bool {
    // A long random token holds a short word by chance, so those count only in one case.
    let holds = |word: &str| token.contains(word) || token.contains(&word.to_ascii_uppercase());
    let tail = &token[token.len().saturating_sub(16)..];
    let is_words = !tail.bytes().any(|b| b.is_ascii_digit() || b.is_ascii_uppercase());
    PLACEHOLDERS.split(' ').any(holds) || variety(tail) < 5 || is_words
}

fn is_real_password(password: &str) -> bool {
    let classes = [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase];
    password.len() >= 8
        && classes.iter().filter(|class| password.bytes().any(|b| class(&b))).count() >= 2
        && !holds_any(password, PLACEHOLDERS)
        && !holds_any(password, PLACEHOLDER_PASSWORDS)
}

/// Whether the text after a URL's password names a host that others can reach.
fn is_real_host(rest: &str) -> bool {
    let mut hosts = rest[1..].split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c));
    let host = format!(".{}", hosts.next().unwrap_or_default().to_ascii_lowercase());
    host[1..].contains('.')
        && !host.starts_with(".127.")
        && host != ".0.0.0.0"
        && !UNREAL_HOSTS.split(' ').any(|unreal| host.ends_with(&format!(".{unreal}")))
}
