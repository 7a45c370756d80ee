-- Times are Unix milliseconds. Columns that nothing searches are JSON in TEXT.

CREATE TABLE feed (
  version BIGINT NOT NULL,
  topology_version BIGINT NOT NULL,
  status_version BIGINT NOT NULL
);
INSERT INTO feed VALUES (1, 1, 1);

CREATE TABLE settings (name TEXT PRIMARY KEY, value BYTEA NOT NULL);

CREATE TABLE leases (name TEXT PRIMARY KEY, epoch BIGINT NOT NULL, expires_at BIGINT NOT NULL);

CREATE TABLE clusters (name TEXT PRIMARY KEY, class TEXT NOT NULL);

CREATE TABLE instances (
  name TEXT PRIMARY KEY,
  revision BIGINT NOT NULL,
  settings TEXT NOT NULL,
  credentials BYTEA NOT NULL,
  status TEXT NOT NULL,
  is_current BOOLEAN NOT NULL DEFAULT FALSE,
  argo_clusters TEXT NOT NULL DEFAULT '[]',
  refresh_asked BIGINT NOT NULL DEFAULT 0,
  refresh_served BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE mappings (
  instance TEXT NOT NULL,
  destination TEXT NOT NULL,
  cluster TEXT NOT NULL,
  PRIMARY KEY (instance, destination)
);

CREATE TABLE environment_notes (
  instance TEXT NOT NULL,
  destination TEXT NOT NULL,
  note TEXT NOT NULL,
  written BIGINT NOT NULL,
  vacant_since BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (instance, destination)
);

CREATE TABLE services (
  id {{serial}},
  instance TEXT NOT NULL,
  app_namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  version BIGINT NOT NULL,
  gone BOOLEAN NOT NULL,
  resource_version BIGINT NOT NULL,
  marks TEXT NOT NULL DEFAULT '{}',
  summary TEXT NOT NULL,
  run_cursor TEXT NOT NULL,
  UNIQUE (instance, app_namespace, name)
);
CREATE INDEX services_by_version ON services (version);

CREATE TABLE runs (
  service_id BIGINT NOT NULL,
  number BIGINT NOT NULL,
  started_at BIGINT NOT NULL,
  result TEXT NOT NULL,
  kind TEXT NOT NULL,
  actor TEXT NOT NULL,
  reason TEXT NOT NULL DEFAULT '',
  action_id TEXT NOT NULL DEFAULT '',
  detail TEXT NOT NULL,
  PRIMARY KEY (service_id, number)
);
-- It covers every filter of the activity page, so a search reads no run that it does not return.
CREATE INDEX runs_by_time ON runs (started_at, service_id, number, result, actor);

CREATE TABLE gaps (
  instance TEXT NOT NULL,
  from_at BIGINT NOT NULL,
  to_at BIGINT NOT NULL,
  cause TEXT NOT NULL,
  PRIMARY KEY (instance, from_at)
);

CREATE TABLE commits (
  repository TEXT NOT NULL,
  revision TEXT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (repository, revision)
);

CREATE TABLE actions (
  id TEXT PRIMARY KEY,
  created_at BIGINT NOT NULL,
  state TEXT NOT NULL,
  run_number BIGINT NOT NULL DEFAULT 0,
  detail TEXT NOT NULL
);
CREATE INDEX actions_unattached ON actions (run_number, created_at);

CREATE TABLE batches (
  id TEXT PRIMARY KEY,
  created_at BIGINT NOT NULL,
  state TEXT NOT NULL,
  stop_asked BOOLEAN NOT NULL DEFAULT FALSE,
  detail TEXT NOT NULL
);
CREATE INDEX batches_by_state ON batches (state);

CREATE TABLE batch_steps (
  batch_id TEXT NOT NULL,
  position BIGINT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (batch_id, position)
);

CREATE TABLE audit (
  id {{serial}},
  at BIGINT NOT NULL,
  actor TEXT NOT NULL,
  action TEXT NOT NULL,
  target TEXT NOT NULL,
  result TEXT NOT NULL,
  detail TEXT NOT NULL
);
CREATE INDEX audit_by_time ON audit (at);

-- Sessions and one-time sign-in links, by the hash of their secret.
CREATE TABLE passes (
  hash TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  holder TEXT NOT NULL,
  expires_at BIGINT NOT NULL
);
