//! Numbers and times, as the pages show them.

use std::borrow::Borrow;
use std::time::Duration;

use bytesize::ByteSize;
use chrono::{DateTime, Utc};
use thousands::Separable;

pub fn number(count: impl ToString) -> String {
    count.to_string().separate_with_commas()
}

/// Such as `1 statement` or `2,000 statements`.
pub fn counted(count: impl ToString, one: &str, many: &str) -> String {
    let count = number(count);
    format!("{count} {}", if count == "1" { one } else { many })
}

/// Rounded down, so that only all is 100%.
pub fn percent(part: impl Borrow<u32>, whole: impl Borrow<u32>) -> String {
    format!("{}%", (part.borrow() * 100).checked_div(*whole.borrow()).unwrap_or(0))
}

pub fn bytes(bytes: impl Borrow<u64>) -> String {
    ByteSize(*bytes.borrow()).to_string()
}

/// With at most two units.
pub fn duration(time: Duration) -> String {
    if time < Duration::from_secs(10) {
        return format!("{:.1}s", time.as_secs_f64());
    }
    let exact = humantime::format_duration(Duration::from_secs(time.as_secs())).to_string();
    Vec::from_iter(exact.split(' ').take(2)).join(" ")
}

pub fn milliseconds(time: impl Borrow<u64>) -> String {
    duration(Duration::from_millis(*time.borrow()))
}

pub fn seconds(time: impl Borrow<Option<f64>>) -> String {
    time.borrow()
        .map_or("none".into(), |time| duration(Duration::try_from_secs_f64(time).unwrap_or_default()))
}

/// Up to now, if there is no `end`.
pub fn span(start: impl Borrow<DateTime<Utc>>, end: impl Borrow<Option<DateTime<Utc>>>) -> String {
    duration((end.borrow().unwrap_or_else(Utc::now) - start.borrow()).to_std().unwrap_or_default())
}

pub fn moment(time: impl Borrow<DateTime<Utc>>) -> String {
    time.borrow().format("%Y-%m-%d %H:%M UTC").to_string()
}

pub fn ago(time: impl Borrow<DateTime<Utc>>) -> String {
    match (Utc::now() - time.borrow()).num_minutes() {
        ..1 => "just now".into(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..1440 => format!("{} h ago", minutes / 60),
        _ => time.borrow().format("%Y-%m-%d").to_string(),
    }
}

/// The start of an id or a digest.
pub fn short(id: impl ToString) -> String {
    format!("{:.8}", id.to_string())
}

pub fn words(name: impl ToString) -> String {
    name.to_string().replace('_', " ")
}

pub fn reads_as(value: impl ToString, word: impl AsRef<str>) -> bool {
    value.to_string() == word.as_ref()
}
