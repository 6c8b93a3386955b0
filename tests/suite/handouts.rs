//! `mhreport handout` and `mhreport watch`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use mhreport::handout::MAKES_PDF;
use tempfile::TempDir;

use crate::support::{put, snapshot};

const CASE: &str = r#"
title = "A <b>bell</b> & $5 | *co*"
[target]
density = "exp(-x^2 / 2)"
support = { x = [-inf, inf] }
[[run]]
name = "walk"
proposal = "normal(x, sd = 2)"
start = 0
steps = 500
"#;

const TEMPLATE: &str = "::: exercise\nWhich bird?\n:::\n\n::: solution\nThe albatross.\n:::\n";

fn project() -> TempDir {
    let project = TempDir::new().unwrap();
    put(project.path(), "cases/bell.toml", CASE);
    put(project.path(), "cases/other.toml", CASE);
    put(project.path(), "templates/bell.md", TEMPLATE);
    project
}

fn command(project: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mhreport"));
    command.current_dir(project);
    command
}

fn handout(project: &Path, arguments: &[&str]) -> Output {
    command(project).arg("handout").args(arguments).output().unwrap()
}

fn fingerprint(project: &Path, arguments: &[&str]) -> String {
    let output = handout(project, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().split_once("fingerprint ").unwrap().1[..8].to_owned()
}

#[test]
fn both_editions_are_written_and_earlier_sheets_stay() {
    let project = project();
    let code = fingerprint(project.path(), &["--case", "bell"]);
    let output = handout(project.path(), &[]);
    assert_eq!(String::from_utf8_lossy(&output.stdout).contains("--features pdf"), !MAKES_PDF);
    let files = snapshot(&project.path().join("handouts"));
    for (edition, has_answer) in [("student", false), ("solutions", true)] {
        for stem in ["bell", "report"] {
            let html = String::from_utf8_lossy(&files[&format!("{edition}/{stem}.html")]);
            assert!(html.contains("Which bird?") && html.contains("A &lt;b&gt;bell&lt;/b&gt; &amp; $5 | *co*"));
            assert_eq!(html.contains("albatross"), has_answer);
            assert_eq!(html.contains(&code), stem == "bell");
            assert_eq!(files.contains_key(&format!("{edition}/{stem}.pdf")), MAKES_PDF);
        }
    }
}

#[test]
fn handouts_are_the_same_bytes_on_any_number_of_threads() {
    let written = ["1", "3"].map(|threads| {
        let project = project();
        assert!(
            command(project.path()).arg("handout").env("RAYON_NUM_THREADS", threads).output().unwrap().status.success()
        );
        snapshot(&project.path().join("handouts"))
    });
    assert!(written[0] == written[1]);
}

#[test]
fn the_fingerprint_follows_only_what_the_sheet_is_made_from() {
    let project = project();
    let code = |arguments: &[&str]| fingerprint(project.path(), &[&["--case", "bell"], arguments].concat());
    let monday = code(&[]);
    put(project.path(), "cases/other.toml", &CASE.replace("500", "600"));
    put(project.path(), "templates/bell.md", &TEMPLATE.replace('\n', "\r\n"));
    assert_eq!(code(&[]), monday);
    assert_ne!(code(&["--seed", "7"]), monday);
    put(project.path(), "cases/bell.toml", &CASE.replace("500", "600"));
    assert_ne!(code(&[]), monday);
}

#[test]
fn bad_tex_is_refused_and_nothing_is_written() {
    let project = project();
    put(project.path(), "templates/bell.md", "Fine.\n\nSo $\\fraq{1}{2}$.\n");
    let output = handout(project.path(), &[]);
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(error.contains("templates/bell.md:3") && error.contains(r"`\fraq{1}{2}`"), "{error}");
    assert_eq!(output.status.code(), Some(2));
    assert!(!project.path().join("handouts").exists());
}

/// A running `mhreport watch`.
struct Watch {
    process: Child,
    address: String,
}

impl Watch {
    fn start(project: &Path) -> Self {
        let mut command = command(project);
        let mut process =
            command.args(["watch", "--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { process, address: line.split('/').nth(2).unwrap().to_owned() }
    }

    fn get(&self, path: &str, host: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    /// Follows the builds as the page's script does, up to the first that shows `text`.
    fn page_with(&self, text: &str) -> String {
        let mut page = self.get("/", &self.address);
        while !page.contains(text) {
            let (_, version) = page.split_once("data-version=\"").unwrap_or_else(|| panic!("no build showed `{text}`"));
            page = self.get(&format!("/?seen={}", &version[..16]), &self.address);
        }
        page
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn the_preview_follows_saves_and_outlives_errors() {
    let project = project();
    let root = project.path();
    let watch = Watch::start(root);
    watch.page_with("albatross");

    put(root, "templates/.bell.md.tmp", "The *petrel*.");
    fs::rename(root.join("templates/.bell.md.tmp"), root.join("templates/bell.md")).unwrap();
    watch.page_with("<em>petrel</em>");

    put(root, "templates/bell.md", "::: <soluton>\n:::\n");
    assert!(watch.page_with("unknown block `&lt;soluton&gt;`").contains(r#"<pre role="alert""#));

    fs::remove_dir_all(root.join("templates")).unwrap();
    put(root, "templates/bell.md", "The shearwater.");
    watch.page_with("shearwater");
    put(root, "templates/bell.md", "The fulmar.");
    assert!(!watch.page_with("fulmar").contains(r#"<pre role="alert""#));
    assert!(!root.join("output").exists());
}

#[test]
fn the_preview_serves_only_its_pages_on_loopback() {
    let project = project();
    let watch = Watch::start(project.path());
    assert!(watch.address.starts_with("127.0.0.1:"));
    watch.page_with("albatross");
    let student = watch.get("/student", "localhost");
    assert!(student.contains("Which bird?") && !student.contains("albatross"));
    for path in ["/cases/bell.toml", "/../templates/bell.md"] {
        assert!(watch.get(path, &watch.address).starts_with("HTTP/1.1 404"));
    }
    assert!(watch.get("/", "course.invalid").starts_with("HTTP/1.1 403"));
}
