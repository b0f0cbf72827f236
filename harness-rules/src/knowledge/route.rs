//! Choosing, within a budget, what some work needs to know.

use std::{collections::HashSet, fmt};

use chrono::NaiveDate;
use harness_core::{PathSet, Problem, keywords};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Adr, Disk, Enforcement, Instructions, Rule, Work,
    instructions::resolve,
    markdown::{Block, Document, Shape},
};
use crate::Policy;

/// The room kept for saying what was left out.
const NOTICE_BYTES: usize = 400;
/// A shorter start of a file is not worth giving.
const LEAST_CUT_BYTES: usize = 500;

/// What to route knowledge for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The work.
    pub work: Work,
    /// The most bytes that the text may take.
    pub budget: usize,
    /// Whether it is for the reviewer, who also gets the rules that a reviewer enforces, first.
    pub for_reviewer: bool,
    /// Whether to leave out instruction files, for a host that loads them itself.
    pub without_instructions: bool,
    /// The sources of pieces that the reader already has.
    pub already_given: HashSet<String>,
}

impl Query {
    /// The default budget, in bytes.
    pub const BUDGET: usize = 16 << 10;

    /// All that bears on some work, within the default budget.
    pub fn new(work: Work) -> Self {
        Self {
            work,
            budget: Self::BUDGET,
            for_reviewer: false,
            without_instructions: false,
            already_given: HashSet::new(),
        }
    }
}

keywords! {
    /// What sort of thing a [`Piece`] is, the most pressing first.
    pub enum PieceKind {
        /// A protected path, or a rule that a machine enforces.
        Constraint = "constraint",
        /// A rule that a reviewer or a person enforces.
        Rule = "rule",
        /// An instruction file.
        Instructions = "instructions",
        /// A decision in force.
        Decision = "decision",
        /// A document to read when it is needed.
        Pointer = "pointer",
    }
}

/// One thing to know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Piece {
    /// What sort of thing it is.
    pub kind: PieceKind,
    /// Where it is from: a file, or an entry of the policy.
    pub source: String,
    /// What it says, as Markdown.
    pub text: String,
}

/// How much of what is loaded bears on the work. An instruction is a rule, a decision, or a
/// paragraph, list item or row of an instruction file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Signal {
    /// Those loaded, less those that name only other parts of the repository.
    pub applying: usize,
    /// Those loaded.
    pub loaded: usize,
    /// `applying` ÷ `loaded`, or 1 when nothing is loaded.
    pub ratio: f64,
    /// Rules, decisions and files that were read, and kept out because they do not apply.
    pub not_applying: usize,
}

/// What some work needs to know. Its `Display` is Markdown, and keeps within the budget.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Routed {
    /// What is given, hard constraints first.
    pub pieces: Vec<Piece>,
    /// The sources that apply and did not fit, or fitted only in part.
    pub left_out: Vec<String>,
    /// The budget, in bytes.
    pub budget: usize,
    /// The signal-to-noise ratio.
    pub signal: Signal,
    /// Files that could not be read.
    pub problems: Vec<Problem>,
}

/// All that is known along the paths of some work.
#[derive(Clone, Debug, Default)]
pub struct Known {
    /// The rules, in force or not.
    pub rules: Vec<Rule>,
    /// The decisions in force.
    pub decisions: Vec<Adr>,
    /// Instruction files, nearest first.
    pub instructions: Vec<Instructions>,
    /// Files that could not be read.
    pub problems: Vec<Problem>,
}

impl Known {
    /// What bears on the query's work.
    pub fn route(&self, query: &Query, policy: &Policy, disk: &Disk, today: NaiveDate) -> Routed {
        let (offered, not_applying) = self.offer(query, policy, today);
        let mut routed =
            Routed { budget: query.budget, problems: self.problems.clone(), ..Routed::default() };
        routed.fill(
            offered
                .into_iter()
                .filter(|piece| !query.already_given.contains(&piece.source))
                .collect(),
        );
        let count = |piece: &Piece| match piece.kind {
            PieceKind::Instructions => applying(piece, &query.work, disk),
            PieceKind::Pointer => (0, 0),
            _ => (1, 1),
        };
        let (applying, loaded) =
            routed.pieces.iter().map(count).fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        let ratio = if loaded == 0 { 1.0 } else { applying as f64 / loaded as f64 };
        Routed { signal: Signal { applying, loaded, ratio, not_applying }, ..routed }
    }

