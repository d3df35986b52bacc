// What the routes under /v1/live answer.

export type Figures = Record<'sold' | 'held' | 'held_back' | 'queued' | 'entries' | 'waiting' | 'passes', number> & { available: number | null };
export type Summary = { id: string; kind: string; name: string; ends: string[] | null; starts: string | null; state: string; figures: Figures };
export type Stop = { name: string; at: string };
export type Class = {
  id: string;
  name: string;
  size: number | null;
  numbered: boolean;
  counts: { sold: number; held: number; available: number; held_back: number; loads: number[] } | null;
  waves: { id: string; size: number; at: string | null }[];
  reserve: number;
  reserve_released: number;
};
export type Draw = { stage: string; closes: string; entries: number; source: string; sealed_at: string | null };
export type Offer = Summary & {
  within: { id: string; name: string } | null;
  paused: boolean;
  suspended: boolean;
  sale_opens: string | null;
  draw: Draw | null;
  stops: Stop[];
  classes: Class[];
};
export type Seat = { label: string; section: number; row: number; bench: number; point: number[] | null; taken: number[][] };
export type Counts = Record<string, number>;
export type Work = Record<'forms' | 'forms_of_no_seller' | 'stored_forms' | 'payments', Counts> & {
  name: string;
  clustered: boolean;
  writer: boolean;
  uptime_ms: number;
  batches: { up_to_seconds: number; count: number }[];
  alerts: { name: string; since: string; detail: string }[];
};
