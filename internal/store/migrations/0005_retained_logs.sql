-- Where logs are retained: a service, or (with service_id 0) a raw destination of an environment.
CREATE TABLE log_rules (
  service_id BIGINT NOT NULL,
  instance TEXT NOT NULL,
  destination TEXT NOT NULL,
  enabled BOOLEAN NOT NULL,
  PRIMARY KEY (service_id, instance, destination)
);

-- SQLite keeps the rows of the tables below in a second file.

-- Times are Unix nanoseconds.
CREATE TABLE log_chunks (
  id {{serial}},
  service_id BIGINT NOT NULL,
  pod TEXT NOT NULL,
  container TEXT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  lines BIGINT NOT NULL,
  exported BIGINT NOT NULL DEFAULT 0,
  size BIGINT NOT NULL,
  data BYTEA NOT NULL
);
CREATE INDEX log_chunks_by_start ON log_chunks (service_id, first_at, id, last_at, pod, container, lines, size);
CREATE INDEX log_chunks_by_end ON log_chunks (service_id, last_at, id, first_at, pod, container);
CREATE INDEX log_chunks_by_age ON log_chunks (last_at, id, size, service_id);
CREATE INDEX log_chunks_to_export ON log_chunks (id) WHERE exported < lines;

CREATE TABLE log_cursors (
  service_id BIGINT NOT NULL,
  pod TEXT NOT NULL,
  pod_uid TEXT NOT NULL,
  container TEXT NOT NULL,
  last_at BIGINT NOT NULL,
  seen BIGINT NOT NULL,
  ended TEXT NOT NULL,
  PRIMARY KEY (service_id, pod, pod_uid, container)
);

CREATE TABLE log_states (
  service_id BIGINT PRIMARY KEY,
  collection TEXT NOT NULL DEFAULT '{}',
  watched_at BIGINT NOT NULL DEFAULT 0,
  dropped_before BIGINT NOT NULL DEFAULT 0
);
