// The types of the offline form, beside those that it shares with the page in page.d.ts.

/** What the server wrote into the file. */
interface Sale {
  server: string;
  seller: string;
  support: string | null;
  offer: Offer & { ride: (Trip & { from: string; to: string }) | null; asks_age: boolean; presale_opens: string | null };
  /** Methods, with their labels in English and Chinese. */
  ways: [string, [string, string]][];
}

/** What the browser keeps for the file. */
interface Saved {
  draft?: Words;
  people?: number;
  chinese?: boolean;
  clockOffset?: number;
  formId?: string;
  secret?: string;
  /** Set from the moment when the buyer asks for it to be sent. */
  body?: Form;
  opens?: string | null;
  order?: Order;
  /** The order is that of a form which was changed afterwards. */
  isEarlier?: boolean;
}
