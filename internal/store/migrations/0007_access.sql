-- A grant's revision is random, so the sum of them all tells whether any has changed.
CREATE TABLE grants (
  name TEXT PRIMARY KEY,
  from_file BIGINT NOT NULL,
  revision BIGINT NOT NULL,
  detail TEXT NOT NULL
);

-- Those who have signed in through OpenID Connect, by the holder that their passes name.
CREATE TABLE people (
  holder TEXT PRIMARY KEY,
  signed_in_at BIGINT NOT NULL,
  detail TEXT NOT NULL
);

ALTER TABLE passes ADD COLUMN detail TEXT NOT NULL DEFAULT '{}';
