//! A reply that is made once and sent often.

use std::io::Write;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use flate2::{Compression, write::GzEncoder};

/// The status line, and the headers that the connection adds.
const OTHER_BYTES: usize = 128;

pub(super) struct Asset {
    tag: HeaderValue,
    plain: (HeaderMap, Bytes),
    gzipped: (HeaderMap, Bytes),
}

pub(in crate::routes) fn gzip(bytes: &[u8], level: Compression) -> Bytes {
    let mut gzip = GzEncoder::new(Vec::new(), level);
    gzip.write_all(bytes).and_then(|()| gzip.finish()).expect("memory takes any bytes").into()
}

pub(in crate::routes) fn takes_gzip(request: &HeaderMap) -> bool {
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    accepted.is_some_and(|codings| codings.split(',').any(|one| one.trim() == "gzip"))
}

/// Whether the client has the version with this tag. A proxy that compresses makes the tag weak,
/// and a cache lists all that it holds.
pub(in crate::routes) fn has_version(request: &HeaderMap, tag: &[u8]) -> bool {
    fn opaque(tag: &[u8]) -> &[u8] {
        tag.strip_prefix(b"W/").unwrap_or(tag)
    }
    let lines = request.get_all(header::IF_NONE_MATCH).into_iter();
    let mut known = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b','));
    known.any(|one| opaque(one.trim_ascii()) == opaque(tag))
}

impl Asset {
    pub fn new(content_type: &'static str, caching: &'static str, text: String) -> Asset {
        let tag = format!("W/\"{}\"", &blake3::hash(text.as_bytes()).to_hex()[..12]);
        let tag = HeaderValue::try_from(tag).expect("it is ASCII");
        let headers = HeaderMap::from_iter([
            (header::CONTENT_TYPE, HeaderValue::from_static(content_type)),
            (header::CACHE_CONTROL, HeaderValue::from_static(caching)),
            (header::VARY, HeaderValue::from_static("accept-encoding")),
            (header::ETAG, tag.clone()),
        ]);
        let mut gzipped = (headers.clone(), gzip(text.as_bytes(), Compression::best()));
        gzipped.0.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        Asset { tag, plain: (headers, text.into()), gzipped }
    }

    pub fn with(mut self, name: HeaderName, value: &HeaderValue) -> Asset {
        self.plain.0.insert(&name, value.clone());
        self.gzipped.0.insert(name, value.clone());
        self
    }

    /// Compressed, with its head.
    pub fn bytes_on_the_wire(&self) -> usize {
        let (headers, body) = &self.gzipped;
        let lines = headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 4);
        OTHER_BYTES + lines.sum::<usize>() + body.len()
    }

    pub fn answer(&self, request: &HeaderMap) -> Response {
        let (headers, body) = if takes_gzip(request) { &self.gzipped } else { &self.plain };
        let mut response = Response::default();
        *response.headers_mut() = headers.clone();
        if has_version(request, self.tag.as_bytes()) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
        } else {
            *response.body_mut() = Body::from(body.clone());
        }
        response
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_known_by_a_weak_tag_and_in_a_list() {
        for (sent, is_known) in
            [(r#""b""#, true), (r#"W/"b""#, true), (r#""a", W/"b""#, true), (r#"W/"ab""#, false)]
        {
            let request = [(header::IF_NONE_MATCH, HeaderValue::from_static(sent))];
            assert_eq!(has_version(&HeaderMap::from_iter(request), br#""b""#), is_known, "{sent}");
        }
    }
}