    /// The patterns of the paths for which a rule or a decision has not been given yet.
    pub fn awaited(
        &self,
        query: &Query,
        policy: &Policy,
        today: NaiveDate,
    ) -> std::collections::BTreeSet<String> {
        let rules = self
            .rules
            .iter()
            .filter(|rule| rule.is_in_force(today))
            .map(|rule| (rule.path(), &rule.reach));
        let all = rules.chain(self.decisions.iter().map(|adr| (adr.path.clone(), &adr.reach)));
        let awaited = all.filter(|(source, reach)| {
            reach.suits(query.work.kind) && !query.already_given.contains(source)
        });
        awaited
            .flat_map(|(_, reach)| reach.domain_paths(policy).chain([&reach.paths]))
            .flat_map(PathSet::patterns)
            .cloned()
            .collect()
    }

    /// The pieces that apply, the most pressing first, and how many things do not apply.
    fn offer(&self, query: &Query, policy: &Policy, today: NaiveDate) -> (Vec<Piece>, usize) {
        let work = &query.work;
        let item = |kind, source: String, text: String| Piece {
            kind,
            source,
            text: format!("- {text}\n"),
        };
        let protected =
            policy.protected.iter().filter(|rule| work.touches(&rule.paths)).map(|rule| {
                let text =
                    format!("Leave {} alone: {} ({}).", rule.paths, rule.reason, rule.remedy);
                item(PieceKind::Constraint, format!("protected: {}", rule.paths), text)
            });
        let mut pieces: Vec<Piece> = protected.collect();

        let is_reviewers = |rule: &Rule| rule.enforced_by == Enforcement::Reviewer;
        let applies = |rule: &&Rule| {
            rule.is_in_force(today)
                && (rule.reach.touches(work, policy) || work.touches(&rule.documents))
        };
        let mut rules: Vec<&Rule> = self.rules.iter().filter(applies).collect();
        let kind = |rule: &Rule| {
            if rule.is_hard() || (query.for_reviewer && is_reviewers(rule)) {
                PieceKind::Constraint
            } else {
                PieceKind::Rule
            }
        };
        rules.sort_by_key(|rule| {
            (
                !(query.for_reviewer && is_reviewers(rule)),
                kind(rule),
                std::cmp::Reverse(rule.priority),
            )
        });
        pieces.extend(rules.iter().map(|rule| item(kind(rule), rule.path(), rule.to_string())));

        let files: Vec<&Instructions> =
            self.instructions.iter().filter(|file| work.touches(&file.paths)).collect();
        let whole = |file: &&Instructions| Piece {
            kind: PieceKind::Instructions,
            source: file.path.clone(),
            text: format!("### {}\n{}\n", file.path, file.text),
        };
        pieces.extend(files.iter().filter(|_| !query.without_instructions).map(whole));

        let decisions: Vec<&Adr> =
            self.decisions.iter().filter(|adr| adr.reach.touches(work, policy)).collect();
        let is_general = |adr: &Adr| adr.reach.paths.patterns() == ["**"];
        let mut nearest_first = decisions.clone();
        nearest_first.reverse();
        nearest_first.sort_by_key(|adr| is_general(adr));
        pieces.extend(
            nearest_first
                .iter()
                .map(|adr| item(PieceKind::Decision, adr.path.clone(), gist_of(adr))),
        );

        let on_request = self
            .instructions
            .iter()
            .filter(|file| file.paths.is_empty() && !query.without_instructions);
        let described =
            on_request.filter_map(|file| Some((file.path.clone(), file.description.clone()?)));
        let tied = rules.iter().filter(|rule| !rule.documents.is_empty()).map(|rule| {
            (rule.documents.to_string(), format!("owns the details of {}", rule.reach))
        });
        let mut pointed = HashSet::new();
        let pointers = tied.chain(described).filter(|(source, _)| pointed.insert(source.clone()));
        pieces.extend(pointers.map(|(source, about)| {
            item(PieceKind::Pointer, source.clone(), format!("{source}: {about}"))
        }));

        let known = self.rules.len() + self.decisions.len() + self.instructions.len();
        (pieces, known - rules.len() - decisions.len() - files.len())
    }
}

fn gist_of(adr: &Adr) -> String {
    let mut text = format!("{} ({})", adr.title, adr.path);
    for rejected in &adr.rejected {
        let reason: String = rejected.reason.chars().take(120).collect();
        text += &format!(
            "\n  - not {}{}{reason}",
            rejected.option,
            if reason.is_empty() { "" } else { ": " }
        );
    }
    text
}

