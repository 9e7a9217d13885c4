-- A blob is a content, or a chunk of one. A large content has parts (its chunks' ids, end to end) in place of data.
CREATE TABLE blobs (id BLOB NOT NULL UNIQUE, size INTEGER NOT NULL, about TEXT NOT NULL, parts BLOB, data BLOB);

-- The workspace as it was last seen.
CREATE TABLE folders (path BLOB NOT NULL UNIQUE, listing BLOB NOT NULL);
CREATE TABLE repositories (git_dir BLOB PRIMARY KEY, root BLOB NOT NULL, stamp INTEGER NOT NULL, refs BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE steps (
  id INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER NOT NULL, kind INTEGER NOT NULL, state INTEGER NOT NULL,
  session TEXT NOT NULL, host TEXT NOT NULL, action TEXT NOT NULL, began INTEGER NOT NULL, ended INTEGER NOT NULL,
  silent INTEGER NOT NULL, whole INTEGER NOT NULL, named BLOB NOT NULL, foreseen BLOB NOT NULL, drops_refs INTEGER NOT NULL, beyond BLOB NOT NULL,
  not_kept TEXT NOT NULL, missed INTEGER NOT NULL, mark INTEGER NOT NULL, told INTEGER NOT NULL, changes INTEGER NOT NULL,
  typed INTEGER NOT NULL, conceded BLOB NOT NULL,
  undone_by INTEGER NOT NULL
);
CREATE INDEX open_steps ON steps (state) WHERE state = 0;

-- A change is to a file (was and now are versions) or to a ref (path is the git folder; was and now are text).
CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT, step INTEGER NOT NULL, seen INTEGER NOT NULL, path BLOB NOT NULL, ref BLOB NOT NULL,
  was BLOB NOT NULL, now BLOB NOT NULL, git_dir BLOB NOT NULL, root BLOB NOT NULL,
  shared INTEGER NOT NULL, named INTEGER NOT NULL, loss TEXT NOT NULL, foreseen INTEGER NOT NULL
);
CREATE INDEX changes_by_step ON changes (step);
CREATE INDEX changes_by_path ON changes (path);
