-- +goose Up

-- Which named source last applied a definition. The id may be of any kind, and may since have been deleted.
CREATE TABLE owned (
    id        uuid PRIMARY KEY,
    domain_id uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    kind      text NOT NULL,
    name      text NOT NULL,
    source    text NOT NULL,
    file      text NOT NULL
);
CREATE INDEX owned_source ON owned (domain_id, source);
