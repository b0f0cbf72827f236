//! Which variables hold secrets, and how their values look once printed.

use std::path::Path;

/// Words that make a name secret, also as the end of a longer word (`PGPASSWORD`).
const SECRET: &str =
    "TOKEN SECRET SECRETS PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS APIKEY";
/// Words that do so only as the last of several.
const SECRET_LAST: &str = "KEY KEYS PASS PWD PAT AUTH AUTHORIZATION COOKIE";
/// Last words which say that the value is only about a secret.
const ABOUT: &str = "FILE PATH DIR URL URI ENDPOINT HOST SOCK ID NAME USER USERNAME TYPE MODE \
    HEADER PROVIDER HELPER STORE BACKEND TTL EXPIRY LIMIT LENGTH ENABLED";
/// Words which say that a key opens nothing.
const HARMLESS: &str = "PUBLIC PUBLISHABLE CACHE SORT PRIMARY PARTITION";

/// Whether a variable's name says that it holds a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let words: Vec<_> = name.split(['_', '-', '.']).collect();
    let among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let last = words[words.len() - 1];
    if name.contains("WEBHOOK") && last == "URL" {
        return true;
    }
    !among(ABOUT, last)
        && (words.iter().any(|word| SECRET.split(' ').any(|secret| word.ends_with(secret)))
            || ["API_KEY", "PRIVATE_KEY"].iter().any(|kind| name.contains(kind))
            || (words.len() > 1
                && among(SECRET_LAST, last)
                && !words.iter().any(|word| among(HARMLESS, word))))
}

/// The texts to hide for a variable: each line of its value, plain and as reports escape it.
pub(super) fn spellings(name: &str, value: &str) -> Vec<String> {
    if !is_secret_name(name) {
        return Vec::new();
    }
    let spell = |line: &str| {
        let json = serde_json::Value::from(line).to_string();
        let text = line.replace('&', "&amp;").replace('<', "&lt;");
        let attribute = text.replace('>', "&gt;").replace('"', "&quot;");
        [
            line.to_owned(),
            json[1..json.len() - 1].to_owned(),
            text.replace('>', "&gt;"),
            attribute.replace('\'', "&apos;"),
            attribute,
            text,
        ]
    };
    value.lines().map(str::trim).filter(|line| !is_ordinary(line)).flat_map(spell).collect()
}

/// Whether a value is bound to turn up in output for other reasons.
fn is_ordinary(value: &str) -> bool {
    let is_word = value.len() < 12 && value.bytes().skip(1).all(|b| b.is_ascii_lowercase());
    let is_number = value.len() < 16 && value.bytes().all(|b| b.is_ascii_digit() || b == b'.');
    let is_path = value.starts_with('/') && Path::new(value).exists();
    value.len() < 8 || is_word || is_number || is_path || value.starts_with("-----")
}
