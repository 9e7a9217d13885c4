-- What routing recommended for a task. The task's text is not kept here.
CREATE TABLE route_tasks (
  id TEXT PRIMARY KEY, entry BIGINT NOT NULL, time BIGINT NOT NULL, project TEXT NOT NULL, tools BYTEA NOT NULL
);
