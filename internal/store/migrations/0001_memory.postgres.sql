-- body is the bytes whose digest the entry holds.
CREATE TABLE records (entry BIGINT PRIMARY KEY, subject TEXT NOT NULL, body BYTEA NOT NULL);
CREATE INDEX records_subject ON records (subject);

CREATE TABLE matrices (
  position BIGINT PRIMARY KEY, id TEXT COLLATE "C" NOT NULL UNIQUE, body BYTEA NOT NULL, entry BIGINT NOT NULL, imported TEXT NOT NULL
);

-- The words arrive already split. to_tsvector would split them again by the
-- server's locale and drop common ones, and then the databases would disagree.
CREATE FUNCTION memory_stems(words TEXT) RETURNS TEXT[] LANGUAGE sql IMMUTABLE AS $$
  SELECT ARRAY(SELECT coalesce((ts_lexize('pg_catalog.english_stem', word))[1], word) FROM unnest(string_to_array(words, ' ')) word)
$$;

CREATE TABLE memories (
  entry BIGINT PRIMARY KEY, project BYTEA NOT NULL, recalls BIGINT NOT NULL, words TEXT NOT NULL,
  stems TEXT[] GENERATED ALWAYS AS (memory_stems(words)) STORED
);
CREATE INDEX memories_stems ON memories USING gin (stems) WITH (fastupdate = off);
