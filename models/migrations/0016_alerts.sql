-- +goose Up

CREATE TABLE receivers (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains,
    name       text NOT NULL,
    spec       json NOT NULL,
    -- The URL and the secret, which spec hides, and as much of the address as may be shown.
    sealed     bytea NOT NULL,
    target     text NOT NULL,
    -- Copies from spec. A disabled receiver has no kinds.
    kinds      text[] NOT NULL,
    tags       text[] NOT NULL,
    -- When time alone next changes one of its incidents.
    due_at     timestamptz,
    version    integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX receivers_name ON receivers (domain_id, lower(name));

-- What a receiver has been told of a trouble, or is about to be. It is written under the receiver's row lock.
CREATE TABLE incidents (
    receiver_id uuid NOT NULL REFERENCES receivers ON DELETE CASCADE,
    kind        text NOT NULL,
    key         text NOT NULL,
    name        text NOT NULL,
    detail      text NOT NULL,
    path        text NOT NULL,
    present     boolean NOT NULL,
    told        boolean NOT NULL,
    changed_at  timestamptz NOT NULL,
    began_at    timestamptz NOT NULL,
    -- How often it has been resolved of late.
    rounds      integer NOT NULL,
    PRIMARY KEY (receiver_id, kind, key)
);

CREATE TABLE deliveries (
    id          uuid PRIMARY KEY,
    seq         bigserial,
    domain_id   uuid NOT NULL,
    receiver_id uuid NOT NULL REFERENCES receivers ON DELETE CASCADE,
    kind        text NOT NULL,
    summary     text NOT NULL,
    alert       json NOT NULL,
    state       text NOT NULL CHECK (state IN ('pending', 'delivered', 'failed')),
    attempts    integer NOT NULL DEFAULT 0,
    result      text NOT NULL DEFAULT '',
    -- While a server is sending it, due_at is the end of that server's lease.
    sending     boolean NOT NULL DEFAULT false,
    due_at      timestamptz,
    queued_at   timestamptz NOT NULL DEFAULT now(),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at  timestamptz NOT NULL DEFAULT now(),
    CHECK ((state = 'pending') = (due_at IS NOT NULL))
);
CREATE INDEX deliveries_domain ON deliveries (domain_id, created_at, id);
CREATE INDEX deliveries_receiver ON deliveries (receiver_id, seq);
CREATE INDEX deliveries_pending ON deliveries (receiver_id, seq) WHERE state = 'pending';

-- Everything that is wrong now. Tags is null for what is not about one node.
-- What is excused raises no alert, and does not resolve one that is firing.
CREATE VIEW troubles AS
SELECT n.domain_id, 'node_offline' AS kind, n.id::text AS key, n.name, '' AS detail, '/nodes/' || n.id AS path, n.tags,
       n.id IN (SELECT node_id FROM active_models WHERE state = 'running'
                UNION ALL SELECT target_id FROM actions WHERE ended_at IS NULL AND kind <> 'NODE_CHECK'
                UNION ALL SELECT node_id FROM operated_nodes WHERE kind <> 'command') AS excused
FROM node_states s JOIN nodes n ON n.id = s.node_id
-- A lease that has only lapsed, as in an outage of the database, leaves server_id alone.
WHERE s.server_id IS NULL AND s.session > 0 AND n.credential_hash IS NOT NULL
UNION ALL
SELECT n.domain_id, 'drift', n.id || '/' || c.id, n.name,
       c.name || CASE a.status WHEN 'Failed' THEN ' failed: ' || a.message WHEN 'NotCompliant' THEN ': ' || a.message
                               ELSE ' keeps repairing ' || array_to_string(a.restless, ', ') END,
       '/nodes/' || n.id, n.tags, false
FROM assignments a JOIN nodes n ON n.id = a.node_id JOIN configurations c ON c.id = a.configuration_id
WHERE a.status = 'Failed' OR a.status = 'NotCompliant' AND a.held <> 'paused' OR a.restless <> '{}'
UNION ALL
SELECT n.domain_id, 'model_failed', n.id::text, n.name, (a.model->>'name') || ': ' || a.reason, '/active-models/' || a.id, n.tags, false
FROM active_models a JOIN nodes n ON n.id = a.node_id
WHERE a.state = 'failed'
UNION ALL
SELECT c.domain_id, 'rollout_halted', c.id || '/' || r.revision, c.name, 'revision ' || r.revision || ': ' || r.reason, '/configurations/' || c.id, NULL, false
FROM rollouts r JOIN configurations c ON c.id = r.configuration_id
WHERE r.state = 'halted'
UNION ALL
SELECT domain_id, 'rollout_halted', id || '/' || target, name, 'the plugin''s upgrade: ' || halted, '/plugins/' || id, NULL, false
FROM plugins
WHERE upgrade = 'halted'
UNION ALL
SELECT domain_id, 'rollout_halted', id::text, name, reason, '/operations/' || id, NULL, false
FROM operations
WHERE ended_at IS NULL AND state = 'halted' AND kind <> 'command'
UNION ALL
SELECT p.domain_id, 'plugin_crashing', i.id::text, p.name,
       (i.run->>'version') || ' on ' || s.name || ': ' || CASE WHEN i.state = 'ERROR' THEN i.reason ELSE 'restarted ' || i.restarts || ' times' END,
       '/plugins/' || p.id, NULL, false
FROM plugin_instances i JOIN plugins p ON p.id = i.plugin_id JOIN supervisors s ON s.id = i.supervisor_id
-- One in a crash loop is ACTIVE for much of the time.
WHERE i.state = 'ERROR' AND (i.role <> 'requested' OR i.served OR p.spec->>'replicas' = '0')
   OR i.restarts >= 3 AND COALESCE(i.ready_at, now()) > now() - interval '1 minute';

CREATE VIEW receiver_troubles AS
SELECT r.id AS receiver_id, t.*,
       t.kind = ANY (r.kinds) AND (r.tags = '{}' OR t.tags IS NULL OR t.tags && r.tags)
           AND (NOT t.excused OR EXISTS (SELECT FROM incidents i WHERE (i.receiver_id, i.kind, i.key) = (r.id, t.kind, t.key) AND told)) AS chosen
FROM receivers r JOIN troubles t USING (domain_id);

CREATE VIEW receiver_readings AS
SELECT r.id, r.domain_id, r.name, r.spec, r.target, r.version, r.created_at, r.updated_at,
       (SELECT count(*) FROM incidents WHERE receiver_id = r.id AND told) AS firing,
       (SELECT count(*) FROM deliveries WHERE receiver_id = r.id AND state = 'pending') AS pending,
       COALESCE((SELECT CASE state WHEN 'delivered' THEN '' ELSE result END FROM deliveries
                 WHERE receiver_id = r.id AND result <> '' ORDER BY updated_at DESC LIMIT 1), '') AS fault
FROM receivers r;

CREATE VIEW delivery_readings AS
SELECT d.id, d.domain_id, NULL::text AS name, d.receiver_id, r.name AS receiver, d.kind, d.summary, d.alert, d.state, d.attempts, d.result,
       d.due_at AS next_attempt_at, d.created_at, d.updated_at
FROM deliveries d JOIN receivers r ON r.id = d.receiver_id;
