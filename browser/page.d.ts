// The types of the scripts in crates/web/page. They live here so that buyers do not download them.

type Content = Node | string | false | null | undefined | Content[];
/** A function listens to the event of that name; a false or missing value sets nothing. */
type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;
type Words = Record<string, string>;
/** A folder that comes on demand. */
type Script = 'stations' | 'refusals' | 'rush' | 'order' | 'manage' | 'booking' | 'seats' | 'exam' | 'draw' | 'proof' | 'news' | 'opening' | 'connections';
type OrderAction = 'cancel' | 'copy' | 'save' | 'print' | 'printTickets';

/** What the tab remembers across reloads. */
interface Session {
  chinese: boolean;
  /** Everything typed, by the id of its field. */
  draft: Words;
  people: number;
  /** The search result that the form is for. */
  journey?: Journey;
  formId?: string;
  /** A form that may have become an order, though no reply has said so. */
  sent?: Access;
  /** By order number. */
  orders: Record<string, Access & { title: string }>;
  /** The order number of each payment. */
  payments: Words;
  /** The ways to pay, by offer. */
  methods: Record<string, string[]>;
  /** By offer. */
  shops: Record<string, Shop>;
  /** What is picked on a seat map, and for which class and trip. */
  seats?: { key: string; labels: string[]; section?: number };
  /** The other trains that the waitlist has offered. */
  trains?: Journey[];
  /** By offer. */
  doors: Record<string, Door>;
  /** The identity token of each name and document. */
  identities: Words;
  /** The one-time code that was last sent. */
  challenge?: { phone: string; token: string; testCode?: string };
  /** The photo that was last uploaded, with its `data:` address. */
  photo?: { exam: string; id: string; address: string };
  /** The application that the next one takes the place of. */
  replacing?: { exam: string; order: string };
}

/** The order form as it is filled in now. */
interface Ordering {
  offer: Offer;
  journey?: Journey;
  kind: OfferClass;
  /** One for each person, like `attendees[0]`. */
  paths: string[];
  fare: (path: string) => string;
  update: () => void;
  listPeople: (count: number) => void;
  submit: () => void;
  /** When the offer came, by the server's clock. */
  loadedAt: number;
}

/** A filled-in form on its way through a waiting room or a quiz. */
interface Door {
  offer: Offer;
  body: Form;
  /** From, to and train. */
  trip: string[];
  /** The document or phone, and the presale code, that the room was joined with. */
  joiner?: string;
  code?: string;
  turn?: Turn;
  /** When to ask the room again, by the device's clock. */
  askAt?: number;
  question?: { question: string; choices: string[]; token: string };
}

/** It has `pass` and `expires_at` once admitted, and the rest before. */
interface Turn {
  left: number;
  held: number;
  pass?: string;
  expires_at: string;
  ticket: string;
  ahead: number | null;
  more_ahead: boolean;
  opens_at: string;
  retry_after_ms: number;
}

interface VerifiedPhone {
  phone: string;
  token: string;
  expires_at: string;
}

interface Push {
  socket: WebSocket;
  /** The order's. */
  number: string;
  messages: number;
  listener: () => void;
}

interface Access {
  /** A form id or an order number. */
  id: string;
  secret: string;
}

interface Call {
  body?: object;
  secret?: string;
  /** A media type other than JSON. The reply is then text. */
  accept?: string;
  /** In the background: never retried, and a failure is not shown. */
  quiet?: boolean;
  /** Each try costs one of few, so only the buyer repeats it. */
  once?: boolean;
  /** The reply's `Date` is the server's clock. */
  timed?: boolean;
  failed?: (problem: Problem) => void;
}

interface Problem {
  code: string;
  detail?: string;
  field?: string;
  now?: string;
  opens_at?: string;
  may_return_at?: string;
  next_wave_at?: string;
  seat_change_at?: string[];
  limit?: string;
  /** Added by the page: the seconds of `Retry-After`, or 0. */
  wait?: number;
  /** Added by the page: the reply does not say whether the request took effect. */
  undecided?: boolean;
}

/** An event, or an exam, which has no door or price. */
interface Listed {
  id: string;
  name: string;
  starts: string;
  sale_opens: string | null;
  on_sale: boolean;
  called_off?: boolean;
  poster?: string | null;
  door?: string;
  currency: string;
  price_from?: string;
}

interface Listings {
  more_events: number;
  events: Listed[];
  exams: Listed[];
  shops: Shop[];
  timetables: { first_date: string; last_date: string; example: { from: string; to: string } | null }[];
}

interface Shop {
  name: string | null;
  logo: string | null;
  terms: string | null;
  privacy: string | null;
  support: string | null;
  consent: string | null;
}

interface SeatMap {
  sections: { first: string; last: string; free: number }[];
  section: number;
  seats: DrawnSeat[];
}

interface DrawnSeat {
  label: string;
  free: boolean;
  row: number;
  x: number;
  y: number;
}

interface IssuedTicket extends Ticket {
  qr: string;
  issue: number;
}

interface Stops {
  stops: { name: string }[];
}

interface Class {
  id: string;
  name: string;
  price: string;
  available: number;
  available_with_seat_change: number;
  uncapped?: boolean;
}

interface Trip {
  train: string;
  from_name: string;
  to_name: string;
  departs: string;
  arrives: string;
}

interface Journey extends Trip {
  offer: string;
  from: string;
  to: string;
  on_sale: boolean;
  called_off: boolean;
  suspended: boolean;
  currency: string;
  classes: Class[];
  /** Added by the page: the second ride of a connection. */
  onward?: Journey;
  /** Added by the page, to a second ride that leads back. */
  isReturn?: boolean;
}

