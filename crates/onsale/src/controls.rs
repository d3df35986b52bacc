//! The commands that change a running sale: its controls, keys and people.

use anyhow::Result;
use serde_json::{Value, json};

use crate::cli::{Displace, KeyCommand, Register, Release, Server};
use crate::progress::Bar;
use crate::remote::{get, path_part, post, text};

pub fn pause(server: &Server, id: &str, paused: bool) -> Result<()> {
    let path = format!("/v1/offers/{}/{}", path_part(id), if paused { "pause" } else { "resume" });
    match (paused, post(server, &path, &json!({}))?["paused"] == true) {
        (true, _) => {
            println!("{id} is paused. Forms are stored and, outside a draw, lapse after an hour.")
        }
        (false, false) => println!("{id} goes on, with the stored forms first."),
        (false, true) => println!("{id} is still paused, because its timetable is."),
    }
    Ok(())
}

pub fn suspend(server: &Server, id: &str, suspended: bool) -> Result<()> {
    let action = if suspended { "suspend" } else { "reinstate" };
    let path = format!("/v1/offers/{}/{action}", path_part(id));
    let answer = Bar::new().during("Telling", || post(server, &path, &json!({})))?;
    let standing = match (suspended, answer["suspended"] == true) {
        (true, _) => "is suspended: nothing is sold, and refunds are free",
        (false, false) => "is reinstated",
        (false, true) => "is still suspended, because its timetable is",
    };
    println!("{id} {standing}. Tickets told: {}.", answer["told"]);
    Ok(())
}

pub fn release(Release { id, class, wave, reserve, server }: Release) -> Result<()> {
    let path = format!("/v1/offers/{}/release", path_part(&id));
    post(&server, &path, &json!({"class": class, "wave": wave, "reserve": reserve}))?;
    let what = wave.map_or_else(
        || format!("{} of the reserve in all", reserve.unwrap_or(0)),
        |id| format!("wave {id}"),
    );
    println!("Released for {id}, class {class}: {what}.");
    Ok(())
}

pub fn key(command: KeyCommand) -> Result<()> {
    match command {
        KeyCommand::Issue { name, clerk, seller, server } => {
            let role = if clerk { "clerk" } else { "institution" };
            let issued =
                post(&server, "/v1/keys", &json!({"name": name, "role": role, "seller": seller}))?;
            eprintln!(
                "The key of {role} {name}. It is shown only now, and replaces any earlier one:"
            );
            println!("{}", text(&issued["key"]));
        }
        KeyCommand::List { server } => {
            let listed: Value = get(&server, "/v1/keys")?;
            for key in listed["keys"].as_array().into_iter().flatten() {
                println!(
                    "{}\t{}\t{}",
                    text(&key["seller"]),
                    text(&key["role"]),
                    text(&key["name"])
                );
            }
        }
        KeyCommand::Revoke { name, seller, server } => {
            post(&server, "/v1/keys/revoke", &json!({"name": name, "seller": seller}))?;
            println!("The key of {name} no longer works. Its orders stay.");
        }
    }
    Ok(())
}

pub fn register(Register { name, born, mark, remove, seller, server }: Register) -> Result<()> {
    let person =
        json!({"name": name, "born": born, "mark": mark.unwrap_or_default(), "seller": seller});
    let answer = post(&server, if remove { "/v1/people/remove" } else { "/v1/people" }, &person)?;
    let number = text(&answer["number"]);
    if remove {
        println!("{number} no longer works.")
    } else {
        println!("{number}")
    }
    Ok(())
}

pub fn displace(Displace { r#type, number, offer, server }: Displace) -> Result<()> {
    let body = json!({"document": {"type": r#type, "number": number}, "offer": offer});
    println!(
        "Unpaid orders and entries ended: {}.",
        post(&server, "/v1/identities/displace", &body)?["displaced"]
    );
    Ok(())
}
