-- Times are Unix seconds. Amounts are minor units of the order's currency.
-- `record` columns are what the server loads; the other columns repeat them for reports.
-- Text in keys is compared by its bytes, which no upgrade of the system's locales can change.

CREATE TABLE journal (
    -- The seller's code times 2^40, plus the batch's sequence number.
    id bigint PRIMARY KEY,
    seller text NOT NULL,
    checksum bigint NOT NULL,
    batch bytea NOT NULL,
    written_at timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (vacuum_truncate = false, toast.vacuum_truncate = false);
-- Compressing a batch would hold up its commit.
ALTER TABLE journal ALTER batch SET STORAGE EXTERNAL;

CREATE TABLE settings (
    name text COLLATE "C" PRIMARY KEY,
    value bytea NOT NULL
);

CREATE TABLE last_audit (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    at bigint NOT NULL,
    failure text
);

-- How far each seller's journal has been folded.
CREATE TABLE sellers (
    seller text COLLATE "C" PRIMARY KEY,
    code bigint NOT NULL UNIQUE,
    sequence bigint NOT NULL DEFAULT 0,
    time bigint NOT NULL DEFAULT 0,
    last_serial bigint NOT NULL DEFAULT 0,
    catalog_version bigint NOT NULL DEFAULT 0,
    catalog_blob bytea,
    -- The last order that was taken under an earlier catalog.
    catalog_after bigint,
    -- Of the batch `sequence`, and of the position and the catalog.
    batch_checksum bigint NOT NULL DEFAULT 0,
    checksum bigint NOT NULL DEFAULT 0,
    -- The sums of the checksums of its live orders, its live facts and its archived pools.
    orders_sum bigint NOT NULL DEFAULT 0,
    facts_sum bigint NOT NULL DEFAULT 0,
    pools_sum bigint NOT NULL DEFAULT 0,
    added bigint GENERATED ALWAYS AS IDENTITY
) WITH (fillfactor = 10);

CREATE TABLE blobs (
    seller text COLLATE "C" NOT NULL,
    hash bytea NOT NULL,
    -- It is deleted once a later catalog version than this has been folded.
    catalog_version bigint NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (seller, hash)
);

-- Each is sealed with a key that only its order's personal data has.
CREATE TABLE photos (
    seller text COLLATE "C" NOT NULL,
    hash bytea NOT NULL,
    stored_at bigint NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (seller, hash)
);
-- What is sealed cannot be compressed.
ALTER TABLE photos ALTER content SET STORAGE EXTERNAL;

CREATE TABLE orders (
    -- The seller's code times 2^40, plus the order's serial.
    id bigint PRIMARY KEY,
    seller text NOT NULL,
    number text NOT NULL,
    status text NOT NULL,
    placed_at bigint NOT NULL,
    currency text NOT NULL,
    total bigint NOT NULL,
    paid bigint NOT NULL,
    refunded bigint NOT NULL,
    flags text NOT NULL,
    checksum bigint NOT NULL,
    record bytea NOT NULL,
    personal bytea NOT NULL
);

-- The orders that belong in memory.
CREATE TABLE live_orders (
    id bigint PRIMARY KEY,
    seller text NOT NULL
);

-- Finds retired orders by the hash of a form id, or of a document with the secret. An ordinary
-- index on a random hash would touch a page for every insert; these stay in a few generations.
CREATE TABLE retired_keys (
    -- The order's id divided by 65,536.
    generation bigint NOT NULL,
    hash bigint NOT NULL,
    order_id bigint NOT NULL,
    seller text NOT NULL,
    PRIMARY KEY (generation, hash, order_id)
);

CREATE TABLE tickets (
    -- The order's id times 256, plus the ticket's index.
    id bigint PRIMARY KEY,
    order_id bigint GENERATED ALWAYS AS (id / 256) STORED,
    seller text NOT NULL,
    offer text NOT NULL,
    class text NOT NULL,
    state text NOT NULL,
    fare text NOT NULL,
    price bigint NOT NULL,
    seat text,
    from_stop text,
    to_stop text
);

CREATE TABLE ledger (
    order_id bigint NOT NULL,
    entry bigint NOT NULL,
    seller text NOT NULL,
    at bigint NOT NULL,
    debit text NOT NULL,
    credit text NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL,
    -- Null unless one side is the account `provider`.
    provider text,
    record bytea NOT NULL,
    PRIMARY KEY (order_id, entry)
);

-- Sold tickets of finished events whose orders have left memory.
CREATE TABLE archived_pools (
    seller text COLLATE "C" NOT NULL,
    offer text COLLATE "C" NOT NULL,
    pool text COLLATE "C" NOT NULL,
    sold bigint NOT NULL,
    checksum bigint NOT NULL,
    PRIMARY KEY (seller, offer, pool)
);

-- Staff's controls, keys, registrations, passes, draws, bank batches and events.
CREATE TABLE facts (
    seller text COLLATE "C" NOT NULL,
    kind text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    number bigint NOT NULL,
    -- False once it has left memory. Only draws and events are kept after that.
    live boolean NOT NULL,
    checksum bigint NOT NULL,
    record bytea NOT NULL,
    PRIMARY KEY (seller, kind, name, number)
);

CREATE INDEX live_facts ON facts (seller) WHERE live;

-- Finds orders for staff by the hash of a name, a document, a phone or a payment.
CREATE TABLE search_keys (
    -- As in `retired_keys`.
    generation bigint NOT NULL,
    hash bigint NOT NULL,
    order_id bigint NOT NULL,
    seller text NOT NULL,
    PRIMARY KEY (generation, hash, order_id)
);

-- How far each source of search keys has been read.
CREATE TABLE search_cursors (
    seller text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    through bigint NOT NULL,
    PRIMARY KEY (seller, name)
);

-- Staff accounts, sessions and other small things that live outside the engine.
CREATE TABLE entries (
    kind text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    value bytea NOT NULL,
    PRIMARY KEY (kind, name)
);

-- What staff did and saw.
CREATE TABLE access_log (
    id bigserial PRIMARY KEY,
    at bigint NOT NULL,
    seller text COLLATE "C",
    member text COLLATE "C" NOT NULL,
    action text NOT NULL,
    subject text COLLATE "C" NOT NULL,
    status bigint NOT NULL
);

CREATE INDEX access_by_seller ON access_log (seller, id);
CREATE INDEX access_by_member ON access_log (member, id);
CREATE INDEX access_by_subject ON access_log (subject, id);

-- The orders whose personal data is still to be erased: retired ones, and those that were asked for.
CREATE TABLE retained (
    id bigint PRIMARY KEY,
    seller text COLLATE "C" NOT NULL,
    -- When its last offer ended, or 0 if it was asked for.
    ended_at bigint NOT NULL
);

CREATE INDEX retained_by_end ON retained (seller, ended_at, id);

CREATE TABLE erased_orders (
    id bigint PRIMARY KEY,
    seller text NOT NULL
);

-- ANALYZE would keep samples of these, which no erasure reaches.
ALTER TABLE orders ALTER record SET STATISTICS 0, ALTER personal SET STATISTICS 0;
ALTER TABLE facts ALTER number SET STATISTICS 0, ALTER record SET STATISTICS 0;
ALTER TABLE retired_keys ALTER hash SET STATISTICS 0;
ALTER TABLE search_keys ALTER hash SET STATISTICS 0;
ALTER TABLE journal ALTER batch SET STATISTICS 0;
ALTER TABLE settings ALTER value SET STATISTICS 0;
