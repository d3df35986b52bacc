//! Small catalogs. The clock starts at 06:00 on 1 March 2030, Shanghai time.

use super::{Server, Site};

pub const TOMORROW: &str = "2030-03-02";
pub const HEADER: &str = "currency = 'CNY'\ntime_zone = 'Asia/Shanghai'\n";
pub const GALA: &str = "gala";

/// An event on 10 March at 100.00 a ticket. `stock` holds the keys of its one class.
pub fn event(id: &str, terms: &str, stock: &str) -> String {
    format!(
        "[[event]]\nid = '{id}'\nname = 'The {id}'\nstarts = '2030-03-10T19:30'\n{terms}\n\
         [[event.class]]\nid = 'standard'\nprice = '100.00'\n{stock}\n"
    )
}

/// A whole catalog with that one event.
pub fn gala_catalog(terms: &str, stock: &str) -> String {
    format!("{HEADER}{}", event(GALA, terms, stock))
}

/// For a live server, which has the real time and no way to pay.
pub fn free_gala_catalog(terms: &str) -> String {
    gala_catalog(terms, "capacity = 5").replace("2030", "2999").replace("100.00", "0.00")
}

pub fn gala_with(terms: &str, stock: &str) -> Server {
    Site::new().selling(&gala_catalog(terms, stock))
}

impl Site {
    pub fn selling_gala(&self, capacity: u32) -> Server {
        self.selling(&gala_catalog("", &format!("capacity = {capacity}")))
    }

    pub fn write_feed(&self, stop_times: &str) {
        let days = "monday,tuesday,wednesday,thursday,friday,saturday,sunday";
        let calendar =
            format!("service_id,{days},start_date,end_date\ndaily,1,1,1,1,1,1,1,20300101,20301231");
        let stops = "stop_id,stop_name\nA,Anyang\nB,Baoding\nC,Cangzhou\nD,Dezhou\nN,Neiqiu";
        let trips = ["G1", "G2", "K3", "K4"].map(|trip| format!("line,daily,{trip},{trip}\n"));
        let trips = format!("route_id,service_id,trip_id,trip_short_name\n{}", trips.concat());
        self.write("feed/calendar.txt", calendar);
        self.write("feed/stops.txt", stops);
        self.write("feed/routes.txt", "route_id,route_short_name\nline,L");
        self.write("feed/trips.txt", trips);
        self.write("feed/stop_times.txt", stop_times);
    }
}

pub fn gala(capacity: u32) -> Server {
    Site::new().selling_gala(capacity)
}

/// G1 and G2 are one train. K3 runs meanwhile, and K4 leaves as they arrive.
pub const STOP_TIMES: &str = "\
trip_id,arrival_time,departure_time,stop_id,stop_sequence,shape_dist_traveled
G1,08:00:00,08:00:00,A,10,0
G1,09:00:00,09:00:00,B,20,100
G1,10:00:00,10:00:00,C,30,200
G1,11:00:00,11:00:00,D,40,300
G2,08:00:00,08:00:00,A,10,0
G2,09:00:00,09:00:00,B,20,100
G2,10:00:00,10:00:00,C,30,200
G2,11:00:00,11:00:00,D,40,300
K3,07:30:00,07:30:00,A,10,0
K3,14:00:00,14:00:00,D,20,300
K4,11:00:00,11:00:00,D,10,0
K4,25:00:00,25:00:00,A,20,300
";

/// It ends inside its one class, which still needs seats.
pub const RAIL: &str = "\
[[timetable]]
id = 'rail'
gtfs = 'feed'
presale_days = 3
fares = { child = '50%', student = '75%' }
[[timetable.class]]
id = 'standard'
base_price = '5.00'
price_per_km = '0.50'
";

pub fn railway(seats: &str) -> Server {
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    site.selling(&format!("{HEADER}{RAIL}{seats}"))
}

/// The offer of tomorrow's `train`.
pub fn run(train: &str) -> String {
    format!("rail~{train}~20300302")
}
