//! The preview's web server. It answers from memory and never opens a file.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use sha2::{Digest, Sha256};
use tiny_http::{Header, Request, Response, Server};

use crate::error::{Error, Result};
use crate::handout::escape_html;
use crate::words::hexadecimal;

/// How long a request for news is held before the page has to ask again.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

const BLANK_PAGE: &str =
    r#"<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>mhreport</title></head><body></body></html>"#;

/// The two editions as web pages.
pub struct Pages {
    pub solutions: String,
    pub student: String,
}

/// A running server.
pub struct Preview {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The last good build, which stays under an error so that the reader keeps their place.
    pages: Option<Pages>,
    error: Option<String>,
    /// A hash of the two, so that a page left open catches up with a restarted server too.
    version: String,
}

impl Preview {
    pub fn serve(port: u16) -> Result<Self> {
        let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Error::new(format!("cannot listen on port {port}: {error}")).hint("choose another with `--port`")
        })?;
        let address = server.server_addr().to_ip().expect("the server listens on TCP");
        let shared = Arc::<Shared>::default();
        let preview = Self { address, shared: Arc::clone(&shared) };
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let shared = Arc::clone(&shared);
                thread::spawn(move || shared.answer(request));
            }
        });
        Ok(preview)
    }

    /// Sends a build, or its error, to every open page.
    pub fn show(&self, build: Result<Pages>) {
        let mut state = self.shared.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.error = build.map(|pages| state.pages = Some(pages)).err().map(|error| error.to_string());
        let page = state.pages.as_ref().map_or("", |pages| &pages.solutions);
        let hash = Sha256::new().chain_update(page).chain_update(state.error.as_deref().unwrap_or_default());
        state.version = hexadecimal(&hash.finalize()[..8]);
        self.shared.changed.notify_all();
    }
}

impl Shared {
    fn answer(&self, request: Request) {
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        let (status, body) = match path {
            _ if !is_addressed_to_loopback(&request) => (403, "Forbidden".into()),
            "/" | "/student" => self.page(path == "/student", query.strip_prefix("seen=").unwrap_or_default()),
            _ => (404, "Not found".into()),
        };
        let headers = [("Content-Type", "text/html; charset=utf-8"), ("Cache-Control", "no-store")];
        let mut response = Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
        for (name, value) in headers {
            response.add_header(Header::from_bytes(name, value).expect("the header is ASCII"));
        }
        // The tab may have been closed.
        _ = request.respond(response);
    }

    /// The page, as soon as there is one other than the version `seen`.
    fn page(&self, for_students: bool, seen: &str) -> (u16, String) {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let is_old = |state: &mut State| state.version.is_empty() || state.version == seen;
        let (state, wait) =
            self.changed.wait_timeout_while(state, LONGEST_WAIT, is_old).unwrap_or_else(PoisonError::into_inner);
        if wait.timed_out() && !seen.is_empty() {
            return (204, String::new());
        }
        let page = match &state.pages {
            Some(pages) if for_students => &pages.student,
            Some(pages) => &pages.solutions,
            None => BLANK_PAGE,
        };
        let style = "position:fixed;inset:auto 0 0;max-height:60vh;overflow:auto;margin:0;padding:1em;border:0;\
                     border-top:3px solid #b00020;background:#fff4f4;font:14px/1.4 monospace;white-space:pre";
        let alert = |error: &str| format!(r#"<pre role="alert" style="{style}">{}</pre>"#, escape_html(error));
        let alert = state.error.as_deref().map(alert).unwrap_or_default();
        let script = format!(r#"<script data-version="{}">{}</script>"#, state.version, include_str!("watch.js"));
        (200, page.replacen("</body>", &format!("{alert}{script}</body>"), 1))
    }
}

/// Another site could point its own name at 127.0.0.1 and so read the solutions. Its requests bear that name.
fn is_addressed_to_loopback(request: &Request) -> bool {
    let mut hosts = request.headers().iter().filter(|header| header.field.equiv("Host"));
    hosts.all(|host| matches!(host.value.as_str().split(':').next(), Some("127.0.0.1" | "localhost")))
}
