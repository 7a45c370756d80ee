-- service_id is 0 for an event about an instance or a cluster. The unique key makes a repeated write harmless.
CREATE TABLE events (
  id {{serial}},
  at BIGINT NOT NULL,
  service_id BIGINT NOT NULL,
  kind TEXT NOT NULL,
  digest BIGINT NOT NULL,
  message TEXT NOT NULL,
  detail TEXT NOT NULL,
  UNIQUE (service_id, at, digest)
);
CREATE INDEX events_by_time ON events (at, id, service_id, kind);

-- Alert rules, silences and firing alerts. Rules are sealed, since their receivers are secrets.
CREATE TABLE alert_rules (name TEXT PRIMARY KEY, sealed BYTEA NOT NULL);
CREATE TABLE silences (id TEXT PRIMARY KEY, ends_at BIGINT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE alerts (rule TEXT NOT NULL, subject TEXT NOT NULL, detail TEXT NOT NULL, PRIMARY KEY (rule, subject));

-- edits counts changes to rules and silences. announced is the last event that alerts have looked at.
CREATE TABLE alerting (edits BIGINT NOT NULL, announced BIGINT NOT NULL);
INSERT INTO alerting VALUES (1, 0);

CREATE TABLE deliveries (
  id {{serial}},
  created_at BIGINT NOT NULL,
  state TEXT NOT NULL,
  queue TEXT NOT NULL,
  detail TEXT NOT NULL,
  sealed BYTEA NOT NULL
);
CREATE INDEX deliveries_by_state ON deliveries (state, queue, id);

-- Sums over span seconds from at. Each measurement goes into a short span and a long one.
CREATE TABLE samples (
  service_id BIGINT NOT NULL,
  span BIGINT NOT NULL,
  at BIGINT NOT NULL,
  restarts BIGINT NOT NULL,
  measured BIGINT NOT NULL,
  millicores BIGINT NOT NULL,
  bytes BIGINT NOT NULL,
  PRIMARY KEY (service_id, span, at)
);
CREATE INDEX samples_by_age ON samples (span, at);
