-- What admins have said of environments. Unlike a note it never expires, since that could lower a guard.
CREATE TABLE environment_classes (
  instance TEXT NOT NULL,
  destination TEXT NOT NULL,
  class TEXT NOT NULL,
  PRIMARY KEY (instance, destination)
);

-- The ids that environments had before a mapping moved them, so that old links still lead somewhere.
CREATE TABLE environment_moves (
  id TEXT PRIMARY KEY,
  instance TEXT NOT NULL,
  destination TEXT NOT NULL
);
