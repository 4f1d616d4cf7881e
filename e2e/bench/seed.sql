DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM nodes), 'the database has nodes already'; END $$;
SET LOCAL maintenance_work_mem = '256MB';
SET LOCAL work_mem = '256MB';
SELECT setseed(0.5);

INSERT INTO servers VALUES ('00000000-0000-0000-0000-000000000001', now() + interval '10 years');

-- Of a hundred nodes, five are offline, one has failed, two have drifted and one of the offline has missed a change.
CREATE TEMPORARY TABLE fleet ON COMMIT DROP AS
SELECT n, gen_random_uuid() AS id, (SELECT id FROM domains WHERE name = 'default') AS domain_id, role || '-' || lpad(n::text, 6, '0') AS name, site,
       format('10.%s.%s.%s', n >> 16, (n >> 8) & 255, n & 255) AS ip, ARRAY['large', 'rack:' || n / 40, 'role:' || role, 'site:' || site] AS tags,
       luck >= 0.95 AS away, luck, now() - interval '70 days' + n * interval '1 second' AS joined,
       CASE WHEN luck < 0.01 THEN 'Failed' WHEN luck < 0.03 THEN 'NotCompliant' WHEN luck >= 0.99 THEN 'Unknown' ELSE 'Compliant' END AS compliance
FROM (
    SELECT n, random() AS luck, (ARRAY['ams', 'fra', 'iad', 'sin'])[1 + n / 40 % 4] AS site,
           (ARRAY['web', 'web', 'web', 'app', 'app', 'db', 'cache', 'queue', 'build', 'edge'])[1 + n % 10] AS role
    FROM generate_series(1, :nodes) n
) drawn;

INSERT INTO nodes (id, domain_id, profile_id, name, status, status_reason, physical_id, credential_hash, tags, address, os, created_at, updated_at)
SELECT id, domain_id, domain_id, name, CASE WHEN luck BETWEEN 0.95 AND 0.951 THEN 'ERROR' ELSE 'ACTIVE' END, 'Joined by itself', id, sha256(uuid_send(id)),
       tags, ip, (ARRAY['debian 12.8', 'debian 13.1', 'ubuntu 24.04'])[1 + n % 3], joined, joined FROM fleet;

INSERT INTO node_states (node_id, domain_id, session, server_id, presence_at, compliance, tags, enrolled, overdue, unheard)
SELECT id, domain_id, 1, CASE WHEN NOT away THEN '00000000-0000-0000-0000-000000000001'::uuid END,
       now() - random() * CASE WHEN away THEN interval '9 days' ELSE interval '1 hour' END, compliance, tags, true, away, compliance = 'Unknown' FROM fleet;

INSERT INTO node_tags (node_id, tag, source, given_by)
SELECT id, tag, CASE WHEN tag ~ '^(large|site)' THEN 'rule' ELSE 'token' END, split_part(tag, ':', 1) FROM fleet, unnest(tags) tag;

INSERT INTO node_facts (node_id, hash, facts)
SELECT id, '', jsonb_build_object(
    'hostname', name, 'fqdn', name || '.example.com', 'ip', ip, 'os', 'debian', 'os_family', 'debian', 'os_version', '12.8', 'arch', 'amd64', 'kernel', '6.1.0-28-amd64',
    'cpus', 16 << n % 3, 'memory_bytes', 68719476736 << n % 3, 'vendor', 'Drover', 'product', 'Simulated machine', 'serial', 'SIM' || lpad(n::text, 7, '0'),
    'boot_id', id, 'site', site, 'rack', n / 40,
    'disks', (SELECT jsonb_agg(jsonb_build_object('name', 'nvme' || i || 'n1', 'size_bytes', 960197124096, 'model', 'Simulated NVMe 960GB', 'serial', 'SIMD' || n || i, 'rotational', false)) FROM generate_series(0, 1) i),
    'nics', (SELECT jsonb_agg(jsonb_build_object('name', 'eno' || i, 'mac', ('0200' || lpad(to_hex(n), 6, '0') || '0' || i)::macaddr, 'addresses', ARRAY[ip])) FROM generate_series(1, 2) i))
FROM fleet;

