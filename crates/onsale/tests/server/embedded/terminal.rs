//! What the commands do for a person at a shell.

use std::process::Command;

use crate::harness::*;

/// Commands run there as on a terminal, and all that it would show goes to stdout.
fn on_a_terminal(site: &Site) -> Site {
    let mut site = site.clone();
    let script =
        r#"TERM=xterm SHELL=/bin/sh exec script --quiet --return --command "$*" /dev/null"#;
    site.wrapper = ["sh", "-c", script, "sh"].map(str::to_owned).into();
    site
}

#[test]
fn long_commands_show_progress_on_a_terminal_and_nowhere_else() {
    let server = Site::embedded().selling_gala(5);
    server.buy(&Form::new(GALA));
    let (site, url) = (&server.site, server.url(""));
    for (command, stage) in [
        (&["audit", "--data", "store"][..], "Auditing"),
        (&["apply", "catalog.toml", "--url", &url], "Applying"),
        (&["export", "tickets", "--url", &url], "Exporting"),
    ] {
        let plain = site.run(command).succeeds();
        assert!(!plain.contains(stage) && site.read("command.err").is_empty(), "{plain}");

        let shown = on_a_terminal(site).run(command).succeeds();
        let (bar, left) = shown.rsplit_once("\x1b[2K").expect("the bar's line is cleared");
        assert_mentions(bar, &[stage]);
        assert_eq!(left.replace('\r', ""), plain.replace('\r', ""));
    }
}

#[test]
fn bash_completes_commands_and_options() {
    let site = Site::embedded();
    let script = site.run(&["completions", "bash"]).succeeds();
    site.write("onsale.bash", script);
    let complete = |words: &str| {
        let press_tab = format!(
            "source onsale.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _onsale onsale ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        let bash =
            Command::new("bash").args(["-c", &press_tab]).current_dir(site.path("")).output();
        String::from_utf8(bash.unwrap().stdout).unwrap()
    };
    assert_eq!(complete("onsale rot"), "rotate-key\n");
    assert_eq!(complete("onsale bank import --dr"), "--dry-run\n");
    site.run(&["completions", "dos"]).fails(&["bash", "fish", "zsh"]);
}
