-- How the fleet differs from a restored database. Edits show at once, since it is worked out each time.
WITH held AS (
    SELECT h.node_id, c.* FROM holdings h, jsonb_to_recordset(h.configurations) AS c (name text, revision bigint, hash text) WHERE NOT h.removed
), given AS (
    SELECT a.node_id, c.name, a.revision, a.hash FROM assignments a JOIN configurations c ON c.id = a.configuration_id JOIN holdings h USING (node_id)
    WHERE a.revision IS NOT NULL AND NOT h.removed
), changes (node_id, configuration, aspect, detail) AS (
    SELECT node_id, name, '', CASE
        WHEN g.hash IS NULL THEN format('stops enforcing revision %s; nothing is undone', h.revision)
        WHEN h.hash IS NULL THEN format('is given revision %s, and holds none now', g.revision)
        WHEN h.revision > g.revision THEN format('is turned back from revision %s to %s', h.revision, g.revision)
        WHEN h.revision < g.revision THEN format('goes on from revision %s to %s', h.revision, g.revision)
        ELSE format('is given a revision %s that differs from the one which it holds', g.revision) END
    FROM held h FULL JOIN given g USING (node_id, name) WHERE h.hash IS DISTINCT FROM g.hash
    UNION ALL
    SELECT node_id, '', 'removed', 'was deleted or revoked after the backup, and gets the backup''s state; delete or revoke it again to prevent that' FROM holdings WHERE removed
    UNION ALL
    SELECT h.node_id, '', 'node', concat_ws('; ',
        CASE WHEN h.name <> n.name THEN 'is renamed from ' || h.name END,
        'is no longer tagged ' || NULLIF(array_to_string(ARRAY(SELECT unnest(h.tags) EXCEPT SELECT unnest(n.tags) ORDER BY 1), ', '), ''),
        'is tagged ' || NULLIF(array_to_string(ARRAY(SELECT unnest(n.tags) EXCEPT SELECT unnest(h.tags) ORDER BY 1), ', '), ''),
        CASE WHEN h.metadata <> n.metadata::jsonb THEN 'is given other metadata' END)
    FROM holdings h JOIN nodes n ON n.id = h.node_id
    WHERE NOT h.removed AND h.name IS NOT NULL AND (h.name <> n.name OR NOT (h.tags @> n.tags AND n.tags @> h.tags) OR h.metadata <> n.metadata::jsonb)
    UNION ALL
    SELECT h.node_id, '', 'plugins', CASE WHEN h.plugins = g.plugins THEN 'runs ' || h.plugins || ' with other settings or copies'
        ELSE format('runs %s in place of %s', COALESCE(NULLIF(g.plugins, ''), 'no plugin'), COALESCE(NULLIF(h.plugins, ''), 'no plugin')) END
    FROM holdings h LEFT JOIN supervisors s USING (node_id), LATERAL (
        SELECT COALESCE(string_agg(run, ', ' ORDER BY run COLLATE "C"), '') AS plugins
        FROM (SELECT p.name || ' ' || (i.run->>'version') AS run FROM plugin_instances i JOIN plugins p ON p.id = i.plugin_id WHERE i.supervisor_id = s.id) runs
    ) g
    WHERE NOT h.removed AND h.supervision <> COALESCE(encode(sha256(s.section), 'hex'), '') AND h.plugins || g.plugins <> ''
), findings (kind, domain_id, noun, id, name, configuration, aspect, detail) AS (
    SELECT 'change', n.domain_id, 'node', n.id, n.name, c.configuration, c.aspect, c.detail FROM changes c JOIN nodes n ON n.id = c.node_id
    UNION ALL
    SELECT 'unheard', domain_id, 'node', id, name, '', '', 'has not said what it holds; once it connects after the resume, it is given what the database has'
    FROM nodes n WHERE credential_hash IS NOT NULL AND EXISTS (SELECT FROM restores WHERE open)
        AND NOT EXISTS (SELECT FROM holdings WHERE node_id = n.id) AND NOT EXISTS (SELECT FROM strangers WHERE id = n.id AND NOT decided)
    UNION ALL
    SELECT 'stopped', domain_id, noun, id, name, '', noun, detail FROM interruptions
)
SELECT f.*, d.name AS domain FROM findings f JOIN domains d ON d.id = f.domain_id