INSERT INTO active_models (id, domain_id, node_id, policy_id, policy, policy_spec, number, model, state, step_number, attempt, reason, awaited, lines, created_at, updated_at)
SELECT gen_random_uuid(), f.domain_id, f.id, p.id, p.name, p.spec, n, jsonb_build_object('id', m.id, 'name', m.name, 'version', m.version, 'steps', m.steps),
       CASE WHEN luck < 0.002 THEN 'failed' ELSE 'complete' END, 1, 1, '', '', 0, joined, joined
FROM fleet f, policies p JOIN models m ON m.id = p.model_id WHERE p.name = 'web';
UPDATE policies SET counter = :nodes;
INSERT INTO holds SELECT f.id, c.id, 'policy web', false, '{large}', false FROM fleet f, configurations c WHERE c.name = 'web';

-- Each node has two configurations, of which the first went out in batches.
WITH edit AS (SELECT configuration_id, number, spec, template_id, template_name, template_version, template_hash, secrets, vouched, author FROM revisions),
copy AS (
    INSERT INTO configurations (id, domain_id, name, spec, template_id, template_version, revision, stable)
    SELECT gen_random_uuid(), domain_id, 'base', (spec::jsonb - 'rollout')::json, template_id, template_version, revision, stable FROM configurations WHERE name = 'web' RETURNING *
), revised AS (
    INSERT INTO revisions SELECT c.id, e.number, c.spec, e.template_id, e.template_name, e.template_version, e.template_hash, e.secrets, e.vouched, e.author FROM copy c, edit e
)
INSERT INTO rollouts (configuration_id, domain_id, revision, from_revision, state, rolled_back, reason, batch) SELECT id, domain_id, revision, 0, 'complete', false, '', 10 FROM copy;
INSERT INTO rollout_nodes (configuration_id, node_id, node_name, batch, grouped_by, state, message, sent_at)
SELECT c.id, f.id, f.name, 1 + n % 10, '', 'succeeded', '', joined FROM fleet f, configurations c WHERE c.name = 'base';

INSERT INTO assignments (node_id, configuration_id, revision, hash, reason, status, message, report_id, checked_at, overdue_at)
SELECT f.id, c.id, c.revision, '', 'policy web', status, CASE status WHEN 'Failed' THEN '/etc/motd: no space left on device' WHEN 'NotCompliant' THEN 'drift in /etc/motd' ELSE '' END,
       gen_random_uuid(), now(), now() + CASE WHEN away THEN interval '-1 hour' ELSE interval '10 years' END
FROM fleet f, configurations c, LATERAL (SELECT CASE c.name WHEN 'web' THEN compliance ELSE 'Compliant' END AS status) s;

INSERT INTO reports (id, time, domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources)
SELECT a.report_id, now() - luck * interval '1 hour', f.domain_id, f.id, f.name, c.id, c.name, c.revision, 'Apply', a.status, a.message, 5, '[]'
FROM assignments a JOIN fleet f ON f.id = a.node_id JOIN configurations c ON c.id = a.configuration_id WHERE a.status <> 'Unknown';

-- A week is filled before it is attached, so that its indexes are sorted and not grown. One event in a hundred is of the last hour.
DO $$
DECLARE
    monday timestamptz;
    week text;
    fill text := $q$
        INSERT INTO %I (time, domain_id, level, kind, actor, actor_kind, subject_id, subject_name, node_id, node_name, message, diff)
        SELECT $1 + $2 * i / $3, domain_id, 'info', 'report.repaired', name, 'node', id, 'web', id, name, 'web: repaired drift in /etc/motd', ''
        FROM generate_series(0, $3 - 1) i JOIN fleet ON n = 1 + i %% :nodes$q$;
BEGIN
    FOR back IN 2..10 LOOP
        monday := date_trunc('week', now()) - back * interval '1 week';
        week := 'events_' || to_char(monday, 'YYYYMMDD');
        EXECUTE format('CREATE UNLOGGED TABLE %I (LIKE events INCLUDING DEFAULTS)', week);
        EXECUTE format(fill, week) USING monday, interval '1 week', (:events * 0.11)::int;
        EXECUTE format('ALTER TABLE events ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)', week, monday, monday + interval '1 week');
    END LOOP;
    EXECUTE format(fill, 'events') USING now() - interval '1 hour', interval '1 hour', (:events * 0.01)::int;
END
$$;
