//! A program's arguments, sorted into flags and operands.

use crate::guard::wildcard;

pub struct Args<'a> {
    pub all: &'a [String],
    flags: Vec<Flag<'a>>,
    /// The places of the operands in `all`.
    pub places: Vec<usize>,
    /// The place of the first argument after `--`.
    pub after_dashes: Option<usize>,
}

/// A flag, without its dashes.
struct Flag<'a> {
    name: &'a str,
    value: Option<&'a str>,
    place: usize,
}

impl<'a> Args<'a> {
    /// `valued` lists the flags that take a value, as in `-n --lines`. One written `-u=` takes
    /// only a value that is joined to it.
    pub fn new(all: &'a [String], valued: &str) -> Self {
        let mut args = Self { all, flags: Vec::new(), places: Vec::new(), after_dashes: None };
        let is_listed = |name: &str, ending: &str| {
            valued.match_indices('-').any(|(at, _)| {
                let rest =
                    valued[at + 1..].strip_prefix(name).and_then(|rest| rest.strip_prefix(ending));
                !valued[..at].ends_with(char::is_alphanumeric)
                    && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            })
        };
        let takes_value = |name: &str| is_listed(name, "");
        let mut words = all.iter().map(String::as_str).enumerate();
        while let Some((place, word)) = words.next() {
            let body = word.trim_start_matches('-');
            if word == "--" && args.after_dashes.is_none() {
                args.after_dashes = Some(place + 1);
                continue;
            }
            if args.after_dashes.is_some() || body == word || body.is_empty() {
                args.places.push(place);
                continue;
            }
            let mut next = || words.next().map(|(_, value)| value);
            let (name, value) =
                body.split_once('=').map_or((body, None), |(name, value)| (name, Some(value)));
            let is_whole = word.starts_with("--") || (name.len() > 1 && takes_value(name));
            if is_whole || name.len() > 1 {
                let value = value.or_else(|| takes_value(name).then(&mut next).flatten());
                args.flags.push(Flag { name, value, place });
            }
            let letters =
                body.bytes().take(12).take_while(|byte| !is_whole && byte.is_ascii_alphanumeric());
            for at in 0..letters.count() {
                let (name, rest) = (&body[at..=at], &body[at + 1..]);
                let value =
                    takes_value(name).then(|| if rest.is_empty() { next() } else { Some(rest) });
                args.flags.push(Flag { name, value: value.flatten(), place });
                if value.is_some() || is_listed(name, "=") {
                    break;
                }
            }
        }
        args
    }

    /// The same for a program that hands on all from its first operand: flags after it are not its own.
    pub fn leading(all: &'a [String], valued: &str) -> Self {
        let mut args = Self::new(all, valued);
        let end = args.places.first().copied().unwrap_or(all.len());
        args.flags.retain(|flag| flag.place < end);
        args.places = (end..all.len()).collect();
        args
    }

    /// Whether any of these flags is given, as in `-f|--force`. One may ask for a value: `--target=prod*`.
    pub fn has(&self, wanted: &str) -> bool {
        names(wanted).any(|wanted| {
            let (name, pattern) =
                wanted.split_once('=').map_or((wanted, None), |(name, value)| (name, Some(value)));
            self.flags.iter().filter(|flag| flag.name == name).any(|flag| {
                let value = flag.value.or(self.all.get(flag.place + 1).map(String::as_str));
                pattern.is_none_or(|pattern| {
                    value.is_some_and(|value| wildcard::matches(pattern, value))
                })
            })
        })
    }

    pub fn values(&self, wanted: &str) -> Vec<&'a str> {
        let given = self.flags.iter().filter(|flag| names(wanted).any(|name| name == flag.name));
        given.filter_map(|flag| flag.value).collect()
    }

    pub fn value(&self, wanted: &str) -> Option<&'a str> {
        self.values(wanted).pop()
    }

    pub fn operands(&self) -> Vec<&'a str> {
        self.places.iter().map(|&place| self.all[place].as_str()).collect()
    }

    pub fn operand(&self, n: usize) -> Option<&'a str> {
        self.places.get(n).map(|&place| self.all[place].as_str())
    }

    /// Every argument from operand `n` on, flags included.
    pub fn from(&self, n: usize) -> &'a [String] {
        self.places.get(n).map_or(&[], |&place| &self.all[place..])
    }

    /// Whether operand `n` could be the value of a flag that is not known to take one.
    pub fn may_be_value(&self, n: usize) -> bool {
        let at = self.flags.partition_point(|flag| flag.place < self.places[n]);
        self.flags[..at]
            .last()
            .is_some_and(|flag| flag.place + 1 == self.places[n] && flag.value.is_none())
    }

    /// Whether the program is asked only to say what it would do.
    pub fn is_rehearsal(&self) -> bool {
        self.has("--help --dry-run --dryrun --what-if --preview-only --pretend")
            && !self.has("--dry-run=none --dry-run=false")
    }
}

fn names(flags: &str) -> impl Iterator<Item = &str> {
    flags.split([' ', '|']).map(|flag| flag.trim_start_matches('-')).filter(|name| !name.is_empty())
}
