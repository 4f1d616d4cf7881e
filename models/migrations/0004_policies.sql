-- +goose Up

-- Steps do not time out for having waited out a freeze.
ALTER TABLE installation ADD COLUMN resumed_at timestamptz;

CREATE TABLE tag_rules (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains,
    name       text NOT NULL,
    spec       json NOT NULL,
    version    integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX tag_rules_name ON tag_rules (domain_id, lower(name));

-- A rule that cannot be evaluated for a node.
CREATE TABLE rule_faults (
    node_id uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    rule_id uuid NOT NULL REFERENCES tag_rules ON DELETE CASCADE,
    message text NOT NULL,
    PRIMARY KEY (node_id, rule_id)
);
CREATE INDEX rule_faults_rule ON rule_faults (rule_id);

CREATE TABLE models (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains,
    name       text NOT NULL,
    spec       json NOT NULL,
    -- The steps as they are frozen: with their defaults, and ids for names.
    steps      jsonb NOT NULL,
    version    integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX models_name ON models (domain_id, lower(name));

CREATE TABLE policies (
    id          uuid PRIMARY KEY,
    domain_id   uuid NOT NULL REFERENCES domains,
    name        text NOT NULL,
    spec        json NOT NULL,
    model_id    uuid NOT NULL REFERENCES models,
    version     integer NOT NULL,
    -- The number of its last active model. It never falls.
    counter     integer NOT NULL DEFAULT 0,
    -- Set while the unbound nodes have yet to be tried against a change to it.
    due_at      timestamptz,
    -- Set while an unbound node may be waiting for one of its places.
    turned_away boolean NOT NULL DEFAULT false,
    created_at  timestamptz NOT NULL DEFAULT now(),
    updated_at  timestamptz NOT NULL DEFAULT now(),
    -- Deferred, so that one file can move the default from one policy to another.
    EXCLUDE (domain_id WITH =) WHERE (spec->>'default' = 'true') DEFERRABLE INITIALLY DEFERRED
);
CREATE UNIQUE INDEX policies_name ON policies (domain_id, lower(name));
CREATE INDEX policies_model ON policies (model_id);

-- Written under its node's lock. It outlives its policy and model, and so has no keys to them.
CREATE TABLE active_models (
    id          uuid PRIMARY KEY,
    domain_id   uuid NOT NULL,
    node_id     uuid NOT NULL UNIQUE REFERENCES nodes ON DELETE CASCADE,
    policy_id   uuid NOT NULL,
    policy      text NOT NULL,
    policy_spec json NOT NULL,
    number      integer NOT NULL,
    model       jsonb NOT NULL,
    state       text NOT NULL CHECK (state IN ('running', 'waiting', 'complete', 'failed')),
    step_number integer NOT NULL,
    attempt     integer NOT NULL,
    reason      text NOT NULL,
    began_at    timestamptz,
    deadline    timestamptz,
    -- The configuration whose report the step waits for, and its status when last looked at.
    awaited_id  uuid,
    awaited     text NOT NULL,
    due_at      timestamptz,
    lines       integer NOT NULL,
    created_at  timestamptz NOT NULL,
    updated_at  timestamptz NOT NULL,
    UNIQUE (policy_id, number),
    -- Nothing runs without a time at which it is looked at again.
    CHECK (state <> 'running' OR due_at IS NOT NULL)
) WITH (fillfactor = 70);
CREATE INDEX active_models_domain ON active_models (domain_id);
CREATE INDEX active_models_due ON active_models (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE active_model_log (
    active_model_id uuid NOT NULL REFERENCES active_models ON DELETE CASCADE,
    seq             integer NOT NULL,
    domain_id       uuid NOT NULL,
    time            timestamptz NOT NULL,
    old_state       text NOT NULL,
    state           text NOT NULL,
    step_number     integer NOT NULL,
    step            text NOT NULL,
    action          text NOT NULL,
    result          text NOT NULL,
    actor           text NOT NULL,
    since_last_ms   bigint NOT NULL,
    since_first_ms  bigint NOT NULL,
    PRIMARY KEY (active_model_id, seq)
);
CREATE INDEX active_model_log_time ON active_model_log (domain_id, time);

-- Makes a node one more target of a configuration, for as long as it stays bound.
CREATE TABLE holds (
    node_id          uuid NOT NULL REFERENCES active_models (node_id) ON DELETE CASCADE,
    configuration_id uuid NOT NULL REFERENCES configurations,
    reason           text NOT NULL,
    -- Whether a person approved the node or, failing that, the tags by which its policy took it.
    approved         boolean NOT NULL,
    tags             text[] NOT NULL,
    any_tag          boolean NOT NULL,
    PRIMARY KEY (node_id, configuration_id)
);
CREATE INDEX holds_configuration ON holds (configuration_id);

-- What keeps a definition from being deleted, for services that come before its users.
CREATE VIEW configuration_uses AS
SELECT domain_id, (step->>'configuration_id')::uuid AS configuration_id, 'model ' || name AS used_by
FROM models, jsonb_array_elements(steps) step
UNION ALL
SELECT domain_id, (step->>'configuration_id')::uuid, 'the active models of policy ' || policy
FROM active_models, jsonb_array_elements(model->'steps') step;

CREATE VIEW tag_uses AS
SELECT domain_id, json_array_elements_text(spec->'tags') AS tag, 'policy ' || name AS used_by FROM policies
UNION ALL
SELECT domain_id, json_array_elements_text(spec->'targets'->key), 'configuration ' || name
FROM configurations, unnest(ARRAY['tags', 'exclude']) key;

CREATE VIEW policy_readings AS
SELECT p.*, (SELECT count(*) FROM active_models WHERE policy_id = p.id) AS bound,
       row_number() OVER (PARTITION BY domain_id ORDER BY (spec->>'order')::int NULLS LAST, lower(name) COLLATE "C") AS position
FROM policies p;

CREATE VIEW active_model_readings AS
SELECT a.id, a.domain_id, a.node_id, n.name, n.online, a.policy_id, a.policy, a.policy_spec, a.number, a.model,
       a.model->>'name' AS model_name, a.state, a.step_number, a.attempt, a.deadline, a.created_at, a.updated_at,
       jsonb_array_length(a.model->'steps') AS step_count, a.lines AS log_lines,
       CASE WHEN a.state = 'complete' THEN '' ELSE a.model->'steps'->(a.step_number - 1)->>'name' END AS step,
       CASE WHEN a.state <> 'running' THEN a.reason
            WHEN (SELECT frozen_at IS NOT NULL FROM installation) THEN 'Drover is frozen'
            WHEN NOT n.online AND a.model->'steps'->(a.step_number - 1)->>'kind' NOT IN ('install', 'reboot', 'boot') THEN 'the node is offline'
            ELSE a.reason END AS reason,
       p.id IS NULL AS policy_deleted,
       m.steps IS DISTINCT FROM a.model->'steps' AS model_changed,
       CASE WHEN wanted.spec->>'match' = 'any' THEN n.tags && wanted.tags OR wanted.tags = '{}' ELSE n.tags @> wanted.tags END AS fits
FROM active_models a
JOIN node_readings n ON n.id = a.node_id
LEFT JOIN policies p ON p.id = a.policy_id
LEFT JOIN models m ON m.id = COALESCE(p.model_id, (a.model->>'id')::uuid)
CROSS JOIN LATERAL (
    SELECT spec, ARRAY(SELECT json_array_elements_text(spec->'tags')) AS tags FROM COALESCE(p.spec, a.policy_spec) spec
) wanted;
