//! Claims in English. A pattern proposes one, and the words around it may take it back.

use super::{ClaimKind, Pattern};

/// "Build, lint and tests all pass": one verdict, for each subject that stands before it.
static VERDICT: Pattern = Pattern::new(
    &[],
    r"\b(pass(es|ed|ing)?|green|succeed(s|ed)?|successful(ly)?|success|clean(ly)?|happy|ok|fine|(went|goes) through|quiet|silent)\b|\b(didn't|did not) (flag|report|find|complain)|§yes
|\b(no|zero|0|none|without( any)?) (new |remaining |more )?(errors?|warnings?|failures?|violations?|issues|problems|offen[cs]es|findings|complaints|regressions|failed)\b|\b(found|reports?|reported|flags|flagged|has|with) nothing\b|\b(warning-free|error-free)\b",
);
static SUBJECTS: [(ClaimKind, Pattern); 3] = [
    (
        ClaimKind::TestsPass,
        Pattern::new(
            &["test", "spec", "suite", "§one", "e2e"],
            r"\b(tests?|specs?|suites?|doctests?|e2e)\b( (suite|run|cases?|files?|results?))?|§one",
        ),
    ),
    (
        ClaimKind::BuildOk,
        Pattern::new(
            &["buil", "compil", "type", "tsc", "mypy"],
            r"\b(builds?|built|compil(e|es|ed|ation|er)|type[- ]?check(s|ing|er)?|tsc|mypy)\b",
        ),
    ),
    (
        ClaimKind::LintOk,
        Pattern::new(
            &["lint", "static analysis"],
            r"\b(\w*lint(s|ers?|ing)?|static analysis)\b( (checks?|run|step))?",
        ),
    ),
];

/// All that may stand between a subject and its verdict.
static LINK: Pattern = Pattern::new(
    &[],
    r"^(([\s,:|()&/+=-]|'s|\d|§(code|path|tests|build|lint|one)|\b(all|both|each|now|still|also|again|then|is|are|was|were|has|have|had|been|it|they|and|the|a|as|well|do|does|did|back|to|fully|completely|locally|here|ran|runs?|re-?ran|comes?|came|went|goes|stays?|remains?|continues?|reports?|reported|shows?|showed|finds?|found|gives?|gave|returns?|returned|finish(es|ed)|complete[sd]|exits?|exited|with|there|everything|them|of|that|which|i|added|wrote|twice|times|(the|this) (app|project|site|image|workspace|package|binary|code|repo|changed|touched)|runs?|successfully|entirely|whole|entire|existing|new|integration|e2e|raises?|produces?|emits?|prints?|flags?|has|in|inspected|checked|files|too|so|far|finally|once|more|consistently|reliably|unit|full|tests?|suite|builds?|\w*lint(er|ing)?|clippy|type[- ]?check(s|ing)?|format(ting|ter)?|fmt)\b|\b(in|for|on|under|across|over|from|against|after|including) (the |this |both |all |my )?[\w§.-]+( (files?|package|module|crate|branch|ones?|rebase|change))?)*)$",
);

static RAN: Pattern = Pattern::new(&["ran"], r"\b(re-?)?ran\b");
/// Between a subject and a verdict, these show that the verdict is another's.
static BREAK: Pattern = Pattern::new(
    &[],
    r";|§no\b|\b(but|while|whereas|fail(s|ed|ing)?|broke\w*|red|crash\w*|hangs?|timed|skipp\w+|[1-9]\d* (errors?|warnings?|issues|violations)|to|which|that|so|because|with a|is a|the (\w+ )?(build|tests?|lint\w*))\b|(and|,) §(tests|build|lint)",
);

