-- body is the bytes whose digest the entry holds.
CREATE TABLE records (entry INTEGER PRIMARY KEY, subject TEXT NOT NULL, body BLOB NOT NULL);
CREATE INDEX records_subject ON records (subject);

CREATE TABLE matrices (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, body BLOB NOT NULL, entry INTEGER NOT NULL, imported TEXT NOT NULL
);

CREATE TABLE memories (entry INTEGER PRIMARY KEY, project BLOB NOT NULL, recalls INTEGER NOT NULL, words TEXT NOT NULL);
CREATE VIRTUAL TABLE memory_index USING fts5(words, content=memories, content_rowid=entry, tokenize='porter ascii');
