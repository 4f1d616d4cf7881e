-- +goose Up

-- The files are in a folder, under their checksums.
CREATE TABLE images (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains,
    name       text NOT NULL,
    kind       text NOT NULL,
    state      text NOT NULL,
    reason     text NOT NULL DEFAULT '',
    sha256     text NOT NULL,
    bytes      bigint NOT NULL,
    total_bytes bigint NOT NULL DEFAULT 0,
    -- When its fetch last showed life.
    heard_at   timestamptz NOT NULL DEFAULT now(),
    url        text NOT NULL DEFAULT '',
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX images_name ON images (domain_id, lower(name));
CREATE INDEX images_sha256 ON images (sha256);

-- What keeps an image from being deleted: the steps that name it.
CREATE VIEW image_uses AS
SELECT domain_id, image_id::uuid, 'model ' || name AS used_by
FROM models, jsonb_array_elements(steps) step, jsonb_array_elements_text(step->'image_ids') image_id
UNION ALL
SELECT domain_id, image_id::uuid, 'the active models of policy ' || policy
FROM active_models, jsonb_array_elements(model->'steps') step, jsonb_array_elements_text(step->'image_ids') image_id;
