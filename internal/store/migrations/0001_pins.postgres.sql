-- changed is the definition that the server last gave, if it is not the pinned one.
CREATE TABLE tool_pins (
  server TEXT NOT NULL, name TEXT NOT NULL, definition BYTEA NOT NULL, changed BYTEA, pinned_at BIGINT NOT NULL,
  PRIMARY KEY (server, name)
);
