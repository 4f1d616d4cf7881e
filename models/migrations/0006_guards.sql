-- +goose Up

-- A pause that is over stays for as long as its node could still hold it, to tell the node so.
CREATE TABLE pauses (
    node_id    uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    id         uuid NOT NULL,
    domain_id  uuid NOT NULL,
    path       text NOT NULL,
    reason     text NOT NULL,
    author     text NOT NULL,
    origin     text NOT NULL CHECK (origin IN ('node', 'server')),
    delivered  boolean NOT NULL,
    created_at timestamptz NOT NULL,
    ends_at    timestamptz NOT NULL,
    -- Set once its end is on the timeline.
    over       boolean NOT NULL DEFAULT false,
    PRIMARY KEY (node_id, id)
);
CREATE INDEX pauses_open ON pauses (ends_at) WHERE NOT over;

ALTER TABLE assignments
    ADD COLUMN restless   text[] NOT NULL DEFAULT '{}',
    ADD COLUMN clash      text NOT NULL DEFAULT '',
    -- Moves with checked_at. An index would make each of those writes dearer.
    ADD COLUMN overdue_at timestamptz;

ALTER TABLE reports
    ADD COLUMN held     text NOT NULL DEFAULT '',
    ADD COLUMN restless text[] NOT NULL DEFAULT '{}',
    ADD COLUMN clash    text NOT NULL DEFAULT '';

CREATE OR REPLACE VIEW node_readings AS
SELECT n.id, n.domain_id, n.name, n.status, n.status_reason, n.cluster_id, n.index, n.role,
       n.physical_id, n.metadata, n.tags, n.address, n.os, n.version, n.created_at, n.updated_at,
       s.compliance, s.observe, s.presence_at,
       COALESCE(s.server_id = ANY (ARRAY(SELECT id FROM servers WHERE lease_until > now())), false) AS online,
       EXISTS (SELECT FROM pauses WHERE node_id = n.id AND NOT over AND ends_at > now()) AS paused,
       EXISTS (SELECT FROM assignments WHERE node_id = n.id AND revision IS NOT NULL AND overdue_at < now()) AS overdue,
       EXISTS (SELECT FROM assignments WHERE node_id = n.id AND restless <> '{}') AS restless
FROM nodes n
JOIN node_states s ON s.node_id = n.id;

-- One row for each kind of inventory that a node has sent.
CREATE TABLE inventories (
    node_id    uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    kind       text NOT NULL,
    hash       text NOT NULL,
    note       text NOT NULL,
    items      integer NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (node_id, kind)
);

-- Each thing is stored once, however many nodes have it. Its id is a digest of the rest.
CREATE TABLE inventory_items (
    id        uuid PRIMARY KEY,
    domain_id uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    kind      text NOT NULL,
    name      text NOT NULL,
    version   text NOT NULL,
    manager   text NOT NULL,
    details   jsonb NOT NULL
);
CREATE INDEX inventory_items_name ON inventory_items (domain_id, lower(name));

-- A key to the items would have every upload lock rows that the whole fleet shares.
CREATE TABLE node_items (
    node_id uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    item_id uuid NOT NULL,
    PRIMARY KEY (node_id, item_id)
);
CREATE INDEX node_items_item ON node_items (item_id);
