-- +goose Up

-- What agents fetch, byte for byte as it was hashed.
CREATE TABLE contents (
    domain_id uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    hash      text NOT NULL,
    body      bytea NOT NULL,
    PRIMARY KEY (domain_id, hash)
);

CREATE TABLE templates (
    id          uuid PRIMARY KEY,
    domain_id   uuid NOT NULL REFERENCES domains,
    name        text NOT NULL,
    description text NOT NULL,
    version     integer NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    updated_at  timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX templates_name ON templates (domain_id, lower(name));

CREATE TABLE template_versions (
    template_id uuid NOT NULL REFERENCES templates ON DELETE CASCADE,
    version     integer NOT NULL,
    hash        text NOT NULL,
    -- The text as its author typed it, comments included; empty if it came as data.
    source      text NOT NULL,
    author      text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (template_id, version)
);

CREATE TABLE configurations (
    id               uuid PRIMARY KEY,
    domain_id        uuid NOT NULL REFERENCES domains,
    name             text NOT NULL,
    spec             json NOT NULL,
    template_id      uuid NOT NULL REFERENCES templates,
    template_version integer NOT NULL,
    -- The latest revision, and the stable one, or 0. They differ while the latest is a candidate.
    revision         integer NOT NULL,
    stable           integer NOT NULL,
    created_at       timestamptz NOT NULL DEFAULT now(),
    updated_at       timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX configurations_name ON configurations (domain_id, lower(name));
CREATE INDEX configurations_template ON configurations (template_id);

CREATE TABLE revisions (
    configuration_id uuid NOT NULL REFERENCES configurations ON DELETE CASCADE,
    number           integer NOT NULL,
    spec             json NOT NULL,
    template_id      uuid NOT NULL,
    template_name    text NOT NULL,
    template_version integer NOT NULL,
    template_hash    text NOT NULL,
    -- The hash of each secret's value, by its name in lower case.
    secrets          jsonb NOT NULL,
    -- The node that each name among the targets meant when a person wrote it.
    vouched          json NOT NULL,
    author           text NOT NULL,
    created_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (configuration_id, number)
);

CREATE SEQUENCE assignment_serials;

-- One row for each configuration that a node has: why, which revision, and the last result.
CREATE TABLE assignments (
    node_id          uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    configuration_id uuid NOT NULL,
    -- Null for a target that is given nothing yet; message says why.
    revision         integer,
    -- Names the revision's content with this node's parameter values.
    hash             text NOT NULL,
    serial           bigint NOT NULL DEFAULT nextval('assignment_serials'),
    reason           text NOT NULL,
    status           text NOT NULL DEFAULT 'Unknown',
    message          text NOT NULL DEFAULT '',
    -- The server's own word, which no message from an agent can imitate: those come with a revision.
    withheld         boolean NOT NULL GENERATED ALWAYS AS (revision IS NULL AND starts_with(message, 'withheld')) STORED,
    held             text NOT NULL DEFAULT '',
    -- Sums up the last stored report, so that a run with the same outcome is not stored again.
    outcome          text NOT NULL DEFAULT '',
    report_id        uuid,
    checked_at       timestamptz,
    PRIMARY KEY (node_id, configuration_id),
    FOREIGN KEY (configuration_id, revision) REFERENCES revisions
) WITH (fillfactor = 70);
CREATE INDEX assignments_configuration ON assignments (configuration_id);

CREATE TABLE reports (
    id               uuid NOT NULL,
    received_at      timestamptz NOT NULL DEFAULT now(),
    time             timestamptz NOT NULL,
    domain_id        uuid NOT NULL,
    node_id          uuid NOT NULL,
    node_name        text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration    text NOT NULL,
    revision         integer NOT NULL,
    mode             text NOT NULL,
    status           text NOT NULL,
    message          text NOT NULL,
    duration_ms      bigint NOT NULL,
    resources        json NOT NULL
) PARTITION BY RANGE (received_at);
CREATE INDEX reports_id ON reports (id);
CREATE INDEX reports_domain ON reports (domain_id, time, id);
CREATE INDEX reports_node ON reports (node_id, time, id);

-- A row is added only when the counts differ from the one before.
CREATE TABLE compliance_samples (
    domain_id     uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    time          timestamptz NOT NULL DEFAULT now(),
    compliant     integer NOT NULL,
    not_compliant integer NOT NULL,
    failed        integer NOT NULL,
    unknown       integer NOT NULL,
    PRIMARY KEY (domain_id, time)
);
