-- +goose Up

CREATE TABLE connections (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains,
    name       text NOT NULL,
    spec       json NOT NULL,
    sealed     bytea,
    version    integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX connections_name ON connections (domain_id, lower(name));

CREATE TABLE profiles (
    id            uuid PRIMARY KEY,
    domain_id     uuid NOT NULL REFERENCES domains,
    name          text NOT NULL,
    spec          json NOT NULL,
    -- The secret properties, which spec hides.
    sealed        bytea,
    type          text NOT NULL,
    connection_id uuid REFERENCES connections,
    version       integer NOT NULL,
    created_by    text NOT NULL DEFAULT 'drover',
    created_at    timestamptz NOT NULL DEFAULT now(),
    updated_at    timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX profiles_name ON profiles (domain_id, lower(name));

-- The built-in profile comes and goes with its domain, and shares its id.
CREATE VIEW host_profiles AS
SELECT id, id AS domain_id, 'host' AS name, '{"description": "A machine that joined by itself", "type": "drover.host-1.0"}'::json AS spec,
       'drover.host-1.0' AS type, 1 AS version FROM domains;
INSERT INTO profiles (id, domain_id, name, spec, type, version) TABLE host_profiles;
-- +goose StatementBegin
CREATE FUNCTION keep_host_profile() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        DELETE FROM profiles WHERE id = OLD.id;
        RETURN OLD;
    END IF;
    INSERT INTO profiles (id, domain_id, name, spec, type, version) SELECT * FROM host_profiles WHERE id = NEW.id;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER add_host_profile AFTER INSERT ON domains FOR EACH ROW EXECUTE FUNCTION keep_host_profile();
CREATE TRIGGER drop_host_profile BEFORE DELETE ON domains FOR EACH ROW EXECUTE FUNCTION keep_host_profile();

CREATE TABLE clusters (
    id           uuid PRIMARY KEY,
    domain_id    uuid NOT NULL REFERENCES domains,
    name         text NOT NULL,
    spec         json NOT NULL,
    -- The profile that spec names, and the one that new members get. They differ until a rolling update succeeds.
    wanted_id    uuid NOT NULL REFERENCES profiles,
    profile_id   uuid NOT NULL REFERENCES profiles,
    last_index   integer NOT NULL DEFAULT 0,
    -- Why recovery holds back, and when it last did so because many members were failing.
    held         text NOT NULL DEFAULT '',
    crowded_at   timestamptz,
    -- Set from when its deletion is asked for until a person asks for something else, so that nothing is made again meanwhile.
    doomed       boolean NOT NULL DEFAULT false,
    check_due_at timestamptz NOT NULL DEFAULT now(),
    version      integer NOT NULL,
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    built_at     timestamptz,
    updated_at   timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 70);
CREATE UNIQUE INDEX clusters_name ON clusters (domain_id, lower(name));

ALTER TABLE nodes
    ADD COLUMN profile_id      uuid REFERENCES profiles,
    -- Marks the machine that is being made or was last made, and is stored before the driver is asked.
    ADD COLUMN build_key       text NOT NULL DEFAULT '',
    -- Set until that machine is up, and any others that lost answers have left with its key are gone.
    ADD COLUMN building        boolean NOT NULL DEFAULT false,
    ADD COLUMN built_at        timestamptz DEFAULT now(),
    ADD COLUMN status_at       timestamptz NOT NULL DEFAULT now(),
    -- The physical id with which it was adopted. While that is its machine, Drover has not made what is on it.
    ADD COLUMN adopted_id      text,
    ADD COLUMN tainted         boolean NOT NULL DEFAULT false,
    ADD COLUMN recovery        text NOT NULL DEFAULT '',
    -- False for a member that a model brought in on no more than the node's own word.
    ADD COLUMN cluster_vouched boolean NOT NULL DEFAULT false,
    ADD FOREIGN KEY (cluster_id) REFERENCES clusters,
    ADD CHECK ((cluster_id IS NULL) = (index = -1));
UPDATE nodes SET profile_id = domain_id, built_at = created_at;
ALTER TABLE nodes ALTER COLUMN profile_id SET NOT NULL;
CREATE UNIQUE INDEX nodes_member ON nodes (cluster_id, index) WHERE cluster_id IS NOT NULL;
CREATE UNIQUE INDEX nodes_machine ON nodes (physical_id) WHERE physical_id <> '';
CREATE INDEX nodes_building ON nodes (build_key) WHERE building;
CREATE INDEX nodes_profile ON nodes (profile_id);

-- A join token with a node lets one agent come up as that node.
ALTER TABLE tokens ADD COLUMN node_id uuid REFERENCES nodes ON DELETE CASCADE;
CREATE INDEX tokens_node ON tokens (node_id) WHERE node_id IS NOT NULL;

-- How many steps were behind it when a recovery started it again. Approvals among them stand.
ALTER TABLE active_models ADD COLUMN passed integer NOT NULL DEFAULT 0;

-- What a cluster's checks know of a member. It is written only when that changes.
CREATE TABLE member_health (
    node_id      uuid PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    verdict      text NOT NULL,
    reason       text NOT NULL,
    since        timestamptz NOT NULL,
    strikes      integer NOT NULL,
    proved       boolean NOT NULL,
    recoveries   integer NOT NULL
);

CREATE TABLE actions (
    id            uuid PRIMARY KEY,
    domain_id     uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    name          text NOT NULL,
    kind          text NOT NULL,
    target_id     uuid NOT NULL,
    target        text NOT NULL,
    cluster_id    uuid,
    cluster       text NOT NULL,
    parent_id     uuid,
    status        text NOT NULL,
    status_reason text NOT NULL,
    done          integer NOT NULL,
    total         integer NOT NULL,
    cancelling    boolean NOT NULL,
    inputs        json NOT NULL,
    outputs       json NOT NULL,
    timeout       json NOT NULL,
    plan          json NOT NULL,
    actor         text NOT NULL,
    -- While a worker owns it, due_at is the end of that worker's lease.
    owner         uuid,
    due_at        timestamptz,
    created_at    timestamptz NOT NULL,
    started_at    timestamptz,
    ended_at      timestamptz,
    -- The ids of its two rows in action_events. Their first bit keeps them in order when it starts and ends at once.
    start_id      uuid NOT NULL UNIQUE DEFAULT encode(set_bit(uuid_send(gen_random_uuid()), 7, 0), 'hex')::uuid,
    end_id        uuid NOT NULL UNIQUE DEFAULT encode(set_bit(uuid_send(gen_random_uuid()), 7, 1), 'hex')::uuid,
    updated_at    timestamptz NOT NULL,
    CHECK ((ended_at IS NULL) = (status IN ('INIT', 'READY', 'RUNNING', 'WAITING'))),
    -- Nothing is under way without a time at which it is looked at again.
    CHECK ((due_at IS NOT NULL) = (status IN ('READY', 'RUNNING', 'WAITING')))
) WITH (fillfactor = 70);
-- A target has one action under way, and at most one deletion queued behind it.
CREATE UNIQUE INDEX actions_open ON actions (target_id, (status = 'INIT')) WHERE ended_at IS NULL;
CREATE INDEX actions_due ON actions (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX actions_domain ON actions (domain_id, created_at, id);
CREATE INDEX actions_target ON actions (target_id);
CREATE INDEX actions_cluster ON actions (cluster_id) WHERE cluster_id IS NOT NULL;
CREATE INDEX actions_parent ON actions (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX actions_started ON actions (domain_id, started_at, start_id);
CREATE INDEX actions_ended ON actions (domain_id, ended_at, end_id);

-- Senlin's events: one at each action's start and one at its end. They have no names to be looked up by.
CREATE VIEW action_events AS
SELECT * FROM (
    SELECT start_id AS id, domain_id, NULL::text AS name, started_at AS created_at, id AS action_id, kind, split_part(kind, '_', 1) AS target_type,
           target_id, target, cluster_id, cluster, actor, 'start' AS status, 'INFO' AS level, 'Started' AS status_reason
    FROM actions
    UNION ALL
    SELECT end_id, domain_id, NULL, ended_at, id, kind, split_part(kind, '_', 1),
           target_id, target, cluster_id, cluster, actor, CASE status WHEN 'SUCCEEDED' THEN 'end' ELSE 'error' END,
           CASE status WHEN 'SUCCEEDED' THEN 'INFO' WHEN 'CANCELLED' THEN 'WARN' ELSE 'ERROR' END, status_reason
    FROM actions
) both_ends WHERE created_at IS NOT NULL;

-- The sort keys of rows deleted in the last day, so that a list whose marker is such a row's id can go on.
CREATE TABLE departed (
    id         uuid PRIMARY KEY,
    reading    jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE OR REPLACE VIEW node_readings AS
SELECT n.id, n.domain_id, n.name, n.status, n.status_reason, n.cluster_id, n.index, n.role,
       n.physical_id, n.metadata, n.tags, n.address, n.os, n.version, n.created_at, n.updated_at,
       s.compliance, s.observe, s.presence_at,
       COALESCE(s.server_id = ANY (ARRAY(SELECT id FROM servers WHERE lease_until > now())), false) AS online,
       EXISTS (SELECT FROM pauses WHERE node_id = n.id AND NOT over AND ends_at > now()) AS paused,
       EXISTS (SELECT FROM assignments WHERE node_id = n.id AND revision IS NOT NULL AND overdue_at < now()) AS overdue,
       EXISTS (SELECT FROM assignments WHERE node_id = n.id AND restless <> '{}') AS restless,
       COALESCE((SELECT name FROM clusters WHERE id = n.cluster_id), '') AS cluster,
       n.profile_id,
       (SELECT name FROM profiles WHERE id = n.profile_id) AS profile,
       (SELECT type FROM profiles WHERE id = n.profile_id) AS profile_type,
       n.tainted, n.credential_hash IS NOT NULL AS enrolled, n.built_at, n.recovery, n.build_key, n.building, n.status_at
FROM nodes n
JOIN node_states s ON s.node_id = n.id;

CREATE VIEW connection_readings AS
SELECT id, domain_id, name, spec, version, created_at, updated_at,
       ARRAY(SELECT name FROM profiles WHERE connection_id = c.id ORDER BY 1) AS used_by
FROM connections c;

CREATE VIEW profile_readings AS
SELECT id, domain_id, name, spec, type, connection_id, version, created_by, created_at, updated_at, id = domain_id AS built_in,
       (SELECT count(*) FROM nodes WHERE profile_id = p.id)
           + (SELECT count(*) FROM actions WHERE ended_at IS NULL AND kind = 'NODE_UPDATE' AND plan->>'profile_id' = p.id::text) AS nodes,
       ARRAY(SELECT name FROM clusters WHERE p.id IN (profile_id, wanted_id) ORDER BY 1) AS clusters
FROM profiles p;

CREATE VIEW cluster_readings AS
SELECT c.id, c.domain_id, c.name, c.spec, c.profile_id, p.name AS profile, p.type AS profile_type, c.held, c.version,
       c.created_by, c.created_at, c.built_at, c.updated_at, c.wanted_id, c.last_index, c.crowded_at, c.doomed,
       size.*, m.members, m.active, a.id AS action_id,
       CASE
           WHEN a.kind = 'CLUSTER_CREATE' THEN 'CREATING'
           WHEN a.kind = 'CLUSTER_DELETE' THEN 'DELETING'
           WHEN a.kind = 'CLUSTER_UPDATE' THEN 'UPDATING'
           WHEN a.kind = 'CLUSTER_CHECK' THEN 'CHECKING'
           WHEN a.kind = 'CLUSTER_RECOVER' THEN 'RECOVERING'
           WHEN a.kind = 'CLUSTER_OPERATION' THEN 'OPERATING'
           WHEN a.kind IS NOT NULL THEN 'RESIZING'
           WHEN m.active < size.min_size THEN 'ERROR'
           WHEN m.active < size.desired_capacity THEN 'WARNING'
           ELSE 'ACTIVE'
       END AS status,
       COALESCE(a.status_reason, m.active || ' of ' || size.desired_capacity || ' members active' ||
           CASE WHEN m.active < size.min_size THEN ', and the minimum is ' || size.min_size ELSE '' END) AS status_reason
FROM clusters c
JOIN profiles p ON p.id = c.profile_id
CROSS JOIN LATERAL (
    SELECT (c.spec->>'desired_capacity')::int AS desired_capacity, COALESCE((c.spec->>'min_size')::int, 0) AS min_size,
           COALESCE((c.spec->>'max_size')::int, -1) AS max_size
) size
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE status <> 'DELETING') AS members, count(*) FILTER (WHERE status = 'ACTIVE') AS active
    FROM nodes WHERE cluster_id = c.id
) m
LEFT JOIN LATERAL (SELECT * FROM actions WHERE target_id = c.id AND ended_at IS NULL ORDER BY created_at DESC LIMIT 1) a ON true;

-- What keeps a cluster from being deleted or renamed, for services that come before its users.
CREATE VIEW cluster_uses AS
SELECT domain_id, (step->>'cluster_id')::uuid AS cluster_id, 'model ' || name AS used_by
FROM models, jsonb_array_elements(steps) step WHERE step->>'cluster_id' IS NOT NULL;
