-- Its one row holds what all nodes share.
CREATE TABLE cluster (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    -- A running node that knows fewer migrations than this stops.
    oldest_schema integer NOT NULL,
    test_clock_ms bigint NOT NULL DEFAULT 0
);
INSERT INTO cluster (oldest_schema) VALUES (2);

-- A node also holds the advisory lock with its id, which ends with its connection.
CREATE TABLE nodes (
    id bigint PRIMARY KEY,
    name text NOT NULL,
    rank smallint NOT NULL,
    elsewhere integer NOT NULL,
    seen_at timestamptz NOT NULL
) WITH (fillfactor = 10);

CREATE TABLE leases (
    seller text COLLATE "C" PRIMARY KEY,
    code bigint NOT NULL,
    epoch bigint NOT NULL DEFAULT 0,
    holder bigint,
    renewed_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 10, vacuum_truncate = false);

-- Commands on their way to a seller's writer, many in each parcel.
CREATE TABLE inbox (
    id bigint PRIMARY KEY,
    seller text COLLATE "C" NOT NULL,
    posted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Whether its forms have been answered 202.
    is_promised boolean NOT NULL DEFAULT false,
    content bytea NOT NULL,
    -- The transaction that posted it. See `inbox_floor`.
    posted_by bigint NOT NULL DEFAULT pg_current_xact_id()::text::bigint
) WITH (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000,
    vacuum_truncate = false, toast.vacuum_truncate = false
);
ALTER TABLE inbox ALTER content SET STORAGE EXTERNAL, ALTER content SET STATISTICS 0;
CREATE INDEX ON inbox (seller, posted_by);

-- The parcels that a batch consumed, and the answer to each.
ALTER TABLE journal ADD parcels bigint[], ADD answers bytea[];
ALTER TABLE journal ALTER answers SET STORAGE EXTERNAL, ALTER answers SET STATISTICS 0;

CREATE FUNCTION now_ms() RETURNS bigint
LANGUAGE sql AS $$ SELECT (date_part('epoch', clock_timestamp()) * 1000)::bigint $$;

-- It counts to the same moment all through a statement, so that ages can be compared.
CREATE FUNCTION microseconds_since(moment timestamptz) RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT (date_part('epoch', statement_timestamp() - moment) * 1000000)::bigint
$$;

-- The last batch in the journal of the seller with this code.
CREATE FUNCTION head_of(code bigint) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((
        SELECT id FROM journal WHERE id >= code << 40 AND id < (code + 1) << 40
        ORDER BY id DESC LIMIT 1
    ) - (code << 40), 0);
END
$$;

-- Where the next listing of the inbox can start, given the lowest `posted_by` in this one. No parcel
-- that commits later can be below it. While any long snapshot is open, deleted parcels cannot be
-- cleared, and a listing from the very start would have to pass them all.
CREATE FUNCTION inbox_floor(lowest bigint) RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT least(lowest, pg_snapshot_xmin(pg_current_snapshot())::text::bigint)
$$;

CREATE FUNCTION is_alive(node bigint, heard_at timestamptz, lease_ms bigint) RETURNS boolean
LANGUAGE sql AS $$
    SELECT CASE
        WHEN node IS NULL OR heard_at < clock_timestamp() - lease_ms * interval '1 ms' THEN false
        ELSE NOT pg_try_advisory_xact_lock_shared(node)
    END
$$;

-- The timeouts let the caller see whether a frozen node is in the way. They end with the function,
-- and so cannot cancel the commit.
CREATE FUNCTION attend(node bigint) RETURNS void
LANGUAGE sql SET lock_timeout = '200ms' AS $$ SELECT pg_advisory_lock(node) $$;

CREATE FUNCTION take_lease(_seller text, _node bigint, _lease_ms bigint) RETURNS bigint
LANGUAGE sql SET lock_timeout = '200ms' AS $$
    UPDATE leases SET epoch = epoch + 1, holder = _node, renewed_at = clock_timestamp()
    WHERE seller = _seller AND (holder = _node OR NOT is_alive(holder, renewed_at, _lease_ms))
    RETURNING epoch
$$;

-- Makes this transaction wait for the standby, which then has all that the transaction has read.
CREATE FUNCTION confirm(is_needed boolean) RETURNS boolean
LANGUAGE sql AS $$
    SELECT CASE WHEN is_needed THEN pg_logical_emit_message(true, 'onsale', '') IS NOT NULL
        ELSE false END
$$;

-- False if another seller has the code. It looks before it inserts, since an insert that meets a row
-- waits for whoever is changing that.
CREATE FUNCTION add_seller(_seller text, _code bigint) RETURNS boolean
LANGUAGE sql AS $$
    INSERT INTO sellers (seller, code) SELECT _seller, _code
    WHERE NOT EXISTS (SELECT FROM sellers WHERE seller = _seller) ON CONFLICT DO NOTHING;

    INSERT INTO leases (seller, code) SELECT seller, code FROM sellers
    WHERE seller = _seller AND NOT EXISTS (SELECT FROM leases WHERE seller = _seller)
    ON CONFLICT DO NOTHING;

    SELECT confirm(true) AND EXISTS (SELECT FROM sellers WHERE seller = _seller);
$$;

-- Says whether the caller is the seller's writer and, if so, appends its batch, if it has one.
-- Locking the lease makes a takeover wait for this commit, or this find the new epoch.
CREATE FUNCTION append(
    _seller text, _epoch bigint, _sequence bigint, _id bigint, _checksum bigint, _batch bytea,
    _parcels bigint[], _were_promised boolean[], _answers bytea[]
) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    _lease leases;
    _taken bigint[];
BEGIN
    IF _batch IS NULL THEN
        RETURN EXISTS (SELECT FROM leases WHERE seller = _seller AND epoch = _epoch);
    END IF;

    SELECT * INTO _lease FROM leases WHERE seller = _seller AND epoch = _epoch FOR NO KEY UPDATE;
    IF NOT FOUND OR head_of(_lease.code) <> _sequence - 1 THEN
        RETURN false;
    END IF;

    -- Not every time, since each update leaves a dead row behind.
    IF microseconds_since(_lease.renewed_at) NOT BETWEEN 0 AND 300000 THEN
        UPDATE leases SET renewed_at = clock_timestamp() WHERE seller = _seller;
    END IF;

    IF cardinality(_parcels) > 0 THEN
        -- A parcel that is locked is being promised, and so has to be decided as that.
        WITH deleted AS (
            DELETE FROM inbox WHERE id = ANY (ARRAY(
                SELECT id FROM inbox
                WHERE id = ANY (_parcels)
                    AND is_promised = _were_promised[array_position(_parcels, id)]
                FOR UPDATE SKIP LOCKED
            )) RETURNING id
        )
        SELECT array_agg(id), array_agg(_answers[array_position(_parcels, id)])
        INTO _taken, _answers FROM deleted;
    END IF;

    INSERT INTO journal (id, seller, checksum, batch, parcels, answers)
    VALUES (_id, _seller, _checksum, _batch, _taken, _answers);
    RETURN true;
END
$$;
