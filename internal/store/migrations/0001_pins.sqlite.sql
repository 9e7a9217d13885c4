CREATE TABLE tool_pins (
  server TEXT NOT NULL, name TEXT NOT NULL, definition BLOB NOT NULL, changed BLOB, pinned_at INTEGER NOT NULL,
  PRIMARY KEY (server, name)
);
