ALTER TABLE clusters ADD COLUMN token_hash TEXT NOT NULL DEFAULT '';
ALTER TABLE clusters ADD COLUMN agent TEXT NOT NULL DEFAULT '{}';
-- The replica that holds the agent's tunnel, if one does.
ALTER TABLE clusters ADD COLUMN replica TEXT NOT NULL DEFAULT '';
ALTER TABLE clusters ADD COLUMN kubeconfig BYTEA;
ALTER TABLE clusters ADD COLUMN kubeconfig_address TEXT NOT NULL DEFAULT '';
ALTER TABLE clusters ADD COLUMN observed TEXT NOT NULL DEFAULT '{}';
ALTER TABLE clusters ADD COLUMN reported TEXT NOT NULL DEFAULT '{}';
ALTER TABLE clusters ADD COLUMN timeline TEXT NOT NULL DEFAULT 'null';

CREATE TABLE replicas (id TEXT PRIMARY KEY, url TEXT NOT NULL, seen_at BIGINT NOT NULL);

CREATE TABLE timelines (
  cluster TEXT NOT NULL,
  id TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  status TEXT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (cluster, id)
);
CREATE INDEX timelines_by_status ON timelines (status);
