//! The seller's face, the shop without JavaScript, and the offline form.

mod buying;
mod face;
mod offline;
mod tab;

use crate::harness::*;

const LOGO: &[u8] = include_bytes!("../../../../../examples/railway/logo.png");
const POSTER: &[u8] = include_bytes!("../../../../../examples/shop/poster.jpg");

/// The gala, whose seller has all that `[shop]` takes.
fn shop_catalog() -> String {
    let shop = "[shop]\nname = 'Star <Tickets>'\nsupport = 'Call 400-1'\nlogo = 'logo.png'\n\
                terms = 'terms.txt'\nprivacy = 'privacy.txt'\n";
    format!("{HEADER}{shop}{}", event(GALA, "poster = 'poster.jpg'", "capacity = 9"))
}

fn shop() -> Server {
    let site = Site::new();
    site.write("logo.png", LOGO);
    site.write("poster.jpg", POSTER);
    site.write("terms.txt", "# Refunds\nNone <script>at all</script>.\n");
    site.write("privacy.txt", "我们只保存必要的信息。");
    site.selling(&shop_catalog())
}

fn change_terms(server: &Server) {
    server.site.write("terms.txt", "Refunds are free.");
    assert_mentions(&server.apply(&shop_catalog()).succeeds(), &["changed shop default"]);
}
