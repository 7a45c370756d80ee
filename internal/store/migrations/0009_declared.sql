-- What the config file declares can be changed only there.
ALTER TABLE clusters ADD COLUMN from_file BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE clusters ADD COLUMN token_from_file BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE clusters ADD COLUMN kubeconfig_from_file BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE mappings ADD COLUMN from_file BOOLEAN NOT NULL DEFAULT FALSE;
