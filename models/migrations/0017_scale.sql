-- +goose Up
-- Search. Each part stands on a line of its own, so that no pattern spans two.
CREATE EXTENSION IF NOT EXISTS pg_trgm;

CREATE FUNCTION as_words(parts text[]) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN lower(array_to_string(parts, E'\n'));

ALTER TABLE nodes ADD COLUMN words text NOT NULL GENERATED ALWAYS AS (as_words(ARRAY[name, address, os] || tags)) STORED;
ALTER TABLE node_facts ADD COLUMN hardware text NOT NULL
    GENERATED ALWAYS AS (as_words(ARRAY[facts->>'serial', facts->>'fqdn', jsonb_path_query_array(facts, 'lax $.nics[*].*')::text])) STORED;
-- Every search reads what is pending, so little may be.
CREATE INDEX nodes_words ON nodes USING gin (words gin_trgm_ops) WITH (gin_pending_list_limit = 512);
CREATE INDEX node_facts_hardware ON node_facts USING gin (hardware gin_trgm_ops) WITH (gin_pending_list_limit = 512);

-- A tally is made from one table, so this one gets copies of the nodes' tags and enrolment, and the flags of their assignments.
ALTER TABLE node_states
    ADD COLUMN tags     text[] NOT NULL DEFAULT '{}',
    ADD COLUMN enrolled boolean NOT NULL DEFAULT false,
    ADD COLUMN overdue  boolean NOT NULL DEFAULT false,
    ADD COLUMN restless boolean NOT NULL DEFAULT false,
    -- It has yet to report on something that it is given.
    ADD COLUMN unheard  boolean NOT NULL DEFAULT false;
-- A push writes every row at once, and each needs room beside itself to leave the indexes alone.
ALTER TABLE assignments SET (fillfactor = 45);
UPDATE node_states s SET tags = n.tags, enrolled = n.credential_hash IS NOT NULL,
    restless = EXISTS (SELECT FROM assignments WHERE node_id = n.id AND restless <> '{}'),
    unheard = EXISTS (SELECT FROM assignments WHERE node_id = n.id AND status = 'Unknown' AND revision IS NOT NULL)
FROM nodes n WHERE n.id = s.node_id;

CREATE OR REPLACE VIEW node_readings AS
SELECT n.id, n.domain_id, n.name, n.status, n.status_reason, n.cluster_id, n.index, n.role,
       n.physical_id, n.metadata, n.tags, n.address, n.os, n.version, n.created_at, n.updated_at,
       s.compliance, s.observe, s.presence_at,
       s.server_id IS NOT NULL AND s.server_id = ANY (ARRAY(SELECT id FROM servers WHERE lease_until > now())) AS online,
       EXISTS (SELECT FROM pauses WHERE node_id = n.id AND NOT over AND ends_at > now()) AS paused,
       s.overdue, s.restless,
       COALESCE((SELECT name FROM clusters WHERE id = n.cluster_id), '') AS cluster,
       n.profile_id,
       (SELECT name FROM profiles WHERE id = n.profile_id) AS profile,
       (SELECT type FROM profiles WHERE id = n.profile_id) AS profile_type,
       n.tainted, s.enrolled, n.built_at, n.recovery, n.build_key, n.building, n.status_at,
       n.words, s.node_id AS state_id,
       -- Unlike online, this can be indexed. It lags by a sweep when a server dies.
       s.server_id IS NOT NULL AS connected
FROM nodes n
-- Every node has a state. An outer join is one that the planner drops when nothing of it is used.
LEFT JOIN node_states s ON (s.node_id, s.domain_id) = (n.id, n.domain_id);

-- The orders of the node list, as services/nodes spells their keys. A test holds each to its index.
CREATE INDEX nodes_status ON nodes (domain_id, COALESCE(array_position('{ERROR,INIT,CREATING,UPDATING,RECOVERING,OPERATING,DELETING,ACTIVE}'::text[], status), 0), id);
CREATE INDEX nodes_os ON nodes (domain_id, lower(os), id);
CREATE INDEX nodes_role ON nodes (domain_id, lower(role), id);
CREATE INDEX nodes_created ON nodes (domain_id, created_at, id);
CREATE INDEX nodes_updated ON nodes (domain_id, updated_at, id);
CREATE INDEX node_states_compliance ON node_states (domain_id, COALESCE(array_position('{Failed,NotCompliant,Unknown,Compliant}'::text[], compliance), 0), node_id);
CREATE INDEX node_states_connected ON node_states (domain_id, (server_id IS NOT NULL), node_id);

-- The few rows that need attention.
CREATE INDEX nodes_unwell ON nodes (domain_id, status, updated_at, id) WHERE status <> 'ACTIVE';
CREATE INDEX node_states_troubled ON node_states (domain_id, compliance) WHERE compliance IN ('Failed', 'NotCompliant');
CREATE INDEX node_states_unheard ON node_states (domain_id) WHERE unheard AND server_id IS NOT NULL;
CREATE INDEX node_states_flagged ON node_states (domain_id, (server_id IS NOT NULL), node_id) WHERE overdue OR restless;
CREATE INDEX node_states_away ON node_states (domain_id, presence_at DESC NULLS LAST, node_id) WHERE server_id IS NULL;
CREATE INDEX active_models_stalled ON active_models (domain_id, COALESCE(array_position('{failed,waiting,running,complete}'::text[], state), 0), updated_at, id)
    WHERE state IN ('failed', 'waiting');

