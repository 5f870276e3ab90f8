//! Serving a folder of runs over HTTP, read-only.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use percent_encoding::percent_decode_str;
use serde_json::json;
use tower_http::services::ServeFile;

use super::html::{PAGE, list_page};
use super::outcome::BadOutcome;
use crate::error::{Error, Result};
use crate::{files, render};

pub struct Server {
    root: Root,
    listener: TcpListener,
}

/// The real path of the folder that is served.
struct Root(PathBuf);

impl Server {
    /// Port 0 takes any free one.
    pub fn bind(folder: &Path, address: SocketAddr) -> Result<Self> {
        let root = folder.canonicalize().ok().filter(|root| root.is_dir()).ok_or_else(|| {
            Error::Input(format!("{} is not a folder. Name one that holds runs, such as out", folder.display()))
        })?;
        let listener = TcpListener::bind(address).map_err(|error| {
            Error::Run(format!("cannot listen on {address}: {error}. Choose another --port or --host"))
        })?;
        Ok(Self { root: Root(root), listener })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        self.listener.local_addr().map_err(failed)
    }

    /// Answers requests until the process ends.
    pub fn serve(self) -> Result<()> {
        let is_private = self.address()?.ip().to_canonical().is_loopback();
        let mut routes = axum::Router::new().fallback(get(answer)).with_state(Arc::new(self.root));
        if is_private {
            routes = routes.layer(middleware::from_fn(refuse_other_hosts));
        }
        self.listener.set_nonblocking(true).map_err(failed)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        runtime
            .block_on(async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await })
            .map_err(failed)
    }
}

fn failed(error: io::Error) -> Error {
    Error::Run(format!("the server failed: {error}"))
}

impl Root {
    /// The real path of a plain file or folder, unless links take it outside the root or it is hidden.
    fn admit(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        let is_shown = real.strip_prefix(&self.0).ok()?.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
        (is_shown && (real.is_file() || real.is_dir())).then_some(real)
    }

    /// The file or folder that a URL's path names, if it may be served.
    fn find(&self, url_path: &str) -> Option<PathBuf> {
        let decoded = percent_decode_str(url_path).decode_utf8().ok()?;
        let relative = Path::new(decoded.strip_prefix('/')?);
        let only_descends = relative.components().all(|part| matches!(part, Component::Normal(_)));
        if !only_descends {
            return None;
        }
        self.admit(&self.0.join(relative))
    }

    fn outcome_in(&self, folder: &Path) -> Option<BadOutcome> {
        BadOutcome::of_page(&self.admit(&folder.join(PAGE))?)
    }

    fn listing(&self, folder: &Path) -> String {
        let paths = files::list(folder);
        let entries = paths.iter().filter(|path| self.admit(path).is_some()).filter_map(|path| {
            let picture = render::last_frame_in(path);
            let outcome = self.outcome_in(path);
            // A check and a sweep keep their runs one folder down.
            let has_failed = |inner: &&PathBuf| self.outcome_in(inner) == Some(BadOutcome::Failed);
            let failed_inside = files::list(path).iter().filter(has_failed).count();
            let name = path.file_name()?.to_str()?;
            Some(json!({"name": name, "folder": path.is_dir(), "picture": picture, "outcome": outcome,
                        "failed_inside": failed_inside}))
        });
        let title = folder.file_name().unwrap_or_default().to_string_lossy();
        list_page(&json!({"title": title, "entries": entries.collect::<Vec<_>>()}))
    }
}

/// A web site can point its own name at loopback, and its scripts could then read the folder through the user's
/// browser. Such a request still carries that name.
async fn refuse_other_hosts(request: Request, next: Next) -> Response {
    let authority = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    // Any port will do, since a tunnel may lead here from another.
    if authority.is_some_and(|authority| names_loopback(authority.host())) {
        return next.run(request).await;
    }
    let advice =
        "this server answers only to localhost and loopback addresses. To serve others, start it with --host\n";
    (StatusCode::FORBIDDEN, advice).into_response()
}

fn names_loopback(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        // Browsers resolve the names under `localhost` themselves.
        Err(_) => {
            host.trim_end_matches('.').rsplit('.').next().is_some_and(|top| top.eq_ignore_ascii_case("localhost"))
        }
    }
}

async fn answer(State(root): State<Arc<Root>>, request: Request) -> Response {
    let url_path = request.uri().path();
    let Some(mut path) = root.find(url_path) else { return (StatusCode::NOT_FOUND, "not found\n").into_response() };
    if path.is_dir() {
        // A page's own links are relative to its folder.
        if let Some((_, name)) = url_path.rsplit_once('/').filter(|(_, name)| !name.is_empty()) {
            return Redirect::temporary(&format!("./{name}/")).into_response();
        }
        match root.admit(&path.join(PAGE)).filter(|page| page.is_file()) {
            Some(page) => path = page,
            None => return Html(root.listing(&path)).into_response(),
        }
    }
    let mut response = match ServeFile::new(path).try_call(request).await {
        Ok(response) => response.into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    };
    // A new run replaces files under the same names.
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
}
