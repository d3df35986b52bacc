//! Tickets that an old system has sold.

use super::*;

const HEADINGS: &str =
    "order,train,date,from,to,class,seat,price,fare,name,document_type,document,phone,secret\n";
const SEATS: &str = "rows = 3\nlayout = 'AB'";

#[test]
fn imported_tickets_keep_their_seats_and_prices_and_are_never_imported_twice() {
    let server = railway(SEATS);
    let sold = format!(
        "{HEADINGS}E0,G1,{TOMORROW},A,D,standard,,150,,Seatless,passport,S12345,,\n\
         E1,G2,2030/3/2,Anyang,Cangzhou,standard,01-1A,99.5,,Ann,passport,A12345,13800138000,\n\
         E2,g1,{TOMORROW},C,D,standard,01-1A,50.00,student,Cy,passport,C12345,,their-own-secret\n\
         E1,G2,{TOMORROW},Anyang,Cangzhou,standard,01-1B,0,child,Bo,passport,B12345,,\n\
         E1,K4,{TOMORROW},D,A,standard,01-3B,80,,Ann,passport,A12345,13800138000,\n"
    );
    server.site.write("sold.csv", sold);
    let rows = rows_of(&server.run(&["import", "sold.csv"]).succeeds());
    assert_eq!(column(&rows, "result"), ["imported"; 5]);
    assert_eq!(column(&rows, "seat")[1..], ["01-1A", "01-1A", "01-1B", "01-3B"]);
    let orders = column(&rows, "order");
    assert!(orders[1] == orders[3] && orders[1] != orders[4]);
    assert_eq!(rows[2]["secret"], "");
    server.with_secret("their-own-secret").look_up(orders[2]).is(200);

    let buyer = server.with_secret(&rows[1]["secret"]);
    let pair = buyer.look_up(orders[1]).is(200);
    assert_eq!((pair.standing(), text(&pair["reference"])), (["paid", "99.50", "0.00"], "E1"));
    assert_eq!([&pair["tickets"][1]["fare"], &pair["tickets"][1]["train"]], ["child", "G2"]);
    assert_eq!(told(&server, "order.imported").len(), 4);
    server.buy(&ride("A", "D").for_people(3));
    server.order(&ride("A", "D")).refused(409, "sold_out");

    // The money is with the old system, so nothing here can send it back.
    assert_eq!(buyer.cancel(&pair).standing(), ["cancelled", "99.50", "0.00"]);
    let task = server.staff().get("/v1/tasks")["tasks"][0].clone();
    assert_eq!([&task["kind"], &task["amount"]], ["imported_refund", "99.50"]);
    server.run(&["tasks", text(&task["task"]), "paid_by_hand"]).succeeds();
    assert_mentions(&server.run(&["tasks"]).succeeds(), &["No tasks"]);
    assert_eq!(buyer.refresh(&pair).standing(), ["cancelled", "99.50", "99.50"]);

    let server = server.crash_and_restart();
    let again = rows_of(&server.run(&["import", "sold.csv"]).succeeds());
    assert_eq!(column(&again, "result"), ["imported before"; 5]);
    assert_eq!(
        (column(&again, "order"), column(&again, "secret")),
        (orders, column(&rows, "secret"))
    );
    assert_eq!(server.export().len(), 8);
    server.passes_audit();
}

#[test]
fn a_row_that_cannot_be_imported_names_its_line_and_cause() {
    let server = railway(SEATS);
    let good =
        |n: usize| format!("E{n},G1,{TOMORROW},A,C,standard,01-2A,10,,Li,passport,P0000{n},,\n");
    let faults = [
        ("01-2A", "01-1A", "seat on line 3 is taken"),
        ("01-2A", "9Z", "does not exist; those of standard run from 01-1A to 01-3B"),
        ("G1", "G9", "train: none of this number"),
        (TOMORROW, "02/03/2030", "date: write it like"),
        (TOMORROW, "2030-02-01", "It is over"),
        (",A,", ",Atlantis,", "from: no stop"),
        ("standard", "first", "has only standard"),
        (",10,", ",9.999,", "price: "),
        (",10,", ",,", "price: is required"),
        ("P0000", "?", "document_number: "),
        (",,Li", ",pet,Li", "fare: use one of"),
    ];
    let mut file = format!("{HEADINGS}{}", good(0).replace("01-2A", "01-1A"));
    file.extend(faults.iter().zip(1..).map(|((old, new, _), n)| good(n).replace(old, new)));
    file += &(good(20)
        + &good(21).replace("E21", "E20").replace("G1", "G9")
        + &good(22).replace("E22", ""));
    server.site.write("sold.csv", file);

    let rows = partly_refused(&server, &["import", "sold.csv"]);
    let of_order = ["train: on line 15", "train: on line 15", "order: is required"];
    assert_eq!((rows.len(), rows[0]["result"].as_str()), (15, "imported"));
    for (row, cause) in
        rows[1..].iter().zip(faults.map(|fault| fault.2).into_iter().chain(of_order))
    {
        assert_eq!([&row["result"], &row["secret"]], ["refused", ""], "{row:?}");
        assert_mentions(&row["detail"], &[cause]);
    }

    server.site.write("sold.csv", format!("{HEADINGS}{}", good(0)));
    assert_mentions(
        &partly_refused(&server, &["import", "sold.csv"])[0]["detail"],
        &["imported before with other details"],
    );
    server.site.write("sold.csv", "order,name,class,train\n1,Li,standard,G1\n");
    server.run(&["import", "sold.csv"]).fails(&["price"]);
    server.clerk().post("/v1/import/tickets", &json!({})).refused(401, "unauthorized");
    assert_eq!(server.export().len(), 1);
    server.passes_audit();
}

