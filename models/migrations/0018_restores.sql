-- +goose Up

-- Signs what each agent is given to show who it was, should a restore forget it.
ALTER TABLE installation ADD COLUMN voucher_key bytea NOT NULL DEFAULT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid());

-- Set by a restore, until the members are found to be as the database has them, or a person recovers the cluster.
ALTER TABLE clusters ADD COLUMN restored boolean NOT NULL DEFAULT false;

CREATE TABLE last_backup (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    made_at  timestamptz NOT NULL,
    host     text NOT NULL,
    file     text NOT NULL,
    bytes    bigint NOT NULL
);

-- What happened between backup_at and restored_at is lost. A restore is open until an admin resumes.
CREATE TABLE restores (
    epoch       bigint PRIMARY KEY,
    backup_at   timestamptz NOT NULL,
    restored_at timestamptz NOT NULL DEFAULT now(),
    moved       boolean NOT NULL,
    open        boolean NOT NULL DEFAULT true
);
CREATE UNIQUE INDEX restores_open ON restores (open) WHERE open;

-- What the latest restore stopped or took back.
CREATE TABLE interruptions (
    domain_id uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    noun      text NOT NULL,
    id        uuid NOT NULL,
    name      text NOT NULL,
    detail    text NOT NULL,
    PRIMARY KEY (noun, id)
);

-- What each agent says that it enforces, while a restore is open.
CREATE TABLE holdings (
    node_id        uuid PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    removed        boolean NOT NULL,
    -- Null, with tags and metadata, for one that has never had a manifest.
    name           text,
    tags           text[],
    metadata       jsonb,
    configurations jsonb NOT NULL,
    supervision    text NOT NULL,
    plugins        text NOT NULL
);

-- Agents whose credentials a restore has forgotten. The id is that of the node which each was, and may not exist.
CREATE TABLE strangers (
    id              uuid PRIMARY KEY,
    domain_id       uuid NOT NULL,
    name            text NOT NULL,
    credential_hash bytea NOT NULL,
    vouched_at      timestamptz NOT NULL,
    address         text NOT NULL,
    seen_at         timestamptz NOT NULL DEFAULT now(),
    -- Its node has been bound to a model since. Until then, nobody knows which it has been through.
    bound           boolean NOT NULL DEFAULT false,
    -- It has been admitted or dismissed.
    decided         boolean NOT NULL DEFAULT false
);
