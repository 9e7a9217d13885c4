-- An index from a session to its decisions. A session that works in several workspaces has a row for each.
-- told is the last entry of which the person has been told at the end of a turn.
CREATE TABLE sessions (
  id INTEGER PRIMARY KEY, conversation BLOB NOT NULL, host BLOB NOT NULL, workspace BLOB NOT NULL,
  first_entry INTEGER NOT NULL, last_entry INTEGER NOT NULL, started INTEGER NOT NULL, ended INTEGER NOT NULL, told INTEGER NOT NULL
);
CREATE INDEX sessions_conversation ON sessions (conversation);
CREATE INDEX sessions_last ON sessions (last_entry);

CREATE TABLE session_entries (
  session INTEGER NOT NULL, entry INTEGER NOT NULL, time INTEGER NOT NULL, released INTEGER NOT NULL, notable INTEGER NOT NULL,
  PRIMARY KEY (session, entry)
) WITHOUT ROWID;
