//! What a check yields besides its verdict: numbers and files.

use std::fs;

use harness_core::{
    Result,
    evidence::{Check, CheckRun, Reading, Stored},
};

use super::{place::Place, timeout_of, written::Before};

const MAX_ARTIFACTS: usize = 100;
const MAX_ARTIFACT_BYTES: u64 = 16 << 20;

/// Takes the check's metrics.
pub(super) fn measure(check: &Check, place: &Place<'_>, run: &mut CheckRun) -> Result<()> {
    for metric in &check.metrics {
        let value = match &metric.run {
            Some(command) => {
                let (succeeded, text) = place.ask(&check.dir, command, false, timeout_of(check))?;
                number(&text).filter(|_| succeeded)
            }
            None => run.attempts.last().map(|attempt| attempt.millis as f64 / 1e3),
        };
        run.metrics.push(Reading { metric: metric.clone(), value });
    }
    Ok(())
}

/// The first word of the last line that starts with a number, as in `87.5%` or `1,024 app.js`.
fn number(text: &str) -> Option<f64> {
    let words = text.trim().lines().last()?.split([' ', '\t', '=', ':']);
    words.map(|word| word.trim_matches('"')).find_map(|word| {
        let digits = word.trim_end_matches(|c: char| !c.is_ascii_digit());
        let whole = digits.split('.').next().unwrap_or_default();
        // `87,5` must not be read as 875.
        let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3);
        let digits = if is_grouped { digits.replace(',', "") } else { digits.replace(',', ".") };
        digits.parse().ok().filter(|value: &f64| value.is_finite())
    })
}

/// Stores the artifacts that the run wrote, and says in its reason if some could not be kept.
pub(super) fn keep(artifacts: &Before<'_>, place: &Place<'_>, run: &mut CheckRun) -> Result<()> {
    let (written, _) = artifacts.written();
    let small = written.iter().filter(|(_, size)| *size <= MAX_ARTIFACT_BYTES);
    for (path, _) in small.take(MAX_ARTIFACTS) {
        let Ok(bytes) = fs::read(place.site.root.join(path)) else { continue };
        let text = str::from_utf8(&bytes).map(|text| place.scrubber.redactor.redact(text));
        let digest = place.site.store.put(text.as_ref().map_or(&bytes, |text| text.as_bytes()))?;
        run.artifacts.push(Stored { path: path.clone(), digest });
    }
    if let lost @ 1.. = written.len() - run.artifacts.len() {
        let note = format!("{lost} of its artifacts were not kept (at most 100, of 16 MiB each)");
        run.reason = Some(run.reason.take().map_or(note.clone(), |why| format!("{why}; {note}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_is_read_as_tools_print_it() {
        for (text, value) in [
            ("42\r\n", Some(42.0)),
            ("building 3 files\n  1,024 app.js\n\n", Some(1024.0)),
            ("coverage: 87.5%", Some(87.5)),
            ("87,5 %", Some(87.5)),
            ("p95=-1.5e3ms", Some(-1500.0)),
            ("NaN inf", None),
            ("", None),
        ] {
            assert_eq!(super::number(text), value, "{text}");
        }
    }
}