interface Connection {
  rides: Journey[];
  change_seconds: number;
}

interface Journeys {
  journeys: Journey[];
  opens_at?: string;
}

interface Offer {
  offer: string;
  name: string;
  starts: string;
  on_sale: boolean;
  sale_opens: string | null;
  currency: string;
  max_attendees: number;
  hold_seconds: number;
  door: string;
  paused: boolean;
  needs: string[];
  identify_by: string[];
  presale_opens: string | null;
  draw: Draw | null;
  called_off: boolean;
  methods: string[];
  booking_fee: string;
  ticket_fee: string;
  refund_fees: { steps: { until: string; fee: string }[]; least: string } | null;
  changes: number;
  takes_discounts: boolean;
  waitlist: boolean;
  delivery: boolean;
  seat_choice: boolean;
  shop: Shop;
  poster: string | null;
  exam?: string;
  fares: Record<string, { from_age?: number; under_age?: number; card?: boolean }>;
  classes: OfferClass[];
}

interface OfferClass extends Class {
  fares: Words;
  held: number;
  wheelchair: boolean;
  numbered: boolean;
  held_back: number;
  waiting: number;
  next_wave_at: string | null;
}

interface Draw {
  stage: string;
  closes: string;
  entries: number;
  commitment: string | null;
  announced_round: number | null;
  round: number | null;
  entries_hash: string | null;
  offer: string;
  randomness: string | null;
}

interface Entry {
  entry: string;
  closes: string | null;
  rank: number | null;
}

interface Person {
  name: string;
  document?: { type: string; number: string };
  /** An attendee's fare, or a contact's phone, e-mail and so on. */
  [detail: string]: unknown;
}

interface Form {
  form_id?: string;
  issued_at?: string;
  secret: string;
  contact: Person;
  offer: string;
  class: string;
  from?: string;
  to?: string;
  train?: string;
  attendees: Person[];
  pay?: string;
  language?: string;
  discount_code?: string;
  pass?: string;
  quiz?: { token: string; answer: string };
  presale_code?: string;
  phone_token?: string;
  change_seats?: boolean;
  onward?: object[];
  waitlist?: { method: string; options: object[]; until?: string };
  consent?: string;
  address?: string;
  answers?: Words;
  photo?: string;
  replaces?: string;
}

/** A train's ticket has the fields of a trip; any other has `starts`. */
interface Ticket extends Trip {
  ticket: string;
  state: string;
  class: string;
  discount?: string;
  starts: string;
  name: string;
  offer: string;
  offer_name: string;
  class_name: string;
  fare: string;
  price: string;
  seat: string | null;
  seats?: { seat: string; from_name: string }[];
  notice?: string;
  free_refund_until?: string;
}

interface Order extends Partial<Payment> {
  order: string;
  status: string;
  code?: string;
  pay_by: string | null;
  place?: number;
  lapses_at?: string;
  retry_after_ms?: number;
  draw?: Entry;
  identity?: string;
  erasure?: string;
  total: string;
  refunded: string;
  refund_due: string;
  currency: string;
  booking_fee?: string;
  fees?: string;
  refunds?: Refund[];
  change_due?: string;
  closing_until?: string;
  waits_for_bank?: true;
  tickets: Ticket[];
  waitlist?: WaitlistEntry;
  delivery?: Delivery;
  application?: Application;
}

interface WaitlistEntry {
  prepay: string;
  in_line: boolean;
  options: { train?: string; class_name: string; total: string; place: number | null }[];
}

interface Delivery {
  address: string | null;
  shipped_at: string | null;
  tracking: string | null;
}

interface Application {
  exam: string;
  /** Set while it is submitted or returned. */
  deadline: string | null;
  corrections: number;
  reason: string | null;
  fee_waived: boolean;
  desk: { room_name: string; site: string; number: number } | null;
  answers: Words | null;
}

interface Exam extends Listed {
  sale_closes: string;
  corrections_close: string;
  review_closes: string | null;
  rechoosing_closes: string;
  columns: string[];
  instructions: string;
  questions: Question[];
  photo: PhotoRules | null;
}

interface Question {
  id: string;
  label: string;
  type: string;
  choices?: string[] | null;
  max_chars?: number | null;
  required: boolean;
}

/** Sizes are width and height. */
interface PhotoRules {
  max_bytes: number;
  smallest: number[];
  largest: number[];
}

interface Post {
  offer: string;
  name: string;
  fee: string;
  capacity: number | null;
  called_off: boolean;
  applications: number;
  approved: number;
  paid: number;
  details: Words;
}

interface Posts {
  posts: Post[];
  next: string | null;
}

interface Payment {
  payment: string;
  pay_url: string;
}

interface Refund {
  method: string;
  amount: string;
  currency: string;
  reason: string;
  status: string;
}

interface Choices {
  methods: string[];
  events: { offer: string; name: string; starts: string }[];
}

interface RefundQuote {
  fee: string;
  refund: string;
  currency: string;
}

interface ChangeWish {
  offer: string;
  class: string;
  from?: string;
  to?: string;
  train?: string;
  tickets?: string[];
  due?: string;
}

interface ChangeQuote {
  due: string;
  fee: string;
  currency: string;
  tickets: { replaces: string; price: string }[];
}

interface Invoice {
  requested_at: string;
  title: string;
  tax_id: string | null;
  email: string | null;
}

/** WeChat's browser adds it to the page, perhaps only after the page has loaded. */
declare const WeixinJSBridge: { invoke(call: string, argument: object, done: () => void): void } | undefined;
