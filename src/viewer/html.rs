//! The HTML of the pages. Each is one file with its style, script and data inside, so that it opens from disk.

use serde::Serialize;

use super::outcome::BadOutcome;

/// The page's name in an output folder.
pub const PAGE: &str = "index.html";

const STYLE: &str = include_str!("page/style.css");
const RUN_BODY: &str = include_str!("page/run.html");
const RUN_SCRIPT: &str = concat!(
    include_str!("page/common.js"),
    include_str!("page/player.js"),
    include_str!("page/timeline.js"),
    include_str!("page/table.js"),
    include_str!("page/plots.js"),
    include_str!("page/measures.js"),
    include_str!("page/memory.js"),
    include_str!("page/run.js"),
);
const LIST_SCRIPT: &str = concat!(include_str!("page/common.js"), include_str!("page/list.js"));

pub fn run_page(data: &impl Serialize, outcome: Option<BadOutcome>) -> String {
    page(&outcome.map(BadOutcome::tag).unwrap_or_default(), RUN_BODY, RUN_SCRIPT, data)
}

/// The page that lists a folder of runs.
pub fn list_page(data: &impl Serialize) -> String {
    page("", "", LIST_SCRIPT, data)
}

/// Users' text is only ever in `data`, and the scripts only ever make text nodes of it.
fn page(tags: &str, body: &str, script: &str, data: &impl Serialize) -> String {
    // With no `<` in it, nothing in the data can end its element.
    let data = crate::json::compact(data).replace('<', "\\u003c");
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"Scree\">\n\
         {tags}<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>Scree</title>\n<style>\n{STYLE}</style>\n<body>\n{body}\
         <noscript>This page needs JavaScript. The same figures are in report.json.</noscript>\n\
         <script type=\"application/json\" id=\"data\">{data}</script>\n<script>\n{script}</script>\n"
    )
}
