-- The last order that was taken under an earlier catalog.
ALTER TABLE sellers ADD COLUMN catalog_after INTEGER;

-- Staff's controls, keys, registrations, passes, draws, bank batches and events.
CREATE TABLE facts (
    seller TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    number INTEGER NOT NULL,
    -- 0 once it has left memory. Only draws and events are kept after that.
    live INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    record BLOB NOT NULL,
    UNIQUE (seller, kind, name, number)
) STRICT;

CREATE INDEX live_facts ON facts (seller) WHERE live;
