//! The doctor's findings as SARIF 2.1.0, for code-scanning tools.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Ailment, Diagnosis};

const UNSAFE_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl Diagnosis {
    /// The findings as a SARIF log.
    pub fn to_sarif(&self) -> Value {
        let codes: BTreeSet<&str> = self.findings.iter().map(|finding| finding.code).collect();
        let rules: Vec<Value> = codes.iter().map(|code| json!({ "id": code })).collect();
        let result = |finding: &Ailment| {
            let place = json!({
                "artifactLocation": { "uri": utf8_percent_encode(&finding.path, UNSAFE_IN_A_PATH).to_string() },
                "region": { "startLine": finding.line.unwrap_or(1) },
            });
            json!({
                "ruleId": finding.code,
                "level": finding.severity,
                "message": { "text": format!("{}; {}", finding.message, finding.hint) },
                "locations": [{ "physicalLocation": place }],
            })
        };
        let driver = json!({ "name": "harness doctor", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
        let results: Vec<Value> = self.findings.iter().map(result).collect();
        json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": driver }, "results": results }] })
    }
}
