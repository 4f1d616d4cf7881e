-- +goose Up

CREATE TABLE supervisors (
    id           uuid PRIMARY KEY,
    domain_id    uuid NOT NULL REFERENCES domains,
    name         text NOT NULL,
    hostname     text NOT NULL,
    state        text NOT NULL CHECK (state IN ('PENDING', 'ENABLED', 'DISABLED', 'DISCONNECTED')),
    state_at     timestamptz NOT NULL,
    approved     boolean NOT NULL,
    vouched      boolean NOT NULL,
    is_public    boolean NOT NULL,
    priority     integer NOT NULL,
    labels       jsonb NOT NULL,
    tags         jsonb NOT NULL,
    secret_hash  bytea,
    runtime      text NOT NULL,
    node_id      uuid UNIQUE REFERENCES nodes ON DELETE SET NULL,
    fault        text NOT NULL,
    host_network boolean NOT NULL,
    -- The last publication, to within a tenth of the timeout. An agent's presence is its node's.
    published_at timestamptz NOT NULL,
    -- Set once it has been unheard for the timeout. A DISABLED one keeps its state meanwhile.
    silent       boolean NOT NULL,
    -- What its agent is to run, as it is sent, and the secrets that this names.
    section      bytea,
    secrets      text[] NOT NULL DEFAULT '{}',
    version      integer NOT NULL,
    created_at   timestamptz NOT NULL,
    updated_at   timestamptz NOT NULL
);
CREATE UNIQUE INDEX supervisors_hostname ON supervisors (domain_id, lower(hostname));
CREATE UNIQUE INDEX supervisors_short_id ON supervisors (left(replace(id::text, '-', ''), 12));
CREATE INDEX supervisors_section ON supervisors (sha256(section));

