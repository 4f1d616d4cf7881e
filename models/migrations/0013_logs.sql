-- +goose Up

-- What a program printed, without its escape sequences. views/logs drops the same ones.
CREATE FUNCTION plain_text(printed text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN strpos(printed, E'\x1b') = 0 THEN printed
    ELSE regexp_replace(printed, '\u001b(\[[0-?]*[ -/]*[@-~]?|[]PX^_][^\u0007\u001b\n]*\u0007?|[ -/]*[0-~]?)', '', 'g') END;

-- Programs give their lines no level, so it is read from their words.
CREATE FUNCTION printed_level(printed text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN plain_text(printed) ~* '\y(error|fatal|panic)\y' THEN 'error' WHEN plain_text(printed) ~* '\ywarn(ing)?\y' THEN 'warning' ELSE 'info' END;

-- Every log is read in the order of time, id and part, and followed by xid.
DROP INDEX events_subject;
CREATE INDEX events_subject ON events (subject_id, time, id) WHERE subject_id IS NOT NULL;

ALTER TABLE active_model_log ADD COLUMN id bigserial, ADD COLUMN xid xid8 NOT NULL DEFAULT pg_current_xact_id();
DROP INDEX active_model_log_time;
CREATE INDEX active_model_log_time ON active_model_log (domain_id, time, id);
CREATE INDEX active_model_log_xid ON active_model_log (xid);

CREATE VIEW active_model_lines AS
SELECT l.*, 0 AS part, l.active_model_id AS subject_id, l.result AS message, a.node_id, n.name AS node_name, a.policy_id, a.policy,
       CASE WHEN l.state = 'failed' THEN 'error' WHEN l.state = 'running' AND l.action IN ('timeout', 'fail', 'report') THEN 'warning' ELSE 'info' END AS level
FROM active_model_log l JOIN active_models a ON a.id = l.active_model_id JOIN nodes n ON n.id = a.node_id;

ALTER TABLE plugin_lines ADD COLUMN xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    ADD COLUMN time timestamptz GENERATED ALWAYS AS (timezone('UTC', 'epoch'::timestamp + GREATEST(unix_nano, 0) / 1000 * interval '1 microsecond')) STORED;
CREATE INDEX plugin_lines_time ON plugin_lines (plugin_id, time, cursor);

CREATE VIEW plugin_output_lines AS
SELECT *, cursor AS id, 0 AS part, text AS message, printed_level(text) AS level, supervisor || ' · ' || version AS origin FROM plugin_lines;

-- An event of output holds its lines in diff or, if it has just one, in message. That of a resource begins "configuration: resource: ".
CREATE VIEW output_lines AS
SELECT e.time, e.id, l.part, e.xid, e.domain_id, e.kind, e.node_id, e.node_name, l.message, printed_level(l.message) AS level,
       split_part(e.message, ': ', 1) AS configuration, CASE WHEN e.kind = 'resource.output' THEN split_part(e.message, ': ', 2) ELSE '' END AS origin
FROM events e, unnest(CASE
    WHEN e.diff <> '' THEN string_to_array(rtrim(e.diff, E'\n'), E'\n')
    WHEN e.kind = 'resource.output' THEN ARRAY[regexp_replace(e.message, '^.*?: .*?: ', '')]
    ELSE ARRAY[e.message] END) WITH ORDINALITY AS l (message, part);

-- What a node prints between a run's start and its answer is that run's output.
ALTER TABLE requests ADD COLUMN answered_at timestamptz;
