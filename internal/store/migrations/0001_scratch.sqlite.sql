CREATE TABLE scratch (
  conversation BLOB NOT NULL, file BLOB NOT NULL, versions TEXT NOT NULL, digest TEXT NOT NULL,
  entry INTEGER NOT NULL, path BLOB, time INTEGER NOT NULL, PRIMARY KEY (conversation, file)
) WITHOUT ROWID;
