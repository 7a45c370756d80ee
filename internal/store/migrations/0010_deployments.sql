-- A run's fingerprint covers its sources' settings, secret ones too, so it stays out of detail, which the API shows.
ALTER TABLE runs ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN deployment BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN bad TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN cancelled_by TEXT NOT NULL DEFAULT '';

-- Earlier runs have no settings, so any whole sync that succeeded may have changed what ran.
UPDATE runs SET deployment = TRUE WHERE result = 'success' AND detail NOT LIKE '%"resources":[{%';
UPDATE runs SET bad = 'It left the service Degraded.' WHERE deployment AND detail LIKE '%"healthAfter":"Degraded"%';

ALTER TABLE batches ADD COLUMN stopped_by TEXT NOT NULL DEFAULT '';

-- Requests that carried an idempotency key. The outcome is empty while one is under way.
CREATE TABLE requests (
    id         TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    digest     TEXT NOT NULL,
    outcome    TEXT NOT NULL
);
