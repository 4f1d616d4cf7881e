-- +goose Up

-- What the agent said of itself when it last connected. Null for one that is older than operations.
ALTER TABLE node_states ADD COLUMN abilities jsonb;

-- It is written under the lock on the domain's operations.
CREATE TABLE operations (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    kind       text NOT NULL,
    name       text NOT NULL,
    spec       json NOT NULL,
    -- What goes to the agents with each request, unless it is a reboot.
    chore      json,
    -- An upgrade is to an image, or else to a server's binary for a platform.
    image_id   uuid,
    platform   text NOT NULL,
    state      text NOT NULL CHECK (state IN ('running', 'halted', 'cancelling', 'complete', 'failed', 'cancelled')),
    reason     text NOT NULL,
    author     text NOT NULL,
    batch      integer NOT NULL,
    created_at timestamptz NOT NULL,
    ended_at   timestamptz,
    CHECK ((ended_at IS NULL) = (state IN ('running', 'halted', 'cancelling')))
);
CREATE INDEX operations_domain ON operations (domain_id, created_at);
CREATE INDEX operations_open ON operations (domain_id) WHERE ended_at IS NULL;

-- The nodes as they were chosen. A deleted node's result stays, so there is no key to it.
CREATE TABLE operation_nodes (
    operation_id uuid NOT NULL REFERENCES operations ON DELETE CASCADE,
    node_id      uuid NOT NULL,
    node_name    text NOT NULL,
    grouped_by   text NOT NULL,
    state        text NOT NULL DEFAULT 'pending',
    batch        integer NOT NULL DEFAULT 0,
    message      text NOT NULL DEFAULT '',
    started_at   timestamptz,
    -- Since when it has seemed well, for the pause.
    well_at      timestamptz,
    ended_at     timestamptz,
    -- For a reboot: the boot that it ends, and the configurations that had drifted in that.
    boot_id      text NOT NULL DEFAULT '',
    drifted      text[] NOT NULL DEFAULT '{}',
    -- The agent's latest outcome. The digest is that of the output.
    ending       text NOT NULL DEFAULT '',
    said         text NOT NULL DEFAULT '',
    exit_status  integer,
    output       text NOT NULL DEFAULT '',
    digest       text NOT NULL DEFAULT '',
    PRIMARY KEY (operation_id, node_id)
);
CREATE INDEX operation_nodes_node ON operation_nodes (node_id);
CREATE INDEX operation_nodes_working ON operation_nodes (operation_id, node_id) WHERE state = 'working';

ALTER TABLE requests ADD COLUMN operation_id uuid REFERENCES operations ON DELETE CASCADE;
CREATE INDEX requests_operation ON requests (operation_id, node_id) WHERE operation_id IS NOT NULL;

CREATE VIEW operation_readings AS
SELECT o.id, o.domain_id, o.kind, o.name, o.spec, o.platform, o.state, o.author, o.batch, o.created_at, o.ended_at, n.*,
       CASE WHEN o.state = 'running' AND (SELECT frozen_at IS NOT NULL FROM installation) THEN 'stands still while Drover is frozen' ELSE o.reason END AS reason
FROM operations o, LATERAL (
    SELECT count(*) AS total, count(*) FILTER (WHERE state = 'pending') AS waiting, count(*) FILTER (WHERE state = 'working') AS working,
           count(*) FILTER (WHERE state = 'succeeded') AS succeeded, count(*) FILTER (WHERE state IN ('failed', 'excused')) AS failed,
           count(*) FILTER (WHERE state = 'skipped') AS skipped, count(*) FILTER (WHERE state = 'cancelled') AS cancelled
    FROM operation_nodes WHERE operation_id = o.id) n;

-- The nodes that an operation is at work on.
CREATE VIEW operated_nodes AS
SELECT m.node_id, o.id AS operation_id, o.kind FROM operation_nodes m JOIN operations o ON o.id = m.operation_id WHERE m.state = 'working';

CREATE OR REPLACE VIEW image_uses AS
SELECT domain_id, image_id::uuid, 'model ' || name AS used_by
FROM models, jsonb_array_elements(steps) step, jsonb_array_elements_text(step->'image_ids') image_id
UNION ALL
SELECT domain_id, image_id::uuid, 'the active models of policy ' || policy
FROM active_models, jsonb_array_elements(model->'steps') step, jsonb_array_elements_text(step->'image_ids') image_id
UNION ALL
SELECT domain_id, image_id, 'operation ' || left(id::text, 8) FROM operations WHERE image_id IS NOT NULL AND ended_at IS NULL;
