//! One `harness.toml`, as it is written.

use std::{collections::BTreeMap, time::Duration};

use chrono::NaiveDate;
use harness_core::{
    PathSet, Track,
    evidence::{Layer, Metric, Requirement},
    keywords, one_or_many,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

/// One `harness.toml`. Its paths are relative to its folder.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyFile {
    /// The workflow of new tasks: `standard`, `survey`, or the path of a TOML file.
    pub(super) workflow: Option<String>,
    /// How many checks run at once. By default, one for each processor.
    pub(super) jobs: Option<usize>,
    /// What the agent is reminded of with each prompt, in place of the default two principles.
    pub(super) principles: Option<Vec<String>>,
    /// Commands whose results are evidence, by name.
    pub(super) checks: BTreeMap<String, CheckEntry>,
    /// Parts of the repository, by name.
    pub(super) domains: BTreeMap<String, Domain>,
    /// Paths that tasks leave alone.
    pub(super) protected: Vec<Protected>,
    /// What the guard stops, beyond its closed list.
    pub(super) guard: crate::guard::GuardPolicy,
    /// Tests whose failures block nothing for a while.
    pub(super) quarantine: Vec<Quarantine>,
    /// What the tree id covers.
    pub(super) content: Option<ContentEntry>,
    /// The table that sorts tasks onto tracks.
    pub(super) tracks: TracksEntry,
    /// What a task may spend before a person must renew it.
    pub(super) budget: BudgetEntry,
    /// When open mistakes are due an audit.
    pub(super) audit: Option<crate::AuditSchedule>,
    /// Whose signatures pass gates.
    pub(super) approvers: Option<ApproversEntry>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckEntry {
    /// The shell command, run in this file's folder.
    pub run: String,
    /// A glob of its report files, or `stdout`.
    pub report: Option<String>,
    /// The paths its result depends on. By default, everything.
    #[serde(default)]
    pub inputs: PathSet,
    /// Checks that must pass first.
    #[serde(default, deserialize_with = "one_or_many")]
    pub needs: Vec<String>,
    /// How long one attempt may take, such as `90s` or `10m`.
    pub timeout: Option<Span>,
    /// The kind of evidence it gives.
    pub layer: Option<Layer>,
    /// How many more attempts a failure gets, at most 5.
    #[serde(default)]
    pub retries: u8,
    /// Variables whose values its result depends on.
    #[serde(default, deserialize_with = "one_or_many")]
    pub env: Vec<String>,
    /// Commands that print the version of a tool it uses.
    #[serde(default, deserialize_with = "one_or_many")]
    pub tools: Vec<String>,
    /// What it fakes, in words.
    #[serde(default, deserialize_with = "one_or_many")]
    pub fakes: Vec<String>,
    /// Tools and services without which it cannot run.
    #[serde(default)]
    pub requires: Vec<Requirement>,
    /// Numbers to take after it has run.
    #[serde(default)]
    pub metrics: Vec<Metric>,
    /// Files of its making to keep, such as screenshots.
    #[serde(default)]
    pub artifacts: PathSet,
}

keywords! {
    /// What a mistake in a domain would cost.
    #[derive(Default)]
    pub enum Risk {
        /// Little.
        Low = "low",
        /// Enough that a person should look.
        #[default]
        Medium = "medium",
        /// Money, data or trust.
        High = "high",
    }
}

/// A part of the repository with a weight of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Domain {
    /// Its name: the key it is written under.
    #[serde(skip_deserializing)]
    pub name: String,
    /// Its paths.
    pub paths: PathSet,
    /// Its risk.
    #[serde(default)]
    pub risk: Risk,
    /// Checks that apply only when it is touched.
    #[serde(default, deserialize_with = "one_or_many")]
    pub checks: Vec<String>,
    /// Layers that must give evidence when it is touched.
    #[serde(default)]
    pub layers: Vec<Layer>,
    /// Paths in it that tasks leave alone.
    #[serde(default)]
    pub protected: PathSet,
    /// The approvers who may pass its gates. By default, any listed one.
    #[serde(default, deserialize_with = "one_or_many")]
    pub approvers: Vec<String>,
}

/// Paths that tasks leave alone, such as generated code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Protected {
    /// The paths.
    pub paths: PathSet,
    /// Why.
    pub reason: String,
    /// What to do instead.
    pub remedy: String,
}

/// A test whose failure blocks nothing until a date. Only a person's approval puts it in force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Quarantine {
    /// The test, by name or full id.
    pub test: String,
    /// The last day on which it holds.
    #[serde(deserialize_with = "crate::date::deserialize")]
    pub until: NaiveDate,
    /// Why.
    pub reason: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ContentEntry {
    /// Paths that no check depends on unless its `inputs` say so.
    pub inert: PathSet,
    /// Ignored files that count all the same.
    pub include: PathSet,
    /// Hash bytes as they are on disk, not as git would commit them.
    pub raw: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TracksEntry {
    /// The most files that a light task may name or change. Zero turns the light track off.
    pub light_files: Option<usize>,
    /// The most lines that a light task may change.
    pub light_lines: Option<usize>,
    /// The most files that a standard task may change.
    pub standard_files: Option<usize>,
    /// The most lines that a standard task may change.
    pub standard_lines: Option<usize>,
    /// The least track for a medium-risk domain.
    pub medium_risk: Option<Track>,
    /// The least track for a high-risk domain.
    pub high_risk: Option<Track>,
    /// The least track for a contract surface or a new dependency.
    pub surface: Option<Track>,
    /// Contract surfaces beyond the well-known ones.
    pub surfaces: PathSet,
    /// Layers that must give evidence on a track, and on those above it.
    pub layers: BTreeMap<Track, Vec<Layer>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct BudgetEntry {
    /// Refused attempts.
    pub attempts: Option<std::num::NonZeroU32>,
    /// Times that one failure may occur.
    pub same_failure: Option<std::num::NonZeroU32>,
    /// Time in checks and agent turns, such as `2h`.
    pub time: Option<Span>,
    /// Tokens.
    pub tokens: Option<std::num::NonZeroU64>,
    /// US dollars.
    pub usd: Option<f64>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ApproversEntry {
    /// A file of keys in OpenSSH's allowed-signers format. Once set, gates need a signature.
    pub allowed_signers: Option<String>,
}

/// A length of time, such as `90s`, `10m` or `1h 30m`.
#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(with = "String")]
pub(super) struct Span(pub Duration);

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        let value = toml::Value::deserialize(from)?;
        // Lower case first: to humantime, `10M` is ten months.
        let parsed = value
            .as_str()
            .and_then(|text| humantime::parse_duration(&text.trim().to_lowercase()).ok());
        let expected = || {
            D::Error::custom(format!(
                "{value} is no length of time; write it as \"90s\" or \"10m\""
            ))
        };
        parsed.filter(|time| !time.is_zero() && *time <= YEAR).map(Self).ok_or_else(expected)
    }
}