/// How many of a file's instructions apply, and how many it has. One does not apply if the paths
/// that it names, or else those that its heading names, all lie elsewhere.
fn applying(piece: &Piece, work: &Work, disk: &Disk) -> (usize, usize) {
    let is_anywhere = work.files.is_empty() && work.areas.is_empty();
    let is_here = |block: &Block| {
        let paths = block.code.iter().filter(|code| {
            !is_anywhere && code.contains('/') && !code.contains(' ') && !code.ends_with(".md")
        });
        let places = paths.filter_map(|code| {
            resolve(disk, &[&piece.source, ""], harness_core::paths::literal_prefix(code))
        });
        let places = PathSet::new(places);
        (!places.is_empty()).then(|| work.touches(&places))
    };
    let (mut headings, mut counts) = (Vec::<(u8, Option<bool>)>::new(), (0, 0));
    for block in
        Document::parse(&piece.text).blocks.iter().filter(|block| block.shape != Shape::Header)
    {
        if let Some(level) = block.level() {
            headings.retain(|(above, _)| *above < level);
            headings.push((level, is_here(block)));
        } else {
            let applies =
                is_here(block).or_else(|| headings.iter().rev().find_map(|(_, here)| *here));
            counts = (counts.0 + usize::from(applies != Some(false)), counts.1 + 1);
        }
    }
    counts
}

impl PieceKind {
    fn heading(self) -> &'static str {
        match self {
            Self::Constraint => "## Hard constraints\n",
            Self::Rule => "## Rules\n",
            Self::Instructions => "## Instructions, nearest first\n",
            Self::Decision => "## Decisions in force\n",
            Self::Pointer => "## Read when needed\n",
        }
    }
}

impl Routed {
    /// Takes the pieces that fit whole, and then as much as fits of the first file that did not.
    fn fill(&mut self, offered: Vec<Piece>) {
        let headings = |kinds: &HashSet<PieceKind>| {
            kinds.iter().map(|kind| kind.heading().len()).sum::<usize>()
        };
        let all = headings(&offered.iter().map(|piece| piece.kind).collect())
            + offered.iter().map(|piece| piece.text.len()).sum::<usize>();
        let needs_notice = all > self.budget || !self.problems.is_empty();
        let mut room =
            self.budget - if needs_notice { NOTICE_BYTES.min(self.budget / 4) } else { 0 };
        let (mut kinds, mut too_long) = (HashSet::new(), None);
        let mut is_closed = false;
        for piece in offered {
            let cost = piece.text.len()
                + if kinds.contains(&piece.kind) { 0 } else { piece.kind.heading().len() };
            if cost <= room && !(is_closed && piece.kind != PieceKind::Constraint) {
                room -= cost;
                kinds.insert(piece.kind);
                self.pieces.push(piece);
                continue;
            }
            // Nothing softer takes room while a hard constraint goes without.
            is_closed |= piece.kind == PieceKind::Constraint;
            self.left_out.push(piece.source.clone());
            if piece.kind == PieceKind::Instructions && too_long.is_none() && !is_closed {
                too_long = Some((self.pieces.len(), piece));
            }
        }
        let Some((at, mut piece)) = too_long.filter(|_| room >= LEAST_CUT_BYTES) else { return };
        const CUT: &str = "\n(The rest of this file is left out.)\n";
        let start = &piece.text
            [..piece.text.floor_char_boundary(room - CUT.len() - piece.kind.heading().len())];
        let end = start.rfind('\n').filter(|&end| end > start.len() / 2).unwrap_or(start.len());
        piece.text = format!("{}{CUT}", &start[..end]);
        self.pieces.insert(at, piece);
    }
}

impl fmt::Display for Routed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for group in self.pieces.chunk_by(|a, b| a.kind == b.kind) {
            text += group[0].kind.heading();
            text.extend(group.iter().map(|piece| &*piece.text));
        }
        let unread: Vec<&str> =
            self.problems.iter().filter_map(|problem| problem.file.as_deref()).collect();
        let mut notices = vec![
            ("Unreadable", unread),
            ("Left out", self.left_out.iter().map(|source| &**source).collect()),
        ];
        notices.retain(|(_, sources)| !sources.is_empty());
        let room = self.budget.saturating_sub(text.len()).min(NOTICE_BYTES) / notices.len().max(1);
        for (what, mut sources) in notices {
            sources.dedup();
            let mut line = format!("{what} ({}):", sources.len());
            for source in sources {
                if line.len() + source.len() + 6 > room {
                    line += " …";
                    break;
                }
                line += &format!(" {source}");
            }
            text.extend((line.len() < room).then(|| line + "\n"));
        }
        f.write_str(&text)
    }
}
