-- +goose Up

-- The hardware behind a node that boots from the network. It is written under its node's lock.
CREATE TABLE machines (
    node_id       uuid PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    domain_id     uuid NOT NULL,
    -- Its identity, without placeholders.
    uuid          text NOT NULL,
    serial        text NOT NULL,
    macs          text[] NOT NULL,
    declared      json,
    -- As discovery last read them.
    disks         json,
    stage         text NOT NULL,
    boot_mac      text NOT NULL,
    registered    boolean NOT NULL,
    seen_at       timestamptz,
    boot_mode     text NOT NULL,
    -- What it is told at its next check-in.
    command       text NOT NULL,
    hostname      text NOT NULL,
    installed_at  timestamptz,
    installed_on  text[] NOT NULL,
    locked        boolean NOT NULL,
    -- The disks that one install may overwrite.
    granted       text[] NOT NULL,
    -- Each disk as it was when it was last granted or written.
    pinned        json,
    granted_by    text NOT NULL,
    granted_until timestamptz,
    -- What its BMC is yet to be asked, and what that last said.
    power_wanted  text[] NOT NULL,
    power         text NOT NULL,
    version       integer NOT NULL
);
CREATE INDEX machines_uuid ON machines (uuid) WHERE uuid <> '';
CREATE INDEX machines_serial ON machines (lower(serial)) WHERE serial <> '';
CREATE INDEX machines_macs ON machines USING gin (macs);
CREATE UNIQUE INDEX machines_hostname ON machines (domain_id, hostname) WHERE hostname <> '';
CREATE INDEX machines_power ON machines (domain_id) WHERE power_wanted <> '{}';

-- A machine that may or may not be one of some nodes. Its id is a digest of its identity.
CREATE TABLE identity_conflicts (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    uuid       text NOT NULL,
    serial     text NOT NULL,
    macs       text[] NOT NULL,
    candidates json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- A node's latest install or erasure, through all its attempts.
CREATE TABLE installs (
    id              uuid PRIMARY KEY,
    node_id         uuid NOT NULL UNIQUE REFERENCES nodes ON DELETE CASCADE,
    active_model_id uuid REFERENCES active_models ON DELETE CASCADE,
    step_number     integer NOT NULL,
    kind            text NOT NULL,
    plan            json NOT NULL,
    hostname        text NOT NULL,
    state           text NOT NULL,
    state_at        timestamptz NOT NULL,
    reason          text NOT NULL,
    ticket          bytea UNIQUE,
    disks           text[] NOT NULL,
    -- Until then, those disks hold nothing but this install's own work, and a later attempt may overwrite them.
    owned_until     timestamptz,
    -- The signatures that those disks had when a person allowed them to be overwritten.
    named           text[] NOT NULL,
    -- Set once a token has been served. The install is done when the node's credential is no longer this one.
    invited         boolean NOT NULL,
    credential      bytea,
    -- Whether this attempt's answer file has been served, and whether the machine has been sent to its disk since.
    served          boolean NOT NULL,
    tried_disk      boolean NOT NULL,
    done            bigint NOT NULL,
    total           bigint NOT NULL,
    lines           integer NOT NULL
);
CREATE INDEX installs_model ON installs (active_model_id);

-- A request to reboot is for one boot, so that sending it again cannot reboot the next.
ALTER TABLE requests ADD COLUMN boot_id text;

CREATE VIEW machine_readings AS
SELECT m.node_id AS id, m.domain_id, n.name, n.tags, n.online, n.enrolled, m.uuid, m.serial, m.macs, m.declared, COALESCE(m.disks, '[]') AS disks,
       CASE WHEN n.online THEN 'running' WHEN m.stage = 'discovery' AND m.seen_at < now() - interval '2 minutes' THEN 'away' ELSE m.stage END AS stage,
       m.seen_at, m.boot_mode, m.hostname, m.installed_at, m.locked, m.power, m.version, n.created_at,
       CASE WHEN m.granted_until > now() THEN m.granted ELSE '{}' END AS granted, m.granted_by, m.granted_until,
       COALESCE(i.state, '') AS install_state,
       CASE WHEN i.id IS NOT NULL THEN json_build_object('kind', i.kind, 'state', i.state, 'reason', i.reason, 'disks', i.disks, 'done', i.done, 'total', i.total,
           'revocable', i.state IN ('waiting', 'cleared', 'booted') AND coalesce(i.owned_until > now(), false)) END AS install
FROM machines m JOIN node_readings n ON n.id = m.node_id LEFT JOIN installs i ON i.node_id = m.node_id;