-- Tallies. A count is the sum of its rows' nodes. Each statement on a counted table appends what it
-- changed, so a tally is exact in every snapshot and no writer waits for another. A job folds the rows.
CREATE TABLE node_tallies (
    domain_id  uuid NOT NULL,
    -- A node counts under '*', and under each of its tags or else under ''.
    tag        text NOT NULL,
    compliance text NOT NULL,
    server_id  uuid,
    enrolled   boolean NOT NULL,
    overdue    boolean NOT NULL,
    restless   boolean NOT NULL,
    nodes      integer NOT NULL,
    folded     boolean NOT NULL DEFAULT false
);
CREATE INDEX node_tallies_tag ON node_tallies (domain_id, tag);
CREATE INDEX node_tallies_unfolded ON node_tallies (folded) WHERE NOT folded;

CREATE TABLE assignment_tallies (
    configuration_id uuid NOT NULL,
    status           text NOT NULL,
    revision         integer,
    withheld         boolean NOT NULL,
    nodes            integer NOT NULL,
    folded           boolean NOT NULL DEFAULT false
);
CREATE INDEX assignment_tallies_configuration ON assignment_tallies (configuration_id);

CREATE TABLE rollout_tallies (
    configuration_id uuid NOT NULL,
    state            text NOT NULL,
    nodes            integer NOT NULL,
    folded           boolean NOT NULL DEFAULT false
);
CREATE INDEX rollout_tallies_configuration ON rollout_tallies (configuration_id);

CREATE TABLE model_tallies (
    policy_id uuid NOT NULL,
    state     text NOT NULL,
    domain_id uuid NOT NULL,
    nodes     integer NOT NULL,
    folded    boolean NOT NULL DEFAULT false
);
CREATE INDEX model_tallies_policy ON model_tallies (policy_id);

-- +goose StatementBegin
-- Its argument is a statement, in which %s stands for the changed rows, each with a sign.
CREATE FUNCTION keep_tally() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(TG_ARGV[0], concat_ws(' UNION ALL ',
        CASE WHEN TG_OP <> 'INSERT' THEN 'SELECT *, -1 AS sign FROM old_rows' END,
        CASE WHEN TG_OP <> 'DELETE' THEN 'SELECT *, 1 AS sign FROM new_rows' END));
    RETURN NULL;
END
$$;

DO $$
DECLARE
    counted text;
    statement text;
BEGIN
    FOR counted, statement IN VALUES
        ('node_states', $q$
            INSERT INTO node_tallies
            SELECT domain_id, tag, compliance, server_id, enrolled, overdue, restless, sum(nodes) FROM (
                SELECT domain_id, tags, compliance, server_id, enrolled, overdue, restless, sum(sign) AS nodes
                FROM (%s) changed GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(sign) <> 0
            ) net, unnest(COALESCE(NULLIF(tags, '{}'), '{""}') || '{*}') tag GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(nodes) <> 0$q$),
        ('assignments', 'INSERT INTO assignment_tallies SELECT configuration_id, status, revision, withheld, sum(sign) FROM (%s) changed GROUP BY 1, 2, 3, 4 HAVING sum(sign) <> 0'),
        ('rollout_nodes', 'INSERT INTO rollout_tallies SELECT configuration_id, state, sum(sign) FROM (%s) changed GROUP BY 1, 2 HAVING sum(sign) <> 0'),
        ('active_models', 'INSERT INTO model_tallies SELECT policy_id, state, domain_id, sum(sign) FROM (%s) changed GROUP BY 1, 2, 3 HAVING sum(sign) <> 0')
    LOOP
        EXECUTE format('CREATE TRIGGER tally_insert AFTER INSERT ON %I REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION keep_tally(%L)', counted, statement);
        EXECUTE format('CREATE TRIGGER tally_update AFTER UPDATE ON %I REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION keep_tally(%L)', counted, statement);
        EXECUTE format('CREATE TRIGGER tally_delete AFTER DELETE ON %I REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION keep_tally(%L)', counted, statement);
        EXECUTE format(statement, format('SELECT *, 1 AS sign FROM %I', counted));
    END LOOP;
END
$$;
-- +goose StatementEnd

CREATE VIEW node_counts AS
SELECT domain_id, tag, compliance, enrolled, overdue, restless, nodes,
       server_id IS NOT NULL AND server_id = ANY (ARRAY(SELECT id FROM servers WHERE lease_until > now())) AS online
FROM node_tallies;

CREATE VIEW tag_counts AS
SELECT domain_id, tag AS name, sum(nodes) AS nodes FROM node_tallies WHERE tag NOT IN ('', '*') GROUP BY 1, 2 HAVING sum(nodes) > 0;

CREATE OR REPLACE VIEW policy_readings AS
SELECT p.*, (SELECT COALESCE(sum(nodes), 0) FROM model_tallies WHERE policy_id = p.id) AS bound,
       row_number() OVER (PARTITION BY domain_id ORDER BY (spec->>'order')::int NULLS LAST, lower(name) COLLATE "C") AS position
FROM policies p;
