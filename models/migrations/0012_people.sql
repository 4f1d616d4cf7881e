-- +goose Up

CREATE TABLE users (
    id            uuid PRIMARY KEY,
    name          text NOT NULL UNIQUE CHECK (name = lower(name)),
    -- Where the user was invited. Only its admins can reset the password, even once the user has no role there.
    home_id       uuid REFERENCES domains ON DELETE SET NULL,
    password_hash text NOT NULL DEFAULT '',
    -- An identity provider's user is known by these two alone, and has the groups of the last sign-in.
    issuer        text NOT NULL DEFAULT '',
    subject       text NOT NULL DEFAULT '',
    groups        text[] NOT NULL DEFAULT '{}',
    disabled      boolean NOT NULL DEFAULT false,
    signed_in_at  timestamptz,
    created_by    text NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    CHECK (issuer = '' OR password_hash = '')
);
CREATE UNIQUE INDEX users_identity ON users (issuer, subject) WHERE issuer <> '';

CREATE TABLE granted_roles (
    user_id   uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    domain_id uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    role      text NOT NULL CHECK (role IN ('viewer', 'operator', 'author', 'admin')),
    PRIMARY KEY (user_id, domain_id)
);

CREATE TABLE group_roles (
    id         uuid PRIMARY KEY,
    domain_id  uuid NOT NULL REFERENCES domains ON DELETE CASCADE,
    name       text NOT NULL,
    role       text NOT NULL CHECK (role IN ('viewer', 'operator', 'author', 'admin')),
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (name, domain_id)
);

-- The highest role that a user has in a domain, and the group that gives it unless it was granted.
CREATE VIEW roles AS
SELECT DISTINCT ON (user_id, domain_id) *
FROM (
    SELECT user_id, domain_id, role, '' AS from_group FROM granted_roles
    UNION ALL
    SELECT u.id, g.domain_id, g.role, g.name FROM users u JOIN group_roles g ON g.name = ANY (u.groups)
) held
ORDER BY user_id, domain_id, array_position('{admin,author,operator,viewer}'::text[], role), from_group;

CREATE TABLE password_links (
    user_id        uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    hash           bytea NOT NULL UNIQUE,
    -- The domains that its maker was admin of; null for all. It ends if the user gets a role in another.
    covers         uuid[],
    maker_user_id  uuid REFERENCES users ON DELETE CASCADE,
    maker_token_id uuid REFERENCES tokens ON DELETE CASCADE,
    expires_at     timestamptz NOT NULL
);

CREATE TABLE sign_in_attempts (
    -- The hash of an address or of a name as typed, which may be a password in the wrong field.
    key      bytea PRIMARY KEY,
    attempts integer NOT NULL,
    ends_at  timestamptz NOT NULL
);

ALTER TABLE tokens ADD COLUMN user_id uuid REFERENCES users ON DELETE CASCADE, ADD COLUMN address text NOT NULL DEFAULT '';
CREATE INDEX tokens_user ON tokens (user_id) WHERE user_id IS NOT NULL;

ALTER TABLE events ADD COLUMN via text NOT NULL DEFAULT '', ADD COLUMN address text NOT NULL DEFAULT '', ADD COLUMN credential text NOT NULL DEFAULT '';
CREATE INDEX events_audit ON events (domain_id, time, id) WHERE via <> '';
