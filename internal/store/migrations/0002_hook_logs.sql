-- The last lines of a run's failed hooks, whose pods do not last.
CREATE TABLE hook_logs (
  service_id BIGINT NOT NULL,
  run_number BIGINT NOT NULL,
  logs TEXT NOT NULL,
  PRIMARY KEY (service_id, run_number)
);
