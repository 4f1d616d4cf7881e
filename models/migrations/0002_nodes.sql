-- +goose Up

CREATE TABLE servers (
    id          uuid PRIMARY KEY,
    lease_until timestamptz NOT NULL
);

CREATE TABLE nodes (
    id              uuid PRIMARY KEY,
    domain_id       uuid NOT NULL REFERENCES domains,
    name            text NOT NULL,
    status          text NOT NULL,
    status_reason   text NOT NULL,
    cluster_id      uuid,
    index           integer NOT NULL DEFAULT -1,
    role            text NOT NULL DEFAULT '',
    physical_id     text NOT NULL DEFAULT '',
    metadata        json NOT NULL DEFAULT '{}',
    credential_hash bytea UNIQUE,
    -- Copies from node_tags and node_facts, for lists.
    tags            text[] NOT NULL DEFAULT '{}',
    address         text NOT NULL DEFAULT '',
    os              text NOT NULL DEFAULT '',
    -- Rises with each edit of the name or metadata, so that a stale form is noticed.
    version         integer NOT NULL DEFAULT 1,
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX nodes_name ON nodes (domain_id, lower(name), id);
CREATE INDEX nodes_tags ON nodes USING gin (tags);

-- What changes often, kept narrow. Whoever writes anything about a node first
-- locks its row here, in id order.
CREATE TABLE node_states (
    node_id        uuid PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    domain_id      uuid NOT NULL,
    session        bigint NOT NULL DEFAULT 0,
    server_id      uuid,
    presence_at    timestamptz,
    observe        boolean NOT NULL DEFAULT false,
    compliance     text NOT NULL DEFAULT 'Unknown',
    report_stream  uuid,
    report_seq     bigint NOT NULL DEFAULT 0,
    -- Set while the node's configurations have yet to follow a change to it.
    targets_due_at timestamptz
) WITH (fillfactor = 70);
CREATE INDEX node_states_targets_due ON node_states (domain_id, node_id) WHERE targets_due_at IS NOT NULL;

CREATE TABLE node_facts (
    node_id uuid PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    hash    text NOT NULL,
    facts   jsonb NOT NULL
);

CREATE TABLE node_tags (
    node_id    uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    tag        text NOT NULL,
    source     text NOT NULL CHECK (source IN ('person', 'token', 'agent', 'rule')),
    given_by   text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (node_id, tag, source)
);

-- Tells every server whose manifest to work out again. Null means all nodes.
CREATE TABLE node_notices (
    xid        xid8 NOT NULL DEFAULT pg_current_xact_id(),
    node_ids   uuid[],
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX node_notices_xid ON node_notices (xid);

CREATE VIEW node_readings AS
SELECT n.id, n.domain_id, n.name, n.status, n.status_reason, n.cluster_id, n.index, n.role,
       n.physical_id, n.metadata, n.tags, n.address, n.os, n.version, n.created_at, n.updated_at,
       s.compliance, s.observe, s.presence_at,
       COALESCE(s.server_id = ANY (ARRAY(SELECT id FROM servers WHERE lease_until > now())), false) AS online
FROM nodes n
JOIN node_states s ON s.node_id = n.id;
