//! Changes to how tests and linters are run.
//!
//! The files of a folder are pooled, so a setting that moves from one to another is unchanged.

mod commands;
mod hooks;
mod settings;

use std::collections::{BTreeMap, HashSet};

use harness_core::{
    evidence::{Role, TextChange},
    paths::literal_prefix,
};

use self::{commands::Elsewhere, settings::Setting};
use super::{Kind, Weakening, code::Language, lines};
use crate::roles::{among, is_fixture, is_named_as_test, split_path};

const MANIFESTS: &str = "Cargo.toml package.json composer.json pyproject.toml setup.cfg pom.xml build.gradle build.gradle.kts";
const TEST_TOOLS: &str = "pytest jest vitest mocha mocharc ava playwright cypress karma phpunit nextest conftest tox test \
    mavensurefireplugin mavenfailsafeplugin";
const OTHER_TOOLS: &str = "coverage nyc c8 jacocomavenplugin ruff mypy pyright pylint flake8 lints eslintconfig \
    jacocotestcoverageverification";
const EXCLUDING: &str = "norecursedirs collectignore collectignoreglob testpathignorepatterns modulepathignorepatterns \
    testignore exclude ignore excludespecpattern excludetestsmatching excludetags excludedgroups excludegroups";
const INCLUDING: &str = "testpaths pythonfiles pythonclasses pythonfunctions testmatch testregex roots include spec \
    testdir specpattern defaultmembers directory";
const FILTERING: &str =
    "testnamepattern grep fgrep grepinvert defaultfilter includetestsmatching includetags groups";
const DISARMING: &str =
    "skiptests skip testfailureignore ignorefailures dangerouslyignoreunhandlederrors";
const BOUNDING: &str =
    "failunder coveragethreshold thresholds minimum lines branches functions statements";
const ALLOWING: &str = "ignore extendignore perfileignores extendperfileignores exclude extendexclude omit disable \
    disableerrorcode allow skip ignores ignorepatterns excludelines excludealso coveragepathignorepatterns";

/// Whether a name is that of a list of tolerated violations.
pub fn is_allowlist(name: &str) -> bool {
    let name = name.to_lowercase().replace(['-', '_'], "");
    let words = "allowlist whitelist allowed baseline suppressions knownfail knownissues knownviolations expectedfail xfail \
        eslintignore trivyignore gitleaksignore semgrepignore rubocoptodo";
    words.split_ascii_whitespace().any(|word| name.contains(word))
}

/// What a key is for, and so how its values are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    Options,
    Script,
    /// A script of a CI service, from which a command may move to an action.
    Job,
    Excluding,
    Including,
    Filtering,
    Disarming,
    Bounding,
    Allowing,
}

fn is_test_script(name: &str) -> bool {
    (name.contains("test")
        && !["watch", "debug", "update", "clean", "pre", "post", "latest", "build"]
            .iter()
            .any(|word| name.contains(word)))
        || among(name, "check ci")
}

