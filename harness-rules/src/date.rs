//! Dates as people type them.

use chrono::NaiveDate;
use harness_core::Problem;
use serde::{Deserialize, Deserializer, de::Error as _};

/// Reads a date in any usual spelling. `01/02/2027` could be either of
/// two days, and is refused.
pub fn parse_date(text: &str) -> Result<NaiveDate, Problem> {
    const FORMS: [&str; 9] = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y. %m. %d",
        "%Y년 %m월 %d일",
        "%Y%m%d",
        "%d %B %Y",
        "%d-%B-%Y",
        "%B %d, %Y",
        "%B %d %Y",
    ];
    let typed = text.trim().trim_end_matches('.');
    let dates = FORMS.iter().filter_map(|form| NaiveDate::parse_and_remainder(typed, form).ok());
    let whole = |rest: &str| rest.is_empty() || rest.starts_with(['T', ' ']);
    let mut dates =
        dates.filter(|&(date, rest)| whole(rest) && chrono::Datelike::year(&date) >= 1970);
    dates.next().map(|(date, _)| date).or_else(|| year_last(typed)).ok_or_else(|| {
        Problem::new(
            format!("`{text}` is no date, or could be more than one"),
            "write it as 2027-03-31",
        )
    })
}

/// A date such as `31/03/2027`, if only one of its two readings is a day.
fn year_last(text: &str) -> Option<NaiveDate> {
    let numbers: Vec<u32> =
        text.split(['/', '.', '-']).map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
    let [first, second, year @ 1970..=9999] = numbers[..] else { return None };
    let [one, other] = [(first, second), (second, first)]
        .map(|(month, day)| NaiveDate::from_ymd_opt(year as i32, month, day));
    if one == other { one } else { one.xor(other) }
}

/// Reads a TOML date, or a string that [`parse_date`] takes.
pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<NaiveDate, D::Error> {
    parse_date(&text(from)?)
        .map_err(|problem| D::Error::custom(format!("{problem}; {}", problem.hint)))
}

/// Reads a string, or a TOML date as it is written.
pub(crate) fn text<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unambiguous_spelling_is_the_same_day() {
        let spellings = "2027-03-04|2027/3/4|2027.03.04|2027. 3. 4.|2027년 3월 4일|20270304|4 Mar 2027|March 4, 2027|2027-03-04T10:00:00Z";
        for text in spellings.split('|') {
            assert_eq!(parse_date(text).ok(), NaiveDate::from_ymd_opt(2027, 3, 4), "{text}");
        }
        for text in ["31/03/2027", "3/31/2027", "31.03.2027"] {
            assert_eq!(parse_date(text).ok(), NaiveDate::from_ymd_opt(2027, 3, 31), "{text}");
        }
        for text in ["03/04/2027", "04.03.2027", "03-04-27", "2027-02-30", "soon"] {
            assert!(parse_date(text).is_err(), "{text}");
        }
    }
}
