-- Times are Unix seconds. Amounts are minor units of the order's currency.
-- `record` columns are what the server loads; the other columns repeat them for reports.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;

-- How far each seller's journal has been folded.
CREATE TABLE sellers (
    seller TEXT PRIMARY KEY,
    code INTEGER NOT NULL UNIQUE,
    sequence INTEGER NOT NULL DEFAULT 0,
    time INTEGER NOT NULL DEFAULT 0,
    last_serial INTEGER NOT NULL DEFAULT 0,
    catalog_version INTEGER NOT NULL DEFAULT 0,
    catalog_blob BLOB,
    -- Of the batch `sequence`, and of the position and the catalog.
    batch_checksum INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER NOT NULL DEFAULT 0,
    -- The sums of the checksums of its live orders, its live facts and its archived pools.
    orders_sum INTEGER NOT NULL DEFAULT 0,
    facts_sum INTEGER NOT NULL DEFAULT 0,
    pools_sum INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE blobs (
    seller TEXT NOT NULL,
    hash BLOB NOT NULL,
    -- It is deleted once a later catalog version than this has been folded.
    catalog_version INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (seller, hash)
) STRICT;

-- Each is sealed with a key that only its order's personal data has.
CREATE TABLE photos (
    seller TEXT NOT NULL,
    hash BLOB NOT NULL,
    stored_at INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (seller, hash)
) STRICT;

CREATE TABLE orders (
    -- The seller's code times 2^40, plus the order's serial.
    id INTEGER PRIMARY KEY,
    seller TEXT NOT NULL,
    number TEXT NOT NULL,
    status TEXT NOT NULL,
    placed_at INTEGER NOT NULL,
    currency TEXT NOT NULL,
    total INTEGER NOT NULL,
    paid INTEGER NOT NULL,
    refunded INTEGER NOT NULL,
    flags TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    record BLOB NOT NULL,
    personal BLOB NOT NULL
) STRICT;

-- The orders that belong in memory.
CREATE TABLE live_orders (
    id INTEGER PRIMARY KEY,
    seller TEXT NOT NULL
) STRICT;

-- Finds retired orders by the hash of a form id, or of a document with the secret. An ordinary
-- index on a random hash would touch a page for every insert; these stay in a few generations.
CREATE TABLE retired_keys (
    -- The order's id divided by 65,536.
    generation INTEGER NOT NULL,
    hash INTEGER NOT NULL,
    order_id INTEGER NOT NULL,
    seller TEXT NOT NULL,
    PRIMARY KEY (generation, hash, order_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE tickets (
    -- The order's id times 256, plus the ticket's index.
    id INTEGER PRIMARY KEY,
    order_id INTEGER GENERATED ALWAYS AS (id / 256) VIRTUAL,
    seller TEXT NOT NULL,
    offer TEXT NOT NULL,
    class TEXT NOT NULL,
    state TEXT NOT NULL,
    fare TEXT NOT NULL,
    price INTEGER NOT NULL,
    seat TEXT,
    from_stop TEXT,
    to_stop TEXT
) STRICT;

CREATE TABLE ledger (
    order_id INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    seller TEXT NOT NULL,
    at INTEGER NOT NULL,
    debit TEXT NOT NULL,
    credit TEXT NOT NULL,
    amount INTEGER NOT NULL,
    currency TEXT NOT NULL,
    -- Null unless one side is the account `provider`.
    provider TEXT,
    record BLOB NOT NULL,
    PRIMARY KEY (order_id, entry)
) STRICT, WITHOUT ROWID;

-- Sold tickets of finished events whose orders have left memory.
CREATE TABLE archived_pools (
    seller TEXT NOT NULL,
    offer TEXT NOT NULL,
    pool TEXT NOT NULL,
    sold INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (seller, offer, pool)
) STRICT, WITHOUT ROWID;

-- Finds orders for staff by the hash of a name, a document, a phone or a payment.
CREATE TABLE search_keys (
    -- As in `retired_keys`.
    generation INTEGER NOT NULL,
    hash INTEGER NOT NULL,
    order_id INTEGER NOT NULL,
    seller TEXT NOT NULL,
    PRIMARY KEY (generation, hash, order_id)
) STRICT, WITHOUT ROWID;

-- How far each source of search keys has been read.
CREATE TABLE search_cursors (
    seller TEXT NOT NULL,
    name TEXT NOT NULL,
    through INTEGER NOT NULL,
    PRIMARY KEY (seller, name)
) STRICT, WITHOUT ROWID;

-- Staff accounts, sessions and other small things that live outside the engine.
CREATE TABLE entries (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT;

-- What staff did and saw.
CREATE TABLE access_log (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    seller TEXT,
    member TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    status INTEGER NOT NULL
) STRICT;

CREATE INDEX access_by_seller ON access_log (seller);
CREATE INDEX access_by_member ON access_log (member);
CREATE INDEX access_by_subject ON access_log (subject);

-- The orders whose personal data is still to be erased: retired ones, and those that were asked for.
CREATE TABLE retained (
    id INTEGER PRIMARY KEY,
    seller TEXT NOT NULL,
    -- When its last offer ended, or 0 if it was asked for.
    ended_at INTEGER NOT NULL
) STRICT;

CREATE INDEX retained_by_end ON retained (seller, ended_at);

CREATE TABLE erased_orders (
    id INTEGER PRIMARY KEY,
    seller TEXT NOT NULL
) STRICT;
