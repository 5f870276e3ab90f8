//! The results page in headless Chromium, and `scree view`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::samples::with;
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

fn url_of(lab: &Lab, file: &str) -> String {
    format!("file://{}", lab.path(file).display())
}

fn scrub_to(browser: &mut Browser, step: u64) {
    browser.get(&format!("($('#scrubber').value = {step}, $('#scrubber').dispatchEvent(new Event('input')))"));
}

/// An expression for the card of the plot with this title.
fn plot(title: &str) -> String {
    format!("all('.caption h3').find((title) => title.textContent === {}).closest('.card')", json!(title))
}

fn readings(browser: &mut Browser, title: &str) -> Value {
    browser.get(&format!("[...{}.querySelectorAll('.key > span')].map((entry) => entry.textContent)", plot(title)))
}

/// On a phone nothing sticks out of the page, and these cells of the first row are wide enough to read.
fn assert_fits_a_phone(browser: &mut Browser, cells: &[&str]) {
    browser.set_width(390);
    browser.wait_until("innerWidth === 390 && document.documentElement.scrollWidth <= 390");
    for cell in cells {
        let width = browser.get(&format!("$('.rows .row > .{cell}').offsetWidth"));
        assert!(width.as_f64().unwrap() >= 100.0, "{cell} is {width} px wide");
    }
    browser.set_width(1280);
}

#[test]
fn the_page_finds_an_event_jumps_to_its_frame_and_keeps_names_as_text() {
    let lab = Lab::new();
    let report = lab.run_with_frames(&course(0.0), &[]);
    let page = url_of(&lab, "out/index.html");
    let browser = &mut Browser::start();
    browser.open(&page);
    assert_eq!(browser.get("[all('.rows .row').length, isShown('#failure')]"), json!([2, false]));
    assert_fits_a_phone(browser, &["a", "b"]);

    browser.type_into("#search", "cion");
    assert_holds(
        &browser.get("texts('#no-match')").to_string(),
        &["No event matches “cion”", "collect", "first, boat"],
    );
    browser.type_into("#search", "first leak");
    assert_holds(&browser.get("texts('#no-match')").to_string(), &["Leave out a word"]);
    browser.type_into("#search", "COLLECT leak");
    assert_eq!(browser.get("[texts('.rows .a'), isShown('#no-match'), !$('#leak')]"), json!([[MARKUP], false, true]));
    browser.click("$('.rows .row')");
    let step = report["events"][1]["step"].as_u64().unwrap();
    let shows = |frame: u64| format!("$('#frame').src.endsWith('/{frame:06}.png') && $('#frame').naturalWidth === 64");
    browser.wait_until(&shows(step.div_ceil(4)));

    // Back finds the page as it was left, whether or not the browser has kept it alive.
    let controls = "[$('#search').value, texts('.rows .a'), $('#scrubber').valueAsNumber,
                     Number($('#clock').textContent.match(/step (\\d+)/)[1])]";
    browser.click("$('header a')");
    browser.wait_for_page(&url_of(&lab, "out/report.json"));
    browser.go_back_to(&page);
    assert_eq!(browser.get(controls), json!(["COLLECT leak", [MARKUP], step, step]));

    browser.click("$('#play')");
    browser.wait_until(&shows(10));
    // The button goes down on a row, the player moves on, and the button comes up again.
    browser.wait_until("$('#play').textContent === 'Play'");
    browser.click("$('#play')");
    let row = browser.point_at("$('.rows .row')");
    browser.mouse("mousePressed", &row);
    let pressed_at = browser.get("$('#scrubber').valueAsNumber");
    browser.wait_until(&format!("$('#scrubber').valueAsNumber > {pressed_at} || {pressed_at} === 40"));
    browser.mouse("mouseReleased", &row);
    assert_eq!(browser.get("[$('#scrubber').valueAsNumber, $('#play').textContent]"), json!([step, "Play"]));

    rows_are_reached_by_keys_and_show_no_rounding(browser);
}

fn rows_are_reached_by_keys_and_show_no_rounding(browser: &mut Browser) {
    // The boat is turned by 90°, which leaves rounding in the points of its events.
    let mut scene = course(0.0);
    let coin = |index: u32| {
        json!({"name": format!("coin-{index}"), "shape": {"type": "sphere", "radius": 0.01},
               "position": [1.0 + 0.15 * f64::from(index), 0, 0], "collectable": true})
    };
    let mut boat = scene["objects"][0].take();
    boat["path"].as_array_mut().unwrap().iter_mut().for_each(|key| key["rotation"] = json!([90, 90, 90]));
    scene["objects"] = [boat].into_iter().chain((0..60).map(coin)).collect();
    let lab = Lab::new();
    let report = lab.run(&scene, &[]);
    let events = report["events"].as_array().unwrap();
    let figures = events.iter().flat_map(|event| [&event["depth"], &event["point"][1], &event["point"][2]]);
    assert!(figures.filter_map(Value::as_f64).any(|figure| figure != 0.0 && figure.abs() < 1e-12), "{report}");
    browser.open(&url_of(&lab, "out/index.html"));
    assert_eq!(browser.get("texts('.rows :is(.depth, .point)').filter((text) => /e-1\\d/.test(text))"), json!([]));

    // Tab goes on past the rows that existed at first.
    let focused = "document.activeElement.querySelector('.a').textContent";
    browser.get("$('#search').focus()");
    (0..30).for_each(|_| browser.press("Tab"));
    assert_eq!(browser.get(focused), events[29]["a"]);
    ["End", "ArrowUp", "Enter"].into_iter().for_each(|key| browser.press(key));
    assert_eq!(
        browser.get(&format!("[{focused}, $('#scrubber').valueAsNumber]")),
        json!([events[58]["a"], events[58]["step"]])
    );
}

