//! Tables as people and spreadsheets save them.

use crate::support::{Railway, SECOND};

fn resaved(change: impl Fn(&str) -> Vec<u8>) -> Railway {
    let mut railway = Railway::new();
    for bytes in railway.0.files.values_mut() {
        *bytes = change(str::from_utf8(bytes).unwrap());
    }
    railway
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    fn header(text: &str, change: impl Fn(&str) -> String) -> String {
        let (header, rows) = text.split_once('\n').unwrap();
        format!("{}\n{rows}", change(header))
    }
    let ways: [fn(&str) -> String; 11] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace('\n', "\r"),
        |text| format!("sep=;\n{}", text.replace(',', ";").replace('.', ",")),
        |text| text.replace(',', "\t"),
        |text| text.replace(',', " , "),
        |text| text.replace('\n', ",,\n,,,\n\n"),
        |text| format!("Timetable, \"draft\n\n{text}"),
        |text| header(text, |header| header.to_uppercase().replace('_', " ")),
        |text| text.replace("20300101", "2030/1/1").replace("20301231", "2030-12-31 00:00:00"),
        |text| {
            text.replace("08:00:00", "8:00")
                .replace("12:00:00", "12:00:00 PM")
                .replace(",3,", ",3.0,")
        },
        |text| {
            let mut lines: Vec<&str> = text.lines().collect();
            lines[1..].reverse();
            lines.join("\n")
        },
    ];
    let expected = Railway::new().timetable();
    for (number, way) in ways.iter().enumerate() {
        assert_eq!(resaved(|text| way(text).into()).timetable(), expected, "way {number}");
    }
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(resaved(utf16).timetable(), expected);
}

#[test]
fn another_encoding_must_be_named() {
    let stops = Railway::new().text("stops.txt").replace("Birch", "北京南");
    let railway = Railway::new().file("stops.txt", encoding_rs::GB18030.encode(&stops).0);
    railway.is_refused(&["stops.txt line 3", "not UTF-8", "encoding = \"GB18030\""]);
    let named = railway.settings(&format!("encoding = 'gb18030'\n{SECOND}"));
    assert_eq!(named.timetable().network.stops[1].name, "北京南");
}

#[test]
fn what_could_be_misread_is_refused() {
    for (file, old, new, cause) in [
        ("calendar.txt", "20300101", "01/02/2030", "year first"),
        ("stop_times.txt", "480", "\"1,480\"", "decimal point"),
        ("stops.txt", "Birch", "Birch, North", "more values than the header"),
        ("stops.txt", "Birch", "\"Birch", "never closed"),
        ("stops.txt", "stop_lon", "stop_lat", "two columns"),
    ] {
        Railway::new().edit(file, old, new).is_refused(&[file, cause]);
    }
}

#[test]
fn lines_are_counted_as_an_editor_shows_them() {
    let spaced = resaved(|text| format!("Title\n{text}").replace('\n', "\r\n\r\n").into());
    spaced.edit("stop_times.txt", "B,2", "Z,2").is_refused(&["stop_times.txt line 7 "]);
}
