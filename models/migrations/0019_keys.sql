-- +goose Up

ALTER TABLE installation
    -- Names the one of master.key's keys with which everything is sealed.
    ADD COLUMN master_key_id       text NOT NULL DEFAULT '',
    -- The authority that is to take over, from the beginning of a rotation to its end.
    ADD COLUMN next_ca_certificate bytea,
    ADD COLUMN next_ca_sealed_key  bytea,
    ADD COLUMN next_ca_at          timestamptz,
    ADD COLUMN next_ca_by          text NOT NULL DEFAULT '',
    -- The fingerprints of those that were replaced or abandoned.
    ADD COLUMN former_cas          text[] NOT NULL DEFAULT '{}',
    ADD CHECK (num_nulls(next_ca_certificate, next_ca_sealed_key, next_ca_at) IN (0, 3));

-- Trusted is what tokens carry and agents pin. Known is all that this database has ever had.
CREATE VIEW authority_fingerprints AS
SELECT trusted, trusted || former_cas AS known FROM installation,
    array_remove(ARRAY[encode(sha256(ca_certificate), 'hex'), encode(sha256(next_ca_certificate), 'hex')], NULL) trusted;

-- A rotation of the master key waits until every server's file has the new one.
ALTER TABLE servers
    ADD COLUMN key_file text NOT NULL DEFAULT '',
    ADD COLUMN key_ids  text[] NOT NULL DEFAULT '{}';

-- An operation's parameters, until it ends.
ALTER TABLE actions ADD COLUMN sealed bytea;
UPDATE actions SET sealed = decode(plan->>'operation', 'base64'), plan = (plan::jsonb - 'operation')::json WHERE plan->>'operation' IS NOT NULL;

ALTER TABLE node_states
    -- The fingerprints that its agent pins, or null until it has said.
    ADD COLUMN authorities text[],
    -- The run of an agent that has the latest session, and whether it had to take that back from another.
    ADD COLUMN instance    uuid,
    ADD COLUMN contested   boolean NOT NULL DEFAULT false;

-- A node has a row once its credential has been rotated or revoked, or is to be.
CREATE TABLE node_credentials (
    node_id    uuid PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    -- The hash with which its agent enrolled, which tells one installation from the next.
    first_hash bytea NOT NULL,
    asked_at   timestamptz,
    rotated_at timestamptz,
    revoked_at timestamptz
);
CREATE INDEX node_credentials_asked ON node_credentials (node_id) WHERE asked_at IS NOT NULL;

-- Other machines that have come with a node's credential, and are refused.
CREATE TABLE node_copies (
    node_id    uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    instance   uuid NOT NULL,
    hostname   text NOT NULL,
    address    text NOT NULL,
    noticed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (node_id, instance)
);