#[test]
fn failures_show_on_their_pages_and_in_the_list_of_runs() {
    let lab = Lab::new();
    lab.scene("course.json", &course(0.0));
    lab.call(&["accept", "course.json"]).exits(0);
    lab.call(&["run", "course.json", "--no-frames", "--out", "runs/good"]).exits(0);
    lab.scene("course.json", &course(5.0));
    lab.call(&["check", "course.json", "--out", "runs/check"]).exits(1);
    let intent = json!({"expect": {"all_collected": true}, "check": {"baseline": false}});
    lab.scene("intent.json", &with(course(5.0), intent));
    lab.call(&["check", "intent.json", "--out", "runs/check"]).exits(1);
    lab.call(&["run", "intent.json", "--no-frames", "--out", "runs/unmet"]).exits(1);

    let browser = &mut Browser::start();
    browser.open(&url_of(&lab, "runs/check/course/index.html"));
    assert_eq!(browser.get("texts('.table h3')"), json!(["Baseline: 2 events", "New run: 1 event"]));
    assert_eq!(browser.get("texts('.changed > .change')"), json!(["gone"]));
    assert_holds(browser.get("texts('#messages li')[0]").as_str().unwrap(), &["no longer", MARKUP, "4.2 m"]);
    assert_holds(browser.get("$('#advice').textContent").as_str().unwrap(), &["course.json has changed in", MARKUP]);
    browser.wait_until("$('#frame').naturalWidth === 64");
    assert_eq!(browser.get("['#play', '#back', '#forward', '#pace'].filter(isShown)"), json!([]));
    assert_fits_a_phone(browser, &["a", "b", "change"]);

    for (folder, title) in [("check/intent", "The check failed"), ("unmet", "The run failed its expectations")] {
        browser.open(&url_of(&lab, &format!("runs/{folder}/index.html")));
        assert_eq!(browser.get("[isShown('#failure'), $('#failure h2').textContent]"), json!([true, title]));
        assert_holds(browser.get("texts('#messages li')[0]").as_str().unwrap(), &["nothing collects", MARKUP]);
    }

    let served = Served::start(&lab);
    let marks = "all('.runs a').map((card) => [card.getAttribute('href'), card.querySelector('.mark')?.textContent])";
    browser.open(&format!("http://{}/", served.address));
    assert_eq!(browser.get(marks), json!([["./check/", "2 failed"], ["./unmet/", "failed"], ["./good/", null]]));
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
        "bonds": [{"name": "cement", "between": ["still", "still"], "gap": 0.11, "youngs_modulus": 1e6}],
        "measures": [
            {"name": "wall", "type": "load", "of": "domain.x.low"},
            {"name": "2", "type": "bulk", "min": [0, 0], "max": [2, 1], "cells": [2, 1]},
            {"name": "wall-wear", "type": "surface", "of": "domain.x.low"},
        ],
    });
    let report = lab.run_with_frames(&scene, &["--no-frames"]);
    let browser = &mut Browser::start();
    browser.open(&url_of(&lab, "out/index.html"));
    assert_eq!(browser.get("texts('.measure h2')"), json!(["wall", "2", "wall-wear"]));
    let titles = ["Mean force, N", "Work on the particles, J", "Stress, N/m", "Wear of the worst facet, J/m\""];
    assert_holds(&browser.get("texts('.measure h3')").to_string(), &titles);
    let links = "all('.measure').map((card) => [...card.querySelectorAll('a')].map((a) => a.getAttribute('href')))";
    assert_eq!(browser.get(links), json!([[], [], ["./measures/wall-wear.vtp"]]));
    let is_about = |reading: &Value, wanted: f64| {
        let shown: f64 = reading.as_str().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
        (shown / wanted - 1.0).abs() < 1e-3
    };

    scrub_to(browser, 10);
    assert_eq!(readings(browser, "Mixing"), json!(["Lacey's index 0"]));
    assert_eq!(readings(browser, "Count"), json!(["still 2", format!("{MARKUP} 2")]));
    assert_eq!(browser.get("[!$('#leak'), texts('.moment').join('')]"), json!([true, ""]));
    assert_eq!(
        [readings(browser, "Intact bonds"), readings(browser, "Largest fragment")],
        [json!(["cement 1"]), json!(["cement 2"])]
    );
    let energies = readings(browser, "Kinetic energy by group, J");
    let mass = report["final"]["particles"][MARKUP]["mass"].as_f64().unwrap();
    assert!(
        energies[0].as_str().unwrap().starts_with(MARKUP) && is_about(&energies[0], 0.5 * mass * 4.0 * 4.0),
        "{energies}"
    );
    // Between two samples a reading says which one it is from.
    scrub_to(browser, 17);
    assert_eq!(browser.get("[...new Set(texts('.moment'))]"), json!(["at 0.1 s"]));

    scrub_to(browser, 100);
    assert_eq!(readings(browser, "Mixing"), json!(["Lacey's index –"]));
    let impulse = report["final"]["measures"]["wall"]["impulse"][0].as_f64().unwrap();
    assert!(impulse < 0.0 && is_about(&readings(browser, "Impulse, N s")[0], impulse));
    // A negative curve is drawn below its axis, so the lower right of this plot has some blue.
    browser.wait_until(&format!(
        "((canvas) => canvas.getContext('2d').getImageData(canvas.width - 40, canvas.height / 2, 40, canvas.height / 2))
            ({}.querySelector('canvas')).data.some((blue, at, data) => at % 4 === 2 && blue - data[at - 2] > 100)",
        plot("Impulse, N s")
    ));
    assert_fits_a_phone(browser, &[]);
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
