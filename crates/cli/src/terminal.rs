//! What the commands print: colours, columns and bars on a terminal, and plain text in a pipe.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write, stdout};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use console::{StyledObject, style};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use proofhouse_core::{
    ClaimResult, Diagnostic, Filling, State, Submission, TracedLine, Verdict, is_active, printable,
};
use serde::Serialize;
use tabwriter::TabWriter;

use crate::exit::NOT_JUDGED;

/// Said wherever someone learns how to submit.
pub const PUBLICITY: &str =
    "Once an accepted proof counts in the table, its folder and the library files that it loads are public.";
static READER_HAS_LEFT: AtomicBool = AtomicBool::new(false);

/// A reader such as `head` may leave early. The command goes on, so that its exit status stays true.
pub fn write(text: impl Display) {
    let mut out = stdout().lock();
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => READER_HAS_LEFT.store(true, Ordering::Relaxed),
        Err(error) => {
            eprintln!("proofhouse: cannot write the output: {error}");
            std::process::exit(NOT_JUDGED.into());
        }
        Ok(()) => {}
    }
}

pub fn reader_has_left() -> bool {
    READER_HAS_LEFT.load(Ordering::Relaxed)
}

pub fn line(text: impl Display) {
    write(format_args!("{text}\n"));
}

pub fn json(value: &impl Serialize) {
    json_text(&serde_json::to_string_pretty(value).expect("printed values have string keys"));
}

/// JSON itself escapes only some of the characters that a terminal obeys.
pub fn json_text(json: &str) {
    let escape = |c: char| if is_active(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    line(String::from_iter(json.chars().map(escape)));
}

/// JSON, or else the text.
pub fn answer(as_json: bool, value: &impl Serialize, text: impl Display) {
    if as_json { json(value) } else { line(printable(&text.to_string())) }
}

/// In a pipe: tab-separated, with no heading.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let row =
        |cells: [String; N]| cells.map(|cell| printable(&cell).replace(['\t', '\n'], " ")).join("\t") + "\n";
    let rows = String::from_iter(rows.into_iter().map(row));
    if !stdout().is_terminal() {
        return write(rows);
    }
    let mut columns = TabWriter::new(Vec::new());
    write!(columns, "{}\n{rows}", heading.join("\t").to_uppercase()).expect("writing to memory cannot fail");
    write(String::from_utf8_lossy(&columns.into_inner().unwrap_or_default()));
}

/// On standard error, and only if that is a terminal.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let look = ProgressStyle::with_template(
            "{spinner} {bar:30.green/dim} {pos}/{len} steps, {elapsed}  {wide_msg}",
        );
        let bar = ProgressBar::new(1).with_style(look.expect("the template is valid"));
        bar.enable_steady_tick(std::time::Duration::from_millis(120));
        Self(bar)
    }

    pub fn show(&self, submission: &Submission) {
        self.0.set_length(submission.steps.total.max(1).into());
        self.0.set_position(submission.steps.done.into());
        let left = submission.expected_at.and_then(|at| (at - chrono::Utc::now()).to_std().ok());
        self.0.set_message(match left {
            Some(left) => format!("about {} left", HumanDuration(left)),
            None if submission.state == State::Queued => "waiting for a worker".into(),
            None => String::new(),
        });
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn coloured(verdict: Option<Verdict>) -> StyledObject<String> {
    let word = style(verdict.map_or("pending".into(), |verdict| verdict.to_string())).bold();
    match verdict {
        Some(Verdict::Accepted) => word.green(),
        Some(Verdict::Rejected) => word.red(),
        _ => word.yellow(),
    }
}

/// The verdict, and then each error as a compiler would show it. `locate` finds a diagnostic's file here.
pub fn result(result: &ClaimResult, locate: impl Fn(&str) -> Option<PathBuf>) {
    let notes = result.notes().join(", ");
    line(format_args!(
        "{}: {}{}",
        result.statement,
        coloured(result.verdict),
        if notes.is_empty() { notes } else { format!(" ({notes})") }
    ));
    result.terms.in_words().iter().for_each(|(label, text)| line(style(format!("  {label}: {text}")).dim()));
    result.settles.iter().for_each(|agreement| line(format_args!("  also settles {agreement}")));
    result.axioms.iter().for_each(|axiom| line(format_args!("  uses the axiom {}", printable(axiom))));
    for added in &result.universe_constraints {
        line(format_args!("  needs the universe constraint {}", printable(added)));
    }
    for Filling { name, text } in &result.definitions {
        line(printable(&format!("  defines {name} as\n    {}", text.replace('\n', "\n    "))));
    }
    for diagnostic in &result.diagnostics {
        error(diagnostic, diagnostic.path.as_deref().and_then(&locate));
        trace(&diagnostic.trace, &locate);
    }
}

fn trace(lines: &[TracedLine], locate: impl Fn(&str) -> Option<PathBuf>) {
    if !lines.is_empty() {
        line(format_args!("  {}", style("The last lines that run:").bold()));
    }
    for in_one_file in lines.chunk_by(|one, next| one.path == next.path) {
        let path = &in_one_file[0].path;
        let source = locate(path).and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        line(format_args!("    {}", printable(path)));
        for traced in in_one_file {
            let values = traced
                .values
                .as_ref()
                .map(|values| printable(&format!("    // {values}")))
                .unwrap_or_default();
            let margin = style(format!("{:>9} |", traced.line)).blue();
            line(format_args!("{margin} {}{}", traced.text(&source), style(values).dim()));
        }
    }
}

fn error(diagnostic: &Diagnostic, file: Option<PathBuf>) {
    let indented = |text: &str| printable(text).replace('\n', "\n    ");
    let here = std::env::current_dir().unwrap_or_default();
    let nearby = file.as_ref().map(|file| file.strip_prefix(&here).unwrap_or(file).display().to_string());
    let place = Diagnostic { path: nearby.or(diagnostic.path.clone()), ..diagnostic.clone() }.place();
    let place = if place.is_empty() { "  ".into() } else { format!("{}: ", style(place).bold()) };
    line(format_args!("{place}{}", indented(&diagnostic.message)));

    let source = file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
    for source in diagnostic.excerpt(&source, 0) {
        let (margin, gap) = (format!("{:>5} |", source.number), console::measure_text_width(&source.before));
        line(format_args!("{} {}{}", style(&margin).blue(), source.before, source.from_the_fault));
        line(format_args!(
            "{:>1$} {2:gap$}{3}",
            style("|").blue(),
            margin.len(),
            "",
            style("^").red().bold()
        ));
    }
    if let Some(goals) = &diagnostic.goals {
        line(format_args!("  {}\n    {}", style("The goals at that point:").bold(), indented(goals)));
    }
    if let Some(inputs) = &diagnostic.inputs {
        line(format_args!("  {}\n    {}", style("It fails on:").bold(), indented(inputs)));
    }
}
