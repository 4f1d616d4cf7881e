-- +goose Up

CREATE TABLE secrets (
    id          uuid PRIMARY KEY,
    domain_id   uuid NOT NULL REFERENCES domains,
    name        text NOT NULL,
    description text NOT NULL,
    version     integer NOT NULL,
    hash        text NOT NULL,
    updated_by  text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    updated_at  timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX secrets_name ON secrets (domain_id, lower(name));

-- Revisions name values by hash, so old ones stay for nodes that are behind, and for rollbacks.
CREATE TABLE secret_values (
    hash      text PRIMARY KEY,
    secret_id uuid NOT NULL REFERENCES secrets ON DELETE CASCADE,
    sealed    bytea NOT NULL
);
CREATE INDEX secret_values_secret ON secret_values (secret_id);

CREATE VIEW secret_uses AS
SELECT c.domain_id, jsonb_object_keys(r.secrets) AS secret, c.name AS configuration
FROM configurations c JOIN revisions r ON r.configuration_id = c.id
WHERE r.secrets <> '{}' AND (r.number IN (c.revision, c.stable)
    OR EXISTS (SELECT FROM assignments WHERE (configuration_id, revision) = (c.id, r.number)));

-- A configuration's latest change. It is written under the lock on the domain's definitions.
CREATE TABLE rollouts (
    configuration_id uuid PRIMARY KEY REFERENCES configurations ON DELETE CASCADE,
    domain_id        uuid NOT NULL,
    revision         integer NOT NULL,
    from_revision    integer NOT NULL,
    state            text NOT NULL CHECK (state IN ('running', 'halted', 'complete')),
    rolled_back      boolean NOT NULL,
    reason           text NOT NULL,
    batch            integer NOT NULL,
    -- Cleared when it comes, or when a person starts the roll-out early.
    start_at         timestamptz,
    due_at           timestamptz,
    created_at       timestamptz NOT NULL DEFAULT now(),
    updated_at       timestamptz NOT NULL DEFAULT now(),
    CHECK (state <> 'running' OR due_at IS NOT NULL)
);
CREATE INDEX rollouts_due ON rollouts (due_at) WHERE due_at IS NOT NULL;

-- The targets that have gone in a batch. A deleted node's failure still counts, so there is no key to it.
CREATE TABLE rollout_nodes (
    configuration_id uuid NOT NULL REFERENCES rollouts ON DELETE CASCADE,
    node_id          uuid NOT NULL,
    node_name        text NOT NULL,
    batch            integer NOT NULL,
    grouped_by       text NOT NULL,
    state            text NOT NULL,
    message          text NOT NULL,
    sent_at          timestamptz NOT NULL,
    compliant_at     timestamptz,
    request_id       uuid,
    PRIMARY KEY (configuration_id, node_id)
);

CREATE TABLE runs (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    kind       text NOT NULL,
    subject    text NOT NULL,
    author     text NOT NULL,
    targets    integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);

-- One-off requests. Whichever server holds a node's session sends those that are open.
CREATE TABLE requests (
    id               uuid PRIMARY KEY,
    node_id          uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    run_id           uuid REFERENCES runs ON DELETE CASCADE,
    kind             text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration    text NOT NULL,
    repair           boolean NOT NULL,
    hashes           text[] NOT NULL,
    created_at       timestamptz NOT NULL DEFAULT now(),
    expires_at       timestamptz NOT NULL,
    answer           json,
    -- Alike for two answers that say the same.
    digest           text
);
CREATE INDEX requests_node ON requests (node_id);
CREATE INDEX requests_run ON requests (run_id) WHERE run_id IS NOT NULL;