#[test]
fn a_chinese_file_is_imported_for_two_sellers_before_their_sales_open() {
    let server = gala_with("sale_opens = '2030-03-05T10:00'", "capacity = 1");
    server
        .apply(&format!("seller = 'west'\n{HEADER}{}", event("opera", "", "capacity = 5")))
        .succeeds();
    let file = "订单号,场次,票价,姓名,证件类型,证件号码,座位\r\n1,gala,88,王芳,护照,E11111,无座\r\n\
                1,opera,88,王芳,护照,E11111,\r\n2,gala,88,李伟,护照,E22222,\r\n";
    server.site.write("sold.csv", encoding_rs::GB18030.encode(file).0);
    let rows = partly_refused(
        &server,
        &["import", "sold.csv", "--class", "standard", "--encoding", "GB18030"],
    );
    assert_eq!(column(&rows, "name"), ["王芳", "王芳", "李伟"]);
    assert_eq!(column(&rows, "old_order"), ["1", "1", "2"]);
    assert_eq!(column(&rows, "offer"), [GALA, "opera", ""]);
    assert_eq!(rows[2]["code"], "sold_out");
    server.passes_audit();
}

#[test]
fn a_workbook_with_real_dates_and_numbers_is_read_as_it_was_meant() {
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
    let (server, mut book) = (railway(SEATS), Workbook::new());
    let sheet = book.add_worksheet();
    let headings = "Order No,Date,Price,Phone,Train,From,To,Class,Seat,Name,ID type,ID number";
    sheet.write_row(0, 0, headings.split(',')).unwrap();
    let (date, format) =
        (ExcelDateTime::parse_from_str(TOMORROW).unwrap(), Format::new().set_num_format("d/m/yy"));
    sheet.write(1, 0, 20_300_001).unwrap().write_with_format(1, 1, date, &format).unwrap();
    sheet.write_row(1, 2, [54.1, 13_800_138_000.0]).unwrap();
    sheet
        .write_row(1, 4, "G1,Baoding,Dezhou,standard,01-2B,Li,passport,E12345".split(','))
        .unwrap();
    server.site.write("sold.xlsx", book.save_to_buffer().unwrap());
    server.run(&["import", "sold.xlsx"]).succeeds();
    let row = &server.export()[0];
    assert_eq!(
        ["reference", "offer", "from", "seat", "price"].map(|name| row[name].as_str()),
        ["20300001", &run("G1"), "B", "01-2B", "54.10"]
    );
    server.passes_audit();
}

#[test]
fn prices_phones_seats_and_stations_are_read_as_an_old_system_writes_them() {
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    site.write("stations.csv", "telecode,name,city\nA,安阳东,安阳\n");
    let classes = "coaches = [4, 5]\nrows = 10\nlayout = 'AB'\n\
                   [[timetable.class]]\nid = 'quiet'\nbase_price = '9.00'\nseats = ['05-1A']";
    let terms = "stations = 'stations.csv'\nblocked = ['05-2A']\npresale_days";
    let server = site.selling(&rail(classes).replace("presale_days", terms));
    let written = [
        ("", "1"),
        ("05-04A", "553,00"),
        ("4-10a", "1,748.50"),
        ("05车03A号", "５５３"),
        ("５－６Ｂ", "¥12"),
        ("5-1a", "1"),
        ("05-2A", "1"),
        ("057A", "1"),
        ("05-8A", "1,748"),
    ];
    let rows = written.iter().zip(1..).map(|((seat, price), n)| {
        format!("E{n},G1,{TOMORROW},安阳东,D,standard,{seat},\"{price}\",,Li,passport,P0000{n},13800138000.0,\n")
    });
    server.site.write("sold.csv", HEADINGS.to_owned() + &rows.collect::<String>());

    let rows = partly_refused(&server, &["import", "sold.csv"]);
    assert_eq!(column(&rows, "line").join(" "), "2 3 4 5 6 7 8 9 10");
    assert_eq!(column(&rows, "seat")[1..5], ["05-4A", "04-10A", "05-3A", "05-6B"], "{rows:?}");
    for (row, cause) in rows[5..].iter().zip(["in class quiet", "blocked", "not exist", "two ways"])
    {
        assert_mentions(&row["detail"], &[cause]);
    }
    let exported = server.export();
    assert_eq!(column(&exported, "price"), ["553.00", "1748.50", "553.00", "12.00", "1.00"]);
    server.site.write("sold.csv", server.site.read("sold.csv").replace("8000.0", "8000"));
    let again = partly_refused(&server, &["import", "sold.csv"]);
    assert_eq!(column(&again, "result")[..5], ["imported before"; 5]);
    server.passes_audit();
}
