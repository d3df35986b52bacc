//! The page's files, put together: those at the top go into the page, and each folder is a script
//! that comes on demand.

use std::collections::BTreeMap;

use axum::http::HeaderValue;
use rust_embed::Embed;

use super::asset::Asset;
use super::inline::{Inline, shrink_script, shrink_style};
use super::names::shorten;
use crate::app::App;

/// A debug build reads them from disk.
#[derive(Embed)]
#[folder = "page"]
struct Files;

/// It starts the page, so it comes last.
const START: &str = "main.js";
/// It belongs to the pay page.
const CHECKOUT: &str = "checkout";

/// The text of each file, by its path.
#[derive(PartialEq)]
pub(super) struct Sources(BTreeMap<String, String>);

pub(super) struct Code {
    pub sources: Sources,
    /// With a gap for the listings.
    pub html: String,
    pub policy: HeaderValue,
    /// As the scripts' query, it keeps a page from getting scripts with other short names.
    pub version: String,
    /// By their names in the address.
    pub scripts: BTreeMap<String, Asset>,
}

impl Sources {
    pub fn read() -> Sources {
        let files = Files::iter().filter_map(|path| {
            let text = String::from_utf8_lossy(&Files::get(&path)?.data).into_owned();
            Some((path.into_owned(), text))
        });
        let files: BTreeMap<_, _> = files.collect();
        assert!(!files.is_empty(), "a debug build needs the folder that it was built from");
        Sources(files)
    }

    /// By their folders. The page's own has none, and so is the first.
    fn scripts(&self, is_test: bool) -> BTreeMap<&str, String> {
        let mut scripts = BTreeMap::<_, String>::new();
        for (path, text) in &self.0 {
            let folder = path.split_once('/').map_or("", |(folder, _)| folder);
            // The page has room for the way to pay of its own mode.
            let folder = match (folder, is_test) {
                ("test", true) | ("wallets", false) => "",
                ("wallets", true) => "order",
                ("test", false) => continue,
                _ => folder,
            };
            let code = match path.rsplit('.').next() {
                _ if path == START || folder == CHECKOUT => continue,
                Some("js") => shrink_script(text),
                Some("css") if !folder.is_empty() => {
                    let rules = text.lines().filter(|rule| !rule.is_empty()).map(shrink_style);
                    format!("['{}'].forEach(addRule);", rules.collect::<Vec<_>>().join("','"))
                }
                _ => continue,
            };
            scripts.entry(folder).or_default().push_str(&code);
        }
        for (folder, code) in &mut scripts {
            *code += &match *folder {
                "" => shrink_script(&self.0[START]),
                _ => format!("loaded.{folder}=true;"),
            };
        }
        scripts
    }
}

impl Code {
    pub fn new(sources: Sources, app: &App) -> Code {
        let (folders, scripts): (Vec<_>, Vec<_>) =
            sources.scripts(app.node.is_test()).into_iter().unzip();
        let scripts: Vec<_> = shorten(&scripts).iter().map(|code| Inline::strict(code)).collect();
        let style = Inline::style(&sources.0["page.css"]);
        let hashes: String = scripts.iter().map(|script| script.source.as_str()).collect();
        let version = blake3::hash(hashes.as_bytes()).to_hex()[..8].to_owned();
        let html = sources.0["index.html"]
            .replace('\n', "")
            .replace("{mode}", if app.node.is_test() { "test" } else { "live" })
            .replace("{version}", &version)
            .replace("/*STYLE*/", &style.text)
            .replace("/*SCRIPT*/", &scripts[0].text);
        // Older browsers do not count a WebSocket to the page's own host as `'self'`.
        let public_url = app.config.public_url.iter();
        let socket: String = public_url.map(|url| url.replacen("http", " ws", 1)).collect();
        let policy = format!(
            "default-src 'none'; style-src {}; script-src 'self' {}; img-src 'self' data:; \
             base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'{socket}",
            style.source, scripts[0].source
        );
        let scripts = folders.into_iter().zip(scripts).skip(1).map(|(folder, script)| {
            let lasting = "public, max-age=31536000, immutable";
            let asset = Asset::new("text/javascript; charset=utf-8", lasting, script.text);
            (format!("{folder}.js"), asset)
        });
        let (scripts, policy) = (scripts.collect(), policy.try_into().expect("it is ASCII"));
        Code { sources, html, policy, version, scripts }
    }
}
