-- An index from a session to its decisions. A session that works in several workspaces has a row for each.
-- told is the last entry of which the person has been told at the end of a turn.
CREATE TABLE sessions (
  id BIGINT PRIMARY KEY, conversation BYTEA NOT NULL, host BYTEA NOT NULL, workspace BYTEA NOT NULL,
  first_entry BIGINT NOT NULL, last_entry BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL, told BIGINT NOT NULL
);
CREATE INDEX sessions_conversation ON sessions (conversation);
CREATE INDEX sessions_last ON sessions (last_entry);

CREATE TABLE session_entries (
  session BIGINT NOT NULL, entry BIGINT NOT NULL, time BIGINT NOT NULL, released BIGINT NOT NULL, notable BIGINT NOT NULL,
  PRIMARY KEY (session, entry)
);
