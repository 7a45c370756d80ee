-- The id of a replica's encryption key, and the SHA-256 of the certificate that it serves.
ALTER TABLE replicas ADD COLUMN key_id TEXT NOT NULL DEFAULT '';
ALTER TABLE replicas ADD COLUMN certificate TEXT NOT NULL DEFAULT '';

-- This makes the epoch a key, which a transaction can lock without holding the lease's renewal up.
CREATE UNIQUE INDEX leases_by_epoch ON leases (name, epoch);
