// A tiny railway, whose trains fill up at once.

// L1 runs from Ash by Birch to Cedar, and L2 from there to Dale. L3 goes back from Cedar to Ash. Each has two seats.
export const FEED = {
  'agency.txt': 'agency_name,agency_url,agency_timezone\nLocal,https://example.org,Asia/Shanghai',
  'calendar.txt': 'service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\nall,1,1,1,1,1,1,1,20250101,20991231',
  'routes.txt': 'route_id,route_short_name,route_type\nL,L,2',
  'stops.txt': 'stop_id,stop_name,stop_lat,stop_lon\nA,Ash,30,110\nB,Birch,30,111\nC,Cedar,30,112\nD,Dale,30,113',
  'trips.txt': 'route_id,service_id,trip_id,trip_short_name\nL,all,L1,L1\nL,all,L2,L2\nL,all,L3,L3',
  'stop_times.txt': `trip_id,arrival_time,departure_time,stop_id,stop_sequence
L1,08:00:00,08:00:00,A,1\nL1,09:00:00,09:02:00,B,2\nL1,10:00:00,10:00:00,C,3
L2,10:40:00,10:40:00,C,1\nL2,12:00:00,12:00:00,D,2
L3,18:00:00,18:00:00,C,1\nL3,20:00:00,20:00:00,A,2`,
};
const LOCAL = `currency = "CNY"\ntime_zone = "Asia/Shanghai"
[[timetable]]\nid = "local"\ngtfs = "feed"\npresale_days = 15\nseat_choice = true
fares = { child = { pays = "50%", under_age = 14 }, student = { pays = "75%", card = true } }
[[timetable.class]]\nid = "seat"\nname = "Seat"\nrows = 1\nlayout = "AB"\nbase_price = "100.00"`;

/** Applies the local trains, and gives a day on which they are on sale. */
export async function runLocalTrains(server, feed = FEED) {
  await server.apply(LOCAL, Object.fromEntries(Object.entries(feed).map(([name, text]) => [`feed/${name}`, btoa(text)])));
  return new Date(Date.now() + 3 * 864e5).toISOString().slice(0, 10);
}