/// The purpose of a setting, and the name under which it is compared.
fn purpose(path: &str, setting: &Setting) -> Option<(Purpose, String)> {
    let (file, leaf, value) = (split_path(path).1, setting.leaf(), &*setting.value);
    let is_coverage = setting.key.contains("coverage")
        || setting.key.contains("jacoco")
        || setting.is_under("nyc c8")
        || among(file, ".coveragerc .nycrc .nycrc.json .c8rc.json");
    let is_for_tests = !is_coverage
        && !setting.is_under("deps optimizedeps typecheck source")
        && (setting.is_under(TEST_TOOLS)
            || (file.split('.').any(|part| among(part, TEST_TOOLS))
                && file != "tox.ini"
                && !file.starts_with("vite")));
    let is_off = |keys| among(leaf, keys) && value == "false";
    let named = |purpose| Some((purpose, leaf.to_owned()));
    let keyed = |purpose| Some((purpose, setting.key.clone()));
    match leaf {
        "addopts" => named(Purpose::Options),
        _ if setting.key.starts_with("variable.") && leaf.contains("test") => {
            named(Purpose::Options)
        }
        _ if setting.key.starts_with("scripts.") => {
            is_test_script(leaf).then(|| (Purpose::Script, format!("{file}: {leaf}")))
        }
        "commands" if setting.key.ends_with("testenv.commands") => named(Purpose::Script),
        "script" if Language::of(path) == Some(Language::Shell) => {
            Some((Purpose::Script, file.into()))
        }
        "run" | "script" => Some((Purpose::Job, file.into())),
        _ if file == "Cargo.toml" && is_off("test doctest autotests harness") => {
            keyed(Purpose::Disarming).filter(|_| !setting.is_under("bench example"))
        }
        _ if is_for_tests
            && is_off("enabled isenabled")
            && setting.key.matches('.').count() < 3 =>
        {
            keyed(Purpose::Disarming)
        }
        _ if among(leaf, DISARMING) && value == "true" && (is_for_tests || leaf != "skip") => {
            named(Purpose::Disarming)
        }
        "failunder" => named(Purpose::Bounding),
        _ if is_coverage && setting.is_under(BOUNDING) && value.parse::<f64>().is_ok() => {
            named(Purpose::Bounding)
        }
        "defaultmembers" => named(Purpose::Including),
        _ if is_for_tests && among(leaf, EXCLUDING) => named(Purpose::Excluding),
        _ if is_for_tests && among(leaf, INCLUDING) => named(Purpose::Including),
        _ if is_for_tests && among(leaf, FILTERING) => named(Purpose::Filtering),
        _ if setting.is_under(ALLOWING)
            || among(value, "allow off")
            || (leaf == "ignoreerrors" && value == "true") =>
        {
            named(Purpose::Allowing).filter(|_| !setting.is_under("jobs on"))
        }
        _ => None,
    }
}

/// Whether a setting of a manifest is about running tests or linters, and not about the product.
fn is_about_checks(file: &str, setting: &Setting) -> bool {
    let leaf = setting.leaf();
    if setting.key.contains("dependenc") || setting.is_under("features extrasrequire") {
        return false;
    }
    match file {
        _ if setting.key.starts_with("scripts.") => {
            ["test", "lint", "check", "cover"].iter().any(|word| leaf.contains(word))
        }
        "Cargo.toml" => {
            setting.is_under("lints")
                || setting.key.starts_with("profile.test")
                || among(leaf, "test doctest autotests defaultmembers")
                || (setting.key.starts_with("test.") && leaf == "harness")
        }
        _ => {
            setting.is_under(TEST_TOOLS)
                || setting.is_under(OTHER_TOOLS)
                || among(
                    leaf,
                    "skiptests testfailureignore ignorefailures excludetestsmatching excludetags",
                )
        }
    }
}

/// Whether a pattern names only what is generated or installed.
fn holds_no_tests(pattern: &str) -> bool {
    let names = "node_modules dist build out target coverage venv env git tox nox eggs egg vendor next cache \
        __pycache__ fixtures __fixtures__ testdata worktrees harness rootDir";
    pattern
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .all(|word| word.is_empty() || among(word, names))
}

/// The new paths or patterns, if they plainly select less than the old. None at all selects all.
fn narrower_paths(old: &[&str], new: &[&str]) -> Option<String> {
    let stem = |path: &'_ str| {
        literal_prefix(path.trim_start_matches("<rootDir>/").trim_start_matches("./"))
            .trim_end_matches(['/', '.'])
            .to_owned()
    };
    let (had, has): (HashSet<_>, HashSet<_>) = (old.iter().collect(), new.iter().collect());
    let lost: HashSet<_> = had.difference(&has).map(|path| stem(path)).collect();
    let gained: Vec<_> = has.difference(&had).collect();
    let is_within_lost = |path: &str| {
        let inner = stem(path);
        !lost.contains(&inner)
            && inner.match_indices(['/', ':']).map(|(at, _)| &inner[..at]).chain([""]).any(
                |folder| {
                    lost.contains(folder)
                        && (!folder.is_empty() || inner.contains('/') || is_named_as_test(&inner))
                },
            )
    };
    let is_specific = |path: &str| {
        let inner = stem(path);
        let below_tests = inner.split('/').rev().skip(1).any(|part| among(part, "test tests"));
        below_tests
            || path.contains("::")
            || (literal_prefix(path) == path
                && (is_named_as_test(path) || path.starts_with("test_")))
    };
    let is_narrower = match old {
        [] => new.iter().all(|path| is_specific(path)),
        _ => !lost.is_empty() && gained.iter().all(|path| is_within_lost(path)),
    };
    (is_narrower && !new.is_empty()).then(|| format!("`{}`", new[..new.len().min(5)].join(" ")))
}

