-- The problem that has not ended is also on its service's row, so that the change feed carries it.
ALTER TABLE services ADD COLUMN problem TEXT NOT NULL DEFAULT 'null';

-- ended_at is 0 while a problem lasts.
CREATE TABLE problems (
  id {{serial}},
  service_id BIGINT NOT NULL,
  started_at BIGINT NOT NULL,
  ended_at BIGINT NOT NULL,
  detail TEXT NOT NULL
);
CREATE INDEX problems_by_service ON problems (service_id, ended_at);
CREATE INDEX problems_by_end ON problems (ended_at);

-- A problem's diagnosis, once for each run that it followed.
CREATE TABLE diagnoses (
  problem_id BIGINT NOT NULL,
  run_number BIGINT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (problem_id, run_number)
);

-- Instances whose services wait too long to be looked at.
CREATE TABLE look_delays (instance TEXT PRIMARY KEY, seconds BIGINT NOT NULL);