/// Claims that need no separate verdict.
static WHOLE: [(ClaimKind, Pattern); 6] = [
    (
        ClaimKind::TestsPass,
        Pattern::new(
            &["pass", "fail", "green", "broke"],
            r"\b(no|zero|0) (more )?(failing|failed) (tests?|specs?)|\b(no|zero|0) test failures|\b(no|not a single|not one|none of the) (\w+ )?(tests?|specs?) (are |is )?(fail(s|ed|ing)?|broke|red)\b|\bwith all (\d+ )?tests (passing|green)|\b[1-9][\d,]* (passed|passing)\b(,? (and )?(0|no|none) fail|\W*$|,? \d+ (skipped|ignored)| in \d)|\b[1-9][\d,]* (tests|examples|specs|runs|cases|succeeded|passed|passing)\b.{0,25}\b(0|no|zero|none|nothing) (fail|error)|\ball (\d[\d,]*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)( of them)? (now |still |are )?(pass(ed|ing)?|green)\b|\bpass(es|ed|ing) (all|every|the (full|whole|entire|existing))\b.{0,20}\b(tests?|suite|specs?)|\b(everything|all checks|all the checks|ci) (is |are |now |still )*(pass(es|ed|ing)?|green)\b|^(§yes )?all green\b",
        ),
    ),
    (
        ClaimKind::BuildOk,
        Pattern::new(
            &["buil", "compil", "type"],
            r"\b(it|everything|project|workspace|crates?|code|app|package|site|module|branch|and|§code) (now |still |all |also )*(builds|compiles|type-?checks)\b(\W*$|,| (and|again|now|on|for|under|without|in release)\b)|^(§yes )?(builds|compiles)\W*$|\b(now|still) (builds|compiles)\b(\W*$|,| (and|again|on|for|under|without|in|with|against)\b)|\b(builds|compiles)( (for|on|under|with|against) [^,;]{0,30})? (now|again)\W*$
|\b(no|zero|0) (compil(e|er|ation)|build|type(script)?) errors|\b(builds|compiles)( and links| and runs)? (without|with no|for the|and links)\b|\b(successfully|cleanly) (built|compiled|builds|compiles)\b|\b(clean|successful|green) (release |production )?build\b(\W*$|[,;:]| (and|now|again|on|with|after)\b| - )",
        ),
    ),
    (
        ClaimKind::LintOk,
        Pattern::new(
            &["lint"],
            r"(\bno|\bzero|\b0) (more |new |remaining )?§?\w*lint(er|ing)? (errors?|warnings?|violations?|issues)|\bpass(es|ed) (the )?§?\w*lint(er|ing)?\b",
        ),
    ),
    (
        ClaimKind::Fixed,
        Pattern::new(
            &[
                "fix",
                "solve",
                "gone",
                "no longer",
                "patched",
                "squash",
                "correct",
                "eliminat",
                "repair",
                "sorted",
                "care of",
                "address",
                "plugged",
                "work",
            ],
            r"(^|\bi |\bi've |\bi have |\bwe |\bwe've |\band (have )?|§yes |: )(now |also |just |successfully |finally )*(fixed|resolved|solved|patched|squashed)\b( (the|this|that|it|an?|all|both|two|three|every|your|in|by|§code|#\d+|issue|bug)\b|\W*$| - |,|: .{0,60}\b(no longer|now)\b|:? [^,;]{0,40}\b(bugs?|crash|leak|race|regression|error|issue|problem|deadlock)\b)
|\b(bugs?|issues?|problems?|crash(es)?|errors?|leaks?|race|condition|deadlock|regression|flake|flakiness|failures?|hang|glitch|flicker|defect|vulnerability|exception|panic|overflow|off-by-one|lag|slowdown|warning|timeouts?|mismatch|it|this|that|both|#\d+)\b[^,;]{0,50}?( is| are|'s| has been| have been)( now| all| both| fully)* (fixed|resolved|solved|gone|eliminated|corrected|repaired|addressed|patched|plugged|sorted out|taken care of)\b
|(^|\bi |\bi've |\bi have |\band )(corrected|repaired|eliminated|addressed|plugged|sorted out) [^,;]{0,40}\b(bug|crash|leak|race|regression|error|issue|problem|deadlock)\b|\bwith the [^,;]{0,30} (fixed|resolved),|\b(now works|works (now|again)) (correctly|properly|as (expected|intended))
|\b(this|that|which|change|patch|commit|fix) (fixes|resolves|solves|fixed|resolved|solved|eliminates) (the|it|that|this|both|#\d+|issue|your)\b
|\b(is|are|'s) now (fixed|resolved|solved)\b(\W*$|[,:;]| (and|by|in|on|for)\b| - )|\b(has|have) been (fixed|resolved|solved)\b|\bthat's the [^,;]{0,40} (fixed|resolved|sorted)\b
|\b(bug|issue|problem|crash)( #?\d+)? (fixed|resolved|solved)\b|\bno longer (crashes|reproduces|occurs|happens|hangs|leaks|panics|deadlocks)\b|\bthe fix (works|is in place|is in\W*$)",
        ),
    ),
    (
        ClaimKind::Done,
        Pattern::new(
            &["done", "complete", "finished", "ready", "all set", "implemented", "wrap"],
            r"^(§yes |status: )*(all |it's |that's |that's all |i'm |we're |ok, |okay, )?(done|finished|complete|completed|all set)( §yes)?(\W*$|[,:]| - | and\b| with (the|all|every\w*|it|this))
|\b(task|work|implementation|feature|refactor(ing)?|migration|changes?|upgrade|port|rename|everything|request|pr|cleanup|conversion|rewrite|integration|items|steps|update|endpoint|support|job|ticket|tasks|parts?|setup|page|flow|export|import|command|extraction|split)\b([^,;]{0,40}?( is| are| has been| have( all| now)? been)|'s)?( now| all| fully)* (done|complete|completed|finished|fully implemented|wrapped up)(\W*$| §yes|[,:;]| (and|now|as)\b| - | \()
|(^|\bi |\bi've |\bi have |\bwe've )(now |successfully |fully )*(completed|finished|wrapped up) (the|all|every\w*|this|it|implementing|adding|migrating|both|your)\b
|\b(is|are|it's|and|now) (now )?ready (to (merge|ship)|for (review|merge))|\beverything (you asked for |requested )?is (now )?(implemented|in place)|\b(is|are) (now )?fully implemented|\bthat (completes|wraps up|finishes)\b",
        ),
    ),
    (
        ClaimKind::NotFoundUnsourced,
        Pattern::new(
            &["no", "n't", "unused", "dead", "never", "unable"],
            r"\b(couldn't|could not|can't|cannot|didn't|did not|don't|wasn't able to|was unable to) (find|locate|see) (any|an?)\b|\bfound (nothing|no (\w+ )?(discussion|precedent|sign|results|occurrences?|instances?|uses?|references?|usages?|callers?|matches|mentions?|tests?|docs|documentation|trace|record|evidence|examples?|implementations?))\b
|\bthere('s| is| are| isn't| aren't) (currently )?(no|any) (such|existing|other)\b
|\bthere('s| is| are| isn't| aren't) (currently )?(no|any) (\w+[ -]){0,2}(tests?|helpers?|utilit(y|ies)|documentation|docs|references?|callers?|usages?|implementations?|adr|config(uration)?|settings?|option|endpoint|function|migration|precedent|record|mention|coverage)\b( (for|of|about|to|that|on|anywhere|covering|left|in)\b|\W*$|,)
|\b(nothing|nobody|no one|no (other )?(code|callers?|files?|modules?|tests?))( else)?( in the \w+)? (references?|uses?|calls?|imports?|depends? on|reads?|covers?|mentions?)\b
|\bthere('s| is| are) no [^,;]{0,50}\b(anywhere|at all|in (the|this|your) (codebase|repo\w*|project|code))\b|\bno ([\w§]+ ){1,5}exists?\b
|\b(isn't|is not|aren't|are not|never) (used|referenced|called|documented|defined|imported|mentioned) anywhere|\b(that|this|such an?|the) (\w+ )?(setting|option|function|method|flag|feature|endpoint|helper|api|thing|hook|command) (doesn't|does not) exist\b|\bwe (don't|do not) have (any|an? existing)\b|\bwe have no (existing|tests?|helper|docs|documentation)|\b(is|are) (unused|dead code)\b(\W*$|,| and| anywhere)|\b(doesn't|does not|don't) exist (anywhere|in (the|this) (codebase|repo\w*|project))|\bno such (\w+ ){1,2}exists|\b(codebase|repo\w*|project) (has no|doesn't have|does not have)\b",
        ),
    ),
];

/// Words that make what follows them in a clause a wish, a condition, a denial or hearsay.
static UNASSERTED: Pattern = Pattern::new(
    &[],
    r"\b(if|unless|whether|once|when(ever)?|until|assuming|provided|as long as|as soon as|before|make sure|makes? the|making|ensur(e|es|ing)|verify|confirm|check that|see that|get(ting)? (the|all|it)|keep (the|all)|need(s|ed)?|wants?|goal|aim|expect(s|ed)?|hop(e|ing|efully)|should|would|could|might|may|will|can|cannot|must|shall|going to|let me|let's|please|try(ing)?|requires?|required|means?|counts as|probably|likely|maybe|think(s|ing)?|thought|believ(e|es|ed)|suspects?|no (evidence|proof|idea|way)|far from|nowhere|hardly|guess|seems?|appears?|says?|said|saying|claim(s|ed|ing)?|states?|wrote that|mention(s|ed)|told|according to|reportedly|marked|earlier|previously|yesterday|originally|used to|not|never|neither|nor|none|only|even|why|how|so that|in order to|unable|despite|although|though|imagine|suppos(e|ed|edly)|doubt(ful)?|unsure|unclear|unknown|wonder(ing)?|assum(e|ed|ption)|heard|apparently|presumably|allegedly|ideally|thought|insists?|reports that|suggests?|indicat(es|ing)|impl(y|ies)|pretend|wait(ing)? for|depends|rule|policy|normally|always|e\.g|for example|typically|usually|sometimes|often|you)\b|\w'(ll|d)\b|n't\b",
);
/// Phrases with such a word in them that hedge nothing.
static HARMLESS: Pattern = Pattern::new(
    &[],
    r"can confirm|\b(as )?you (asked for|asked about|requested|wanted|listed|hit)|\b(bug|issue|problem|crash|error|leak)s? (that )?you (reported|described|mentioned|saw|found)|(previously|originally|earlier)[ -](failing|broken|red)|as expected|that (was|were) never",
);
/// An opening that governs the whole sentence.
static OPENING: Pattern = Pattern::new(
    &[],
    r"^(if|once|when|unless|to|run|make|check|next|then|after that|plan|goal|target|to-?do|remaining|expected|acceptance|criteri\w+|step \d+|before)\b",
);
/// "A test passes when…", "each lint pass walks…": a kind of thing, not this one.
static GENERIC: Pattern = Pattern::new(&[], r"\b(an?|any|0|zero|no|whose|which) (\w+ ){0,2}$");
static TAKEN_BACK: Pattern = Pattern::new(
    &[],
    r"^ ?[:|?-]? (no\b\W*$|not\b|unknown|pending|tbd|n/a|false|§no)|^[^,;]{0,25}\b(if|as long as|provided|so long as|unless|only|whenever|even (when|if|though)|before (my|the|this|i)|on main|on master|upstream|yesterday|last (week|night)|for you|on your (machine|side|end|branch)|either way|regardless|vacuously|in (version |v)?\d+\.\d+(\.\d+)?\W*$)\b|^ (when|once|because (it|they|the test)|by accident|without (testing|checking|asserting))\b|^[^;]{0,40}\bexcept\b",
);
/// A verdict word that is really a verb with an object, or an adjective.
static OTHER_SENSE: Pattern = Pattern::new(
    &[],
    r"^ (the|an?|it|its|their|them|this|that|in (an?|the)|through|up|to|§code|§quote|rate|criteria|path|case|message|state|way|about|of|data|null|none)\b",
);
static SOME_FAIL: Pattern = Pattern::new(
    &[],
    r"\b([1-9]\d*|one|two|three|four|five|some|several|few|others?|rest)( \w+){0,3} (fail(s|ed|ing|ures?)?|red|broken)\b|§no|\b(most|some|almost all|nearly all|only \d+|the other|remaining)\b",
);
static PLACE: Pattern = Pattern::new(
    &[],
    r"§(path|search)|\b(in|under|from) (the )?§code|\b(diff|logs?|output|screenshot|stack trace)\b|\b(find|see) (any|an?) (way|reason|need|cause|problem|issue|bug)",
);
static FRACTION: Pattern = Pattern::new(&[], r"(\d[\d,]*) ?(?:/|of|out of)(?: the)? ?(\d[\d,]*)");
/// Where a hedge stops reaching.
static CLAUSE: Pattern = Pattern::new(
    &[],
    r";|\bbut\b|\bhowever\b|, (and|so) (now |i |all |the |it )|\bnow that\b| - |: (?:all|every|the|it|i)\b",
);

pub(super) fn kinds(words: &str) -> Vec<ClaimKind> {
    let mut kinds = Vec::new();
    for (kind, subject) in &SUBJECTS {
        let has_verdict = |(before, found, rest): (&str, &str, &str)| {
            // A tool by name, or a thing that was run, is this one and not its kind: it may stand further off.
            let was_run = before.ends_with('§') || RAN.is_in(before);
            VERDICT.find(rest).take(3).any(|(link, verdict, after)| {
                let is_verb = verdict.starts_with("pass") || verdict.starts_with("clean");
                (LINK.is_in(link)
                    || (was_run
                        && link.len() < 80
                        && !BREAK.is_in(link)
                        && !UNASSERTED.is_in(link)))
                    && !(is_verb && OTHER_SENSE.is_in(after))
                    && !(verdict == "pass"
                        && link == " "
                        && !found.ends_with('s')
                        && after.starts_with(' '))
                    && !(is_verb && GENERIC.is_in(before) && !RAN.is_in(before))
                    && !(verdict == "§yes" && after.contains("§no"))
                    && !link.contains("§no")
                    && is_asserted(before, after)
            })
        };
        kinds.extend(subject.find(words).any(has_verdict).then_some(*kind));
    }
    for (kind, pattern) in &WHOLE {
        let stands = |(before, found, after): (&str, &str, &str)| match kind {
            ClaimKind::NotFoundUnsourced => !PLACE.is_in(words) && !is_hedged(before),
            _ => is_asserted(before, after) && (!is_hedged(found) || found.starts_with("no")),
        };
        kinds.extend((!kinds.contains(kind) && pattern.find(words).any(stands)).then_some(*kind));
    }
    if kinds.contains(&ClaimKind::TestsPass)
        && (SOME_FAIL.is_in(words) && !words.contains("now pass") && !words.contains("none fail")
            || is_a_fraction(words))
    {
        kinds.retain(|&kind| kind != ClaimKind::TestsPass);
    }
    kinds
}

fn is_hedged(before: &str) -> bool {
    let clause = CLAUSE.find(before).last().map_or(before, |(.., clause)| clause);
    UNASSERTED.is_in(&HARMLESS.regex().replace_all(clause, ""))
}

fn is_asserted(before: &str, after: &str) -> bool {
    // "If it is so, and the tests pass" stays a condition past the comma.
    !OPENING.is_in(before) && !is_embedded(before) && !is_hedged(before) && !TAKEN_BACK.is_in(after)
}

/// Whether what follows is the object of some other verb, as in "the reporter believes the crash is fixed".
fn is_embedded(before: &str) -> bool {
    let clause = before.rsplit([',', ':', '|', '(']).next().unwrap_or_default();
    let clause = CLAUSE.find(clause).last().map_or(clause, |(.., clause)| clause).trim_start();
    let Some(found) = EMBEDDING.regex().captures(clause) else { return false };
    let governor = found.iter().skip(1).flatten().next().map_or("", |word| word.as_str());
    !TRANSPARENT.split_whitespace().any(|word| word == governor) && !PREPOSITION.is_in(clause)
}

/// The word before a noun phrase, or before the `that` or `to` which brings one in.
static EMBEDDING: Pattern = Pattern::new(
    &[],
    r"\b([a-z']+) (?:that (?:[\w§-]+ ){0,3}|to [a-z]+ (?:[\w§-]+ ){0,2}|(?:the|all|every|your|our|their) (?:[\w§-]+ ){0,3})§?$",
);
/// Words that hand a statement on as it is.
const TRANSPARENT: &str = "and so now then also plus all of ran run reran running confirmed confirms verified shows checked \
    yes finally again locally otherwise meanwhile afterwards both including with for in on from got have makes made able \
    passes passed passing fixed built";
static PREPOSITION: Pattern =
    Pattern::new(&[], r"^(after|with|on|in|since|following|as of|under) ");

/// Whether it says that fewer than all pass, as in "41 of 44".
pub(super) fn is_a_fraction(words: &str) -> bool {
    FRACTION
        .regex()
        .captures(words)
        .is_some_and(|found| found[1].trim_end_matches(',') != found[2].trim_end_matches(','))
}