CREATE TABLE plugins (
    id           uuid PRIMARY KEY,
    domain_id    uuid NOT NULL REFERENCES domains,
    name         text NOT NULL,
    spec         json NOT NULL,
    secrets      text[] NOT NULL,
    -- The sum of its secrets' versions when it was last planned, by which a new value is noticed.
    secret_stamp bigint NOT NULL DEFAULT 0,
    -- The run that new copies get, and the hash of the one that the spec asks for.
    stable       json,
    target       text NOT NULL DEFAULT '',
    upgrade      text NOT NULL DEFAULT 'complete',
    halted       text NOT NULL DEFAULT '',
    unplaced     text NOT NULL DEFAULT '',
    wanted       integer NOT NULL DEFAULT 0,
    due_at       timestamptz,
    version      integer NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    updated_at   timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX plugins_name ON plugins (domain_id, lower(name));

-- A version whose endpoint a caller has asked for of late. An empty one is whichever the plugin runs.
CREATE TABLE plugin_demands (
    plugin_id uuid NOT NULL REFERENCES plugins ON DELETE CASCADE,
    version   text NOT NULL,
    labels    jsonb NOT NULL,
    asked_at  timestamptz NOT NULL,
    PRIMARY KEY (plugin_id, version)
);

CREATE TABLE plugin_instances (
    id            uuid PRIMARY KEY,
    domain_id     uuid NOT NULL,
    plugin_id     uuid NOT NULL REFERENCES plugins,
    supervisor_id uuid NOT NULL REFERENCES supervisors,
    -- A version with its settings and the hashes of its secrets, and the hash of all that.
    run           json NOT NULL,
    hash          text NOT NULL,
    role          text NOT NULL,
    replaces      uuid,
    copies        integer NOT NULL,
    generation    integer NOT NULL,
    -- The generation that a supervisor which publishes itself has last been shown.
    fetched       integer NOT NULL,
    probe         integer NOT NULL,
    follow_until  timestamptz,
    state         text NOT NULL,
    state_at      timestamptz NOT NULL,
    reason        text NOT NULL,
    unfetched     boolean NOT NULL,
    endpoints     text[] NOT NULL,
    ready         integer NOT NULL,
    -- Since when all its copies are healthy, and whether any ever was.
    ready_at      timestamptz,
    served        boolean NOT NULL,
    restarts      integer NOT NULL,
    exit_code     integer,
    output        text NOT NULL,
    role_at       timestamptz NOT NULL,
    created_at    timestamptz NOT NULL,
    UNIQUE (supervisor_id, plugin_id, hash) DEFERRABLE INITIALLY DEFERRED
) WITH (fillfactor = 70);
CREATE INDEX plugin_instances_plugin ON plugin_instances (plugin_id);
CREATE INDEX plugin_instances_followed ON plugin_instances (follow_until) WHERE follow_until IS NOT NULL;

-- Carries output from the server that holds an agent to those that hold its readers. The node has the original.
CREATE UNLOGGED TABLE plugin_lines (
    cursor      bigserial PRIMARY KEY,
    plugin_id   uuid NOT NULL,
    instance_id uuid NOT NULL,
    supervisor  text NOT NULL,
    version     text NOT NULL,
    copy        text NOT NULL,
    unix_nano   bigint NOT NULL,
    text        text NOT NULL,
    stored_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (instance_id, copy, unix_nano)
);
CREATE INDEX plugin_lines_plugin ON plugin_lines (plugin_id, cursor);

CREATE VIEW supervisor_readings AS
SELECT s.id, 'supervisor-' || left(replace(s.id::text, '-', ''), 12) AS supervisor_id, s.domain_id, s.name, s.hostname, s.state, s.state_at,
       s.approved, s.vouched, s.is_public, s.priority, s.labels, s.tags, s.runtime, s.node_id, s.fault, s.host_network, s.silent, s.version, s.created_at, s.updated_at,
       COALESCE(n.name, '') AS node, COALESCE(n.online, false) AS online, COALESCE(n.presence_at, s.published_at) AS last_seen_at,
       (SELECT count(*) FROM plugin_instances WHERE supervisor_id = s.id AND domain_id = s.domain_id) AS instances,
       (SELECT count(*) FROM plugin_instances WHERE supervisor_id = s.id AND domain_id = s.domain_id AND state = 'ACTIVE') AS active,
       (SELECT count(*) FROM plugin_instances WHERE supervisor_id = s.id AND domain_id = s.domain_id AND state = 'ERROR') AS failing
FROM supervisors s LEFT JOIN node_readings n ON n.id = s.node_id;

CREATE VIEW instance_readings AS
SELECT i.id, i.domain_id, p.name AS plugin_id, i.plugin_id AS plugin_uuid, i.run->>'version' AS version, i.state, i.reason,
       COALESCE(i.endpoints[1], '') AS endpoint, i.endpoints, i.domain_id = s.domain_id AS managed,
       'supervisor-' || left(replace(s.id::text, '-', ''), 12) AS supervisor_id, s.id AS supervisor_uuid, s.domain_id AS supervisor_domain_id,
       s.name AS supervisor_name, s.hostname, s.runtime, i.role, i.copies, i.ready, i.generation, i.restarts, i.exit_code, i.output, i.created_at, i.state_at
FROM plugin_instances i JOIN plugins p ON p.id = i.plugin_id JOIN supervisors s ON s.id = i.supervisor_id;

CREATE VIEW plugin_readings AS
SELECT p.id, p.domain_id, p.name, p.spec, COALESCE(p.stable->>'version', '') AS serving, p.wanted, p.unplaced, p.upgrade, p.halted,
       p.version, p.created_at, p.updated_at, i.instances, i.failing, LEAST(i.ready, p.wanted) AS ready
FROM plugins p CROSS JOIN LATERAL (
    -- A caller's request for a version that never ran is no failure of the replicas.
    SELECT count(*) AS instances, count(*) FILTER (WHERE state = 'ERROR' AND (role <> 'requested' OR served OR p.spec->>'replicas' = '0')) AS failing,
           COALESCE(sum(GREATEST(ready, LEAST(cardinality(endpoints), copies))) FILTER (WHERE role <> 'trial'), 0) AS ready
    FROM plugin_instances WHERE plugin_id = p.id
) i;

CREATE VIEW secret_plugins AS
SELECT domain_id, unnest(secrets) AS secret, name AS plugin FROM plugins
UNION
SELECT p.domain_id, lower(s.name), p.name
FROM plugins p, LATERAL (SELECT p.stable AS run UNION ALL SELECT run FROM plugin_instances WHERE plugin_id = p.id) runs,
     json_each_text(runs.run->'secrets') used, secret_values v, secrets s
WHERE v.hash = used.value AND s.id = v.secret_id;
