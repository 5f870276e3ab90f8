//! The results of a check, for CI services and scripts.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::case::{Case, CaseStatus};
use super::suite::Suite;
use crate::error::{Error, Result};
use crate::{files, json};

/// A file of results that the user has asked for.
#[derive(Debug, Clone, Copy)]
pub enum ResultsFile<'a> {
    Junit(&'a Path),
    Summary(&'a Path),
}

impl ResultsFile<'_> {
    /// Refuses to replace anything but an empty file or the results of an earlier check.
    pub fn check(self) -> Result<()> {
        let (path, flag, own_start) = match self {
            Self::Junit(path) => (path, "--junit", JUNIT_START),
            Self::Summary(path) => (path, "--summary", SUMMARY_START),
        };
        let is_replaceable = |start: String| start.is_empty() || start.replace('\r', "").starts_with(own_start);
        if !files::is_taken(path) || files::start_of(path).is_some_and(is_replaceable) {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{flag} {} would replace a file that is not the results of an earlier check. Name another file",
            path.display()
        )))
    }

    pub fn write(self, suite: &Suite, cases: &[Case]) -> Result<()> {
        self.check()?;
        match self {
            Self::Junit(path) => files::write_bytes(path, junit(suite, cases).as_bytes()),
            Self::Summary(path) => json::write(path, &json_summary(suite, cases)),
        }
    }
}

const JUNIT_START: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"scree\"";
const SUMMARY_START: &str = "{\n  \"version\": 1,\n  \"passed\": ";

fn junit(suite: &Suite, cases: &[Case]) -> String {
    let count = |word: &str| cases.iter().filter(|case| case.status.word() == word).count();
    let totals = format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.3}\"",
        cases.len(),
        count("failed"),
        count("error"),
        count("interrupted"),
        cases.iter().map(|case| case.seconds).sum::<f64>()
    );
    let mut lines = vec![format!("{JUNIT_START} {totals}>")];
    for case in cases {
        let file = escape(&case.scene.to_string_lossy());
        lines.push(format!(
            "    <testcase name=\"{file}\" classname=\"scree\" file=\"{file}\" time=\"{:.3}\">",
            case.seconds
        ));
        let account = case.account();
        let message = escape(account.lines().next().unwrap_or_default());
        let account = escape(&account);
        match case.status {
            CaseStatus::Failed => lines.push(format!("      <failure message=\"{message}\">{account}</failure>")),
            CaseStatus::Error(_) => lines.push(format!("      <error message=\"{message}\">{account}</error>")),
            CaseStatus::Interrupted => lines.push("      <skipped message=\"interrupted\"/>".to_owned()),
            _ => {}
        }
        // GitLab and Jenkins show a file that is named this way beside the failure.
        if let Some((_, frame)) = case.kept.iter().find(|(what, _)| *what == "frame") {
            lines.push(format!("      <system-out>[[ATTACHMENT|{}]]</system-out>", escape(&frame.to_string_lossy())));
        }
        if !case.warnings.is_empty() {
            lines.push(format!("      <system-err>{}</system-err>", escape(&case.warnings.join("\n"))));
        }
        lines.push("    </testcase>".to_owned());
    }
    if !suite.orphans.is_empty() {
        let orphans: Vec<String> = suite.orphans.iter().map(|path| format!("orphaned {}", path.display())).collect();
        lines.push(format!("    <system-out>{}</system-out>", escape(&orphans.join("\n"))));
    }
    lines.join("\n") + "\n  </testsuite>\n</testsuites>\n"
}

/// Text for an attribute or an element. XML cannot hold most control characters at all.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '<' | '>' | '&' | '"' | '\r' => write!(escaped, "&#{};", u32::from(character)).expect("a string takes it"),
            '\n' | '\t' => escaped.push(character),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn json_summary(suite: &Suite, cases: &[Case]) -> Value {
    let scenes = cases.iter().map(|case| {
        let error = if let CaseStatus::Error(error) = &case.status { Some(error.to_string()) } else { None };
        json!({
            "scene": case.scene.to_string_lossy(),
            "status": case.status.word(),
            "seconds": case.seconds,
            "messages": case.sentences().cloned().chain(error).collect::<Vec<_>>(),
            "warnings": case.warnings,
            "comparison": case.comparison,
            "kept": case.kept.iter().map(|(_, path)| path.to_string_lossy()).collect::<Vec<_>>(),
        })
    });
    json!({
        "version": 1,
        "passed": cases.len() == suite.targets.len() && cases.iter().all(|case| case.status == CaseStatus::Passed),
        "scenes": scenes.collect::<Vec<_>>(),
        "orphans": suite.orphans.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
    })
}