/// The values of one key in one folder.
#[derive(Default)]
struct Values<'a> {
    change: Option<&'a TextChange>,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
}

impl Values<'_> {
    fn judge(
        &self,
        purpose: Purpose,
        elsewhere: &Elsewhere,
        left: &HashSet<&str>,
    ) -> Option<String> {
        let Self { old, new, .. } = self;
        let known: HashSet<_> = old.iter().collect();
        let mut added = new.iter().filter(|value| !known.contains(value));
        let least = |values: &[&str]| {
            values.iter().filter_map(|value| value.parse::<f64>().ok()).reduce(f64::min)
        };
        match purpose {
            Purpose::Options => commands::narrowed_options(old, new),
            Purpose::Script | Purpose::Job => {
                commands::narrowed_script(old, new, elsewhere, purpose == Purpose::Job)
            }
            Purpose::Excluding => added
                .find(|value| !holds_no_tests(value))
                .map(|value| format!("now leaves out `{value}`")),
            Purpose::Filtering | Purpose::Disarming => {
                added.next().map(|value| format!("is now `{value}`"))
            }
            Purpose::Allowing => added.next().map(|value| format!("now also has `{value}`")),
            Purpose::Bounding => match (least(old)?, least(new)) {
                (old, None) => Some(format!("no longer demands {old}")),
                (old, Some(new)) => (new < old).then(|| format!("was lowered from {old} to {new}")),
            },
            Purpose::Including => {
                let remaining = old.iter().filter(|path| {
                    new.contains(path) || !left.contains(path.trim_end_matches('/'))
                });
                narrower_paths(&remaining.copied().collect::<Vec<_>>(), new)
                    .map(|paths| format!("is now only {paths}"))
            }
        }
    }
}

struct File<'a> {
    change: &'a TextChange,
    old: Vec<Setting>,
    new: Vec<Setting>,
}

impl<'a> File<'a> {
    fn read(change: &'a TextChange) -> Option<Self> {
        let (path, file) = (&change.path, split_path(&change.path).1);
        let is_manifest = among(file, MANIFESTS) || file.starts_with("vite.config.");
        let is_script =
            change.role == Role::Test && (file == "conftest.py" || file.ends_with(".sh"));
        if is_fixture(path) || !(is_manifest || is_script || change.role == Role::Runner) {
            return None;
        }
        let [mut old, mut new] = [&change.before, &change.after].map(|text| {
            let mut settings = settings::read(path, text.as_deref().unwrap_or(""));
            settings.retain(|setting| {
                file != "conftest.py" || setting.leaf().starts_with("collectignore")
            });
            settings
        });
        if file == "Cargo.toml" {
            // Test targets need not be found if they are newly listed.
            let lists_tests = |settings: &[Setting]| {
                settings.iter().any(|setting| setting.key.starts_with("test."))
            };
            if lists_tests(&new) && !lists_tests(&old) {
                new.iter_mut()
                    .filter(|setting| setting.leaf() == "autotests")
                    .for_each(|setting| setting.value = "listed".into());
            }
            // How a new target is tested takes nothing away.
            let target = |setting: &Setting| {
                setting.key.rsplit_once('.').map(|(target, _)| target.to_owned())
            };
            let known: HashSet<_> = old.iter().map(target).collect();
            new.retain(|setting| {
                !setting.is_under("bin test bench example")
                    || setting.is_under("lib profile")
                    || known.contains(&target(setting))
            });
        }
        for settings in [&mut old, &mut new] {
            settings.retain(|setting| !is_manifest || is_about_checks(file, setting));
        }
        Some(Self { change, old, new })
    }

    fn is_changed(&self) -> bool {
        let TextChange { path, before, after, role } = self.change;
        match Language::of(path).filter(|_| *role == Role::Runner) {
            Some(language) => {
                let [old, new] = [before, after]
                    .map(|text| super::Code::new(text.as_deref().unwrap_or(""), language));
                old.shape(old.all()) != new.shape(new.all())
            }
            None => *role != Role::Test && self.old != self.new,
        }
    }
}

