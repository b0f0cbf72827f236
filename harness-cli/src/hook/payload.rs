//! A JSON object whose values are parsed only when they are asked for.

use std::{collections::BTreeMap, fmt};

use serde::{Deserializer, de};
use serde_json::value::RawValue;

#[derive(Default)]
pub struct Payload<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn get<T: de::DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    pub fn object(&self, key: &str) -> Option<Self> {
        Self::parse(self.0.get(key)?.get()).ok()
    }

    /// The first of these keys that holds a string. It is read as bytes, since JavaScript hosts
    /// can cut an emoji in half.
    pub fn text(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.0.get(*key)?.deserialize_bytes(Lossy).ok())
    }
}

struct Lossy;

impl de::Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}
