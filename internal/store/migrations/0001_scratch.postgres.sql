-- What each conversation has done to each file. entry and path are set only while a call is writing it.
CREATE TABLE scratch (
  conversation BYTEA NOT NULL, file BYTEA NOT NULL, versions TEXT NOT NULL, digest TEXT NOT NULL,
  entry BIGINT NOT NULL, path BYTEA, time BIGINT NOT NULL, PRIMARY KEY (conversation, file)
);
