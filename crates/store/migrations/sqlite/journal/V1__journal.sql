CREATE TABLE journal (
    -- The seller's code times 2^40, plus the batch's sequence number.
    id INTEGER PRIMARY KEY,
    seller TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    batch BLOB NOT NULL
) STRICT;
