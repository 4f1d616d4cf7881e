-- +goose Up

CREATE TABLE installation (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- A restore raises the epoch, which tells this history from the one it replaced.
    epoch          bigint NOT NULL DEFAULT 1,
    set_up_at      timestamptz,
    ca_certificate bytea,
    ca_sealed_key  bytea,
    frozen_at      timestamptz,
    frozen_by      text NOT NULL DEFAULT '',
    frozen_reason  text NOT NULL DEFAULT ''
);
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE domains (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX domains_name ON domains (lower(name));
INSERT INTO domains (id, name) VALUES (gen_random_uuid(), 'default');

CREATE TABLE tokens (
    id           uuid PRIMARY KEY,
    domain_id    uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    -- A sign-in link or session ends with the token that it came from.
    parent_id    uuid REFERENCES tokens ON DELETE CASCADE,
    kind         text NOT NULL CHECK (kind IN ('api', 'join', 'link', 'session')),
    name         text NOT NULL,
    hash         bytea NOT NULL UNIQUE,
    permissions  text[] NOT NULL,
    tags         text[] NOT NULL,
    allowed_tags text[] NOT NULL,
    max_uses     integer NOT NULL,
    uses         integer NOT NULL DEFAULT 0,
    expires_at   timestamptz,
    last_used_at timestamptz,
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    CHECK (max_uses = 0 OR uses <= max_uses)
);
CREATE INDEX tokens_domain ON tokens (domain_id, kind);
CREATE INDEX tokens_parent ON tokens (parent_id);

-- Events outlive what they speak of, so they hold names and no foreign keys.
CREATE TABLE events (
    id           bigserial,
    time         timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Ids commit out of order. Readers follow the log by transaction instead.
    xid          xid8 NOT NULL DEFAULT pg_current_xact_id(),
    domain_id    uuid NOT NULL,
    level        text NOT NULL,
    kind         text NOT NULL,
    actor        text NOT NULL,
    actor_kind   text NOT NULL,
    subject_id   uuid,
    subject_name text NOT NULL,
    node_id      uuid,
    node_name    text NOT NULL,
    message      text NOT NULL,
    diff         text NOT NULL
) PARTITION BY RANGE (time);
CREATE INDEX events_domain ON events (domain_id, time, id);
CREATE INDEX events_node ON events (node_id, time, id) WHERE node_id IS NOT NULL;
CREATE INDEX events_subject ON events (subject_id) WHERE subject_id IS NOT NULL;
CREATE INDEX events_xid ON events (xid);
