//! QR codes as pictures.

use base64::prelude::{BASE64_STANDARD, Engine};
use qrcode::{Color, QrCode};

/// The white margin that readers need, in modules.
const MARGIN: usize = 4;

/// An SVG image as a data URL. None if `text` is too long for a QR code.
pub(crate) fn qr_image(text: &str) -> Option<String> {
    let code = QrCode::new(text).ok()?;
    // A line for each run of dark modules is a quarter of the size that the library's squares have.
    let mut path = String::new();
    for (y, row) in code.to_colors().chunks(code.width()).enumerate() {
        path += &format!("M{MARGIN} {}.5", y + MARGIN);
        for run in row.chunk_by(|a, b| a == b) {
            path += &match run[0] {
                Color::Dark => format!("h{}", run.len()),
                Color::Light => format!("m{} 0", run.len()),
            };
        }
    }
    let side = code.width() + 2 * MARGIN;
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{pixels}' height='{pixels}' \
         viewBox='0 0 {side} {side}' shape-rendering='crispEdges'>\
         <path fill='#fff' d='M0 0h{side}v{side}H0z'/><path stroke='#000' d='{path}'/></svg>",
        pixels = side * 6,
    );
    Some(format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(svg)))
}
