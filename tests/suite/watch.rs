//! `mhreport watch`, as its page sees it. `tests/browser/` has the same in a browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::handouts::lab_project;
use crate::support::{mhreport, put};

/// A running `mhreport watch`.
struct Watch {
    process: Child,
    address: String,
}

impl Watch {
    fn start(project: &Path) -> Self {
        let mut command = mhreport(project, "watch --port 0");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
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
    let project = lab_project();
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
    let project = lab_project();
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
