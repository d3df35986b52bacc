//! An exam office, from its posts to its rooms.

mod addresses;
mod applying;
mod controls;
mod office;
mod photos;
mod posts;
mod switching;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

/// Two posts that exclude each other, of which the second has one place, and a free one.
const POSTS: &str = "id,name,capacity,fee,group,City\n\
                     tax,Tax officer,,,state,北京\n\
                     port,Port inspector,1,80.00,state,Ürümqi\n\
                     aide,Village aide,,0,local,北京\n";
const REVIEW: &str = "corrections_close = '2030-03-06T06:00'\nreview_closes = '2030-03-08T06:00'\n\
                      payment_closes = '2030-03-10T06:00'\n";
const PHOTO: &str = "photo = { max_kb = 64, smallest = '295x413', largest = '600x800' }\n";

/// It takes applications for three days from the start of the test.
fn catalog(terms: &str) -> String {
    format!(
        "{HEADER}[[exam]]\nid = 'civil'\nname = 'Civil service'\nstarts = '2030-04-01T09:00'\n\
         sale_closes = '2030-03-04T06:00'\nposts = 'posts.csv'\nfee = '60.00'\n{terms}\n\
         [[exam.question]]\nid = 'degree'\nchoices = ['bachelor', 'master']\n\
         [[exam.question]]\nid = 'school'\nmax_chars = 20\nrequired = false\n"
    )
}

fn examining(site: &Site, terms: &str) -> Server {
    site.write("posts.csv", POSTS);
    site.selling(&catalog(terms))
}

fn application(post: &str) -> Form {
    let form = Form::new(&format!("civil.{post}")).with("/class", "post");
    form.with("/answers", json!({"degree": "master"}))
}

/// The head of a PNG file, followed by `mark`.
fn png(width: u32, height: u32, mark: &str) -> Vec<u8> {
    let head = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    [head, &width.to_be_bytes()[..], &height.to_be_bytes(), b"\x08\x02\0\0\0", mark.as_bytes()]
        .concat()
}

fn upload(client: &Client, file: &[u8]) -> Reply {
    client.send(Method::POST, "/v1/exams/civil/photos", file)
}

fn correct(client: &Client, order: &Reply, changes: Value) -> Reply {
    client.post(&format!("/v1/orders/{}/correct", order.id()), &changes)
}

/// Applications, approved and paid.
#[track_caller]
fn tally(client: &Client, post: &str) -> [u64; 3] {
    let page = client.get("/v1/exams/civil/posts").is(200);
    let post = page.list("posts").iter().find(|one| one["offer"] == format!("civil.{post}"));
    ["applications", "approved", "paid"].map(|count| post.unwrap()[count].as_u64().unwrap())
}

#[track_caller]
fn assert_invalid(reply: Reply, field: &str) {
    assert_eq!((reply.status, reply["field"].as_str()), (422, Some(field)), "{}", reply.body);
}
