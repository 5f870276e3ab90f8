//! The results page in headless Chromium, and `scree view`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::{MetadataExt, symlink};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Lab, assert_holds};

const MARKUP: &str = "</script><b id=\"leak\">coin";

fn course(coin_y: f64) -> Value {
    let coin = |name: &str, x: f64, y: f64| json!({"name": name, "shape": {"type": "sphere", "radius": 0.3}, "position": [x, y, 0], "collectable": true});
    let path = json!([{"time": 0, "position": [0, 0, 0]}, {"time": 2, "position": [10, 0, 0]}]);
    json!({
        "dt": 0.05, "steps": 40, "render": {"size": [64, 36], "every": 4, "quality": "draft"},
        "objects": [{"name": "boat", "shape": {"type": "box", "size": [1, 1, 1]}, "path": path}, coin("first", 3.0, 0.0), coin(MARKUP, 8.0, coin_y)],
    })
}

/// Opens a page from disk, and gives the JSON that `probe`, the body of an async function, returns there.
fn browse(lab: &Lab, folder: &str, probe: &str) -> Value {
    let script = format!(
        "<script>const $ = (s) => document.querySelector(s), texts = (s) => [...document.querySelectorAll(s)].map((e) => e.textContent);
         const settle = () => new Promise((done) => setTimeout(done, 300));
         (async () => {{ await settle(); {probe} }})().catch(String).then((found) =>
             document.body.replaceChildren('found:' + encodeURIComponent(JSON.stringify(found)) + ':'));</script>"
    );
    let page = lab.write(&format!("{folder}/probe.html"), lab.text(&format!("{folder}/index.html")) + &script);
    let is_root = page.metadata().unwrap().uid() == 0;
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --virtual-time-budget=10000 --dump-dom";
    let open = |browser: &str| {
        let mut command = Command::new(browser);
        command.args(flags.split_whitespace()).args(is_root.then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", lab.path("profile").display())).arg(&page).output().ok()
    };
    let output =
        open("chromium").or_else(|| open("chromium-browser")).expect("Chromium is missing: scripts/test installs it");
    let dom = String::from_utf8_lossy(&output.stdout);
    let found = dom.split("found:").nth(1).and_then(|rest| rest.split(':').next());
    let found = found.unwrap_or_else(|| panic!("{dom}\n{}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_str(&percent_encoding::percent_decode_str(found).decode_utf8_lossy()).unwrap()
}

#[test]
fn the_page_finds_an_event_jumps_to_its_frame_and_keeps_names_as_text() {
    let lab = Lab::new();
    let report = lab.run_with_frames(&course(0.0), &[]);
    let found = browse(
        &lab,
        "out",
        "const rows = texts('.rows .row').length;
         $('#search').value = 'COLLECT leak';
         $('#search').dispatchEvent(new Event('input'));
         const names = texts('.rows .row > :nth-child(4)');
         $('.rows .row').click();
         await settle();
         const [jumped, width] = [$('#frame').getAttribute('src'), $('#frame').naturalWidth];
         $('#play').click();
         for (let wait = 0; wait < 5; wait++) await settle();
         return {rows, names, jumped, width, played: $('#frame').getAttribute('src'), leaked: Boolean($('#leak'))};",
    );
    let jumped = format!("./frames/{:06}.png", report["events"][1]["step"].as_u64().unwrap().div_ceil(4));
    let played = "./frames/000010.png";
    assert_eq!(
        found,
        json!({"rows": 2, "names": [MARKUP], "jumped": jumped, "width": 64, "played": played, "leaked": false})
    );
}

#[test]
fn a_failed_check_without_frames_shows_both_runs_and_what_changed() {
    let lab = Lab::new();
    lab.scene("course.json", &course(0.0));
    lab.call(&["accept", "course.json"]).exits(0);
    lab.scene("course.json", &course(5.0));
    let done = lab.call(&["check", "course.json"]).exits(1);
    let page = done.stdout.split_whitespace().find(|word| word.ends_with("index.html")).expect("the page is named");
    let found = browse(
        &lab,
        page.trim_end_matches("/index.html"),
        "return {tables: texts('.table h3'), changes: texts('.changed > :last-child'), first: texts('#messages li')[0],
                 pictures: [...document.querySelectorAll('#images img')].every((image) => image.naturalWidth > 0)};",
    );
    assert_eq!(found["tables"], json!(["Baseline: 2 events", "New run: 1 event"]));
    assert_eq!((&found["changes"], &found["pictures"]), (&json!(["gone"]), &json!(true)));
    assert_holds(found["first"].as_str().unwrap(), &["no longer", MARKUP]);
}

#[test]
fn the_page_plots_each_measure_with_its_units_and_links_to_its_files() {
    let lab = Lab::new();
    let grain = |name: &str, x: f64, speed: f64| json!({"name": name, "radius": 0.1, "positions": [[x, 0.5], [x, 0.8]], "velocity": [speed, 0]});
    // Mixing is defined only while both groups are in the box, which the second one passes through.
    let scene = json!({
        "dimensions": 2, "dt": 0.01, "steps": 100, "gravity": [0, 0], "report": {"every": 10},
        "domain": {"min": [-2, 0], "max": [2, 1]},
        "particles": [grain("still", 1.5, 0.0), grain(MARKUP, 1.2, -4.0)],
        "measures": [
            {"name": "wall", "type": "load", "of": "domain.x.low"},
            {"name": "2", "type": "bulk", "min": [0, 0], "max": [2, 1], "cells": [2, 1]},
            {"name": "wall-wear", "type": "surface", "of": "domain.x.low"},
        ],
    });
    let report = lab.run_with_frames(&scene, &["--no-frames"]);
    let found = browse(
        &lab,
        "out",
        "const figure = (title) => [...document.querySelectorAll('.measure .card')].find((card) => card.firstChild.textContent === title);
         const keyAt = (step, title) => {
             $('#scrubber').value = step;
             $('#scrubber').dispatchEvent(new Event('input'));
             return [...figure(title).querySelectorAll('.key > span')].map((entry) => entry.textContent);
         };
         const canvas = figure('Impulse, N s').querySelector('canvas');
         const lowerRight = canvas.getContext('2d').getImageData(canvas.width - 40, canvas.height / 2, 40, canvas.height / 2).data;
         return {names: texts('.measure h2'), titles: texts('.measure h3'), leaked: Boolean($('#leak')),
                 links: [...document.querySelectorAll('.measure')].map((card) => [...card.querySelectorAll('a')].map((a) => a.getAttribute('href'))),
                 mixing: [10, 100].map((step) => keyAt(step, 'Mixing')[0]), counts: keyAt(10, 'Count'), impulse: keyAt(100, 'Impulse, N s'),
                 dips: lowerRight.some((blue, at) => at % 4 === 2 && blue - lowerRight[at - 2] > 100)};",
    );
    assert_eq!(found["names"], json!(["wall", "2", "wall-wear"]));
    let titles = ["Mean force, N", "Work on the particles, J", "Stress, N/m", "Wear of the worst facet, J/m\""];
    assert_holds(&found["titles"].to_string(), &titles);
    assert_eq!(found["links"], json!([[], [], ["./measures/wall-wear.vtp"]]));
    assert_eq!(found["mixing"], json!(["Lacey's index 0", "Lacey's index –"]));
    assert_eq!((&found["counts"], &found["leaked"]), (&json!(["still 2", format!("{MARKUP} 2")]), &json!(false)));
    let impulse = report["final"]["measures"]["wall"]["impulse"][0].as_f64().unwrap();
    let shown: f64 = found["impulse"][0].as_str().unwrap().trim_start_matches("x ").parse().unwrap();
    assert!(impulse < 0.0 && (shown / impulse - 1.0).abs() < 1e-3, "{shown}, not {impulse}");
    assert_eq!(found["dips"], true, "a negative curve is drawn below its axis");
}

struct Served {
    child: Child,
    address: String,
}

impl Served {
    fn start(lab: &Lab) -> Self {
        let mut command = lab.command(&["view", "runs", "--port", "0"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        Self { child, address: url.trim().trim_start_matches("http://").trim_end_matches('/').to_owned() }
    }

    fn ask(&self, request: &str, headers: &str) -> String {
        self.ask_as("localhost", request, headers)
    }

    /// The whole response, in lower case, to a request that calls the server `host`.
    fn ask_as(&self, host: &str, request: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{headers}\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response.to_lowercase()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn the_server_gives_types_and_ranges_and_nothing_outside_its_folder() {
    let lab = Lab::new();
    lab.write("runs/a b/index.html", "the page");
    lab.write("runs/a b/clip.mp4", "0123456789");
    lab.write("runs/.hidden", "private");
    lab.write("runs/linked/other.txt", "");
    symlink(lab.write("outside/notes.txt", "private"), lab.path("runs/linked/index.html")).unwrap();
    symlink(lab.path("outside"), lab.path("runs/door")).unwrap();
    let served = Served::start(&lab);
    assert!(served.address.starts_with("127.0.0.1:"));
    assert_holds(&served.ask("GET /a%20b/", ""), &["200 ok", "text/html", "the page"]);
    assert_holds(&served.ask("GET /a%20b", ""), &["307", "location: ./a%20b/"]);
    assert_holds(
        &served.ask("GET /a%20b/clip.mp4", "Range: bytes=2-4\r\n"),
        &["206", "video/mp4", "2-4/10", "\r\n\r\n234"],
    );
    assert_holds(&served.ask("HEAD /a%20b/clip.mp4", ""), &["content-length: 10"]);
    assert_holds(&served.ask("DELETE /a%20b/clip.mp4", ""), &["405"]);
    let listing = served.ask("GET /", "");
    assert!(listing.contains("\"a b\"") && !listing.contains("door") && !listing.contains(".hidden\""));
    assert!(!served.ask("GET /linked/", "").contains("private"));
    for path in
        ["/../outside/notes.txt", "/%2e%2e%2foutside/notes.txt", "/door/notes.txt", "/linked/index.html", "/.hidden"]
    {
        assert_holds(&served.ask(&format!("GET {path}"), ""), &["404"]);
    }
    lab.call(&["view", "missing"]).exits(2).complains(&["missing", "folder"]);
}

#[test]
fn on_loopback_the_server_answers_only_to_loopback_names() {
    let lab = Lab::new();
    lab.write("runs/index.html", "the page");
    let served = Served::start(&lab);
    for host in [served.address.as_str(), "localhost:9000", "LocalHost.", "runs.localhost", "[::1]:8080"] {
        assert_holds(&served.ask_as(host, "GET /", ""), &["200 ok", "the page"]);
    }
    for host in ["site.example", "localhost.site.example:8080", "127.0.0.1.site.example", "notlocalhost", ""] {
        let response = served.ask_as(host, "GET /", "");
        assert!(response.contains("403 forbidden") && !response.contains("the page"), "{host}: {response}");
    }
}