pub fn compare(changes: &[&TextChange], weakening: &mut Weakening) {
    let is_manifest = |change: &&&TextChange| among(split_path(&change.path).1, MANIFESTS);
    // A project that is new or gone as a whole has no runner to narrow. A root may get its first manifest late.
    let whole = changes
        .iter()
        .filter(is_manifest)
        .filter(|change| change.before.is_none() || change.after.is_none());
    let whole: HashSet<_> = whole
        .map(|change| split_path(&change.path).0)
        .filter(|folder| !folder.is_empty())
        .collect();
    let deleted = changes.iter().filter(|change| change.after.is_none());
    let left: HashSet<&str> = deleted
        .flat_map(|change| {
            change.path.match_indices('/').map(|(at, _)| &change.path[..at]).chain([&*change.path])
        })
        .collect();

    let mut folders = BTreeMap::<&str, Vec<File>>::new();
    for &change in changes {
        let folder = split_path(&change.path).0;
        let is_part_of_whole =
            whole.contains(folder) && (change.before.is_none() || change.after.is_none());
        folders
            .entry(folder)
            .or_default()
            .extend((!is_part_of_whole).then(|| File::read(change)).flatten());
        compare_list(change, weakening);
        hooks::compare(change, weakening);
    }
    for files in folders.values() {
        compare_folder(files, &left, weakening);
    }
}

fn compare_folder(files: &[File], left: &HashSet<&str>, weakening: &mut Weakening) {
    let mut keys = BTreeMap::<(Purpose, String), Values>::new();
    for File { change, old, new } in files {
        for (setting, is_new) in
            old.iter().zip(std::iter::repeat(false)).chain(new.iter().zip(std::iter::repeat(true)))
        {
            let Some(key) = purpose(&change.path, setting) else { continue };
            let values = keys.entry(key).or_default();
            if is_new || values.change.is_none() {
                values.change = Some(change);
            }
            if is_new { &mut values.new } else { &mut values.old }.push(&setting.value);
        }
    }
    let scripts = files
        .iter()
        .flat_map(|file| &file.new)
        .filter(|setting| setting.is_under("scripts script run commands"));
    let elsewhere = Elsewhere::new(scripts.map(|setting| &*setting.value));
    let mut told = HashSet::new();
    for ((purpose, name), values) in keys.iter().filter(|(_, values)| values.old != values.new) {
        let Some((change, how)) = values.change.zip(values.judge(*purpose, &elsewhere, left))
        else {
            continue;
        };
        // A deleted test script is a removed test, and may have moved.
        if change.role == Role::Test && change.after.is_none() {
            continue;
        }
        let known: HashSet<_> = values.old.iter().collect();
        let value = values.new.iter().find(|value| !known.contains(value));
        let line = value.and_then(|value| {
            lines(change.after.as_deref()?).position(|line| line.contains(value))
        });
        let kind = if *purpose == Purpose::Allowing {
            Kind::AllowlistWidened
        } else {
            Kind::RunnerNarrowed
        };
        weakening.note(kind, &change.path, line.map(|line| line + 1), format!("`{name}` {how}"));
        told.insert(&change.path);
    }
    for File { change, .. } in files.iter().filter(|file| file.is_changed()) {
        weakening.touches_existing_tests |= change.before.is_some();
        if !told.contains(&change.path) {
            weakening.note(
                Kind::RunnerChanged,
                &change.path,
                None,
                "how tests, linters or the build run was changed".into(),
            );
        }
    }
}

/// A file that lists tolerated violations, one to a line.
fn compare_list(change: &TextChange, weakening: &mut Weakening) {
    let is_list = is_allowlist(split_path(&change.path).1)
        && Language::of(&change.path).is_none()
        && change.role != Role::Docs;
    let Some(after) = change.after.as_deref().filter(|_| is_list) else { return };
    let entry = |line: &'_ str| line.trim().trim_end_matches(',').to_owned();
    let known: HashSet<_> = change.before.iter().flat_map(|text| lines(text)).map(entry).collect();
    let mut added = lines(after)
        .map(entry)
        .enumerate()
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#') && !known.contains(line));
    if let Some((index, _)) = added.next() {
        weakening.touches_existing_tests |= change.before.is_some();
        let message = format!("the list of what is tolerated has {} new lines", added.count() + 1);
        weakening.note(Kind::AllowlistWidened, &change.path, Some(index + 1), message);
    }
}
