package store

import (
	"encoding/json"
	"strings"
)

// A Memory is a kept record that can be searched for.
type Memory struct {
	Entry   int64
	Subject string
	Body    []byte
	Recalls int64
	// Matched counts the words of a query that the memory has. Relevance, which
	// is positive and has no fixed scale, orders those that have equally many.
	Matched   int
	Relevance float64
}

// Remember makes the record kept with entry searchable. A word is lowercase,
// and has no ASCII characters but letters and digits.
func (tx *Tx) Remember(entry int64, project string, words []string) error {
	text := strings.Join(words, " ")
	err := tx.command("INSERT INTO memories (entry, project, recalls, words) VALUES ($1, $2, 0, $3)", entry, []byte(project), text)
	if err != nil || tx.postgres {
		return err
	}
	return tx.command("INSERT INTO memory_index (rowid, words) VALUES ($1, $2)", entry, text)
}

// Forget undoes Remember. It does nothing if entry is no memory.
func (tx *Tx) Forget(entry int64) error {
	if !tx.postgres {
		const unindex = "INSERT INTO memory_index (memory_index, rowid, words) SELECT 'delete', entry, words FROM memories WHERE entry = $1"
		if err := tx.command(unindex, entry); err != nil {
			return err
		}
	}
	return tx.command("DELETE FROM memories WHERE entry = $1", entry)
}

// Each search yields one row of hits per memory and matching word, weighted in
// the manner of BM25: rare words and short memories count for more.
const (
	sqliteHits = `WITH hits AS MATERIALIZED (
		SELECT memory_index.rowid AS entry, -bm25(memory_index) AS weight
		FROM json_each($1) word CROSS JOIN memory_index WHERE memory_index MATCH '"' || word.value || '"')`

	// OFFSET 0 keeps the planner to one index look-up for each word.
	postgresHits = `WITH hits AS (
		SELECT m.entry, ln(1 + 1000.0 / count(*) OVER (PARTITION BY word.stem)) * m.times / (m.times + 0.3 + m.length / 50.0) AS weight
		FROM (SELECT DISTINCT unnest(memory_stems($1)) AS stem) word, LATERAL (
			SELECT entry, cardinality(array_positions(stems, word.stem))::float8 AS times, cardinality(stems) AS length
			FROM memories WHERE stems @> ARRAY[word.stem] OFFSET 0) m)`

	bestHits = `, best AS (
		SELECT entry, count(*) AS matched, sum(weight) AS relevance FROM hits
		WHERE NOT $2 OR (SELECT project FROM memories WHERE memories.entry = hits.entry) = $3
		GROUP BY entry ORDER BY matched DESC, relevance DESC, entry DESC LIMIT $4)
	SELECT best.entry, subject, body, recalls, matched, relevance
	FROM best JOIN memories ON memories.entry = best.entry JOIN records ON records.entry = best.entry
	ORDER BY matched DESC, relevance DESC, best.entry DESC`
)

// Search returns the memories that have any of the words in any inflection,
// those with the most first. A project other than "" narrows the search.
func (tx *Tx) Search(words []string, project string, limit int) ([]Memory, error) {
	query, terms := postgresHits, strings.Join(words, " ")
	if !tx.postgres {
		list, err := json.Marshal(words)
		if err != nil {
			return nil, err
		}
		query, terms = sqliteHits, string(list)
	}
	return tx.memories(query+bestHits, terms, project != "", []byte(project), limit)
}

// Neighbors returns up to n memories from just before entry, and n from just after.
func (tx *Tx) Neighbors(entry int64, project string, n int) ([]Memory, error) {
	const nearest = `SELECT m.entry, subject, body, recalls, 0, 0 FROM memories m JOIN records ON records.entry = m.entry
		WHERE (NOT $2 OR project = $3) AND m.entry `
	values := args{entry, project != "", []byte(project), n}
	before, err := tx.memories(nearest+"< $1 ORDER BY m.entry DESC LIMIT $4", values...)
	if err != nil {
		return nil, err
	}
	after, err := tx.memories(nearest+"> $1 ORDER BY m.entry LIMIT $4", values...)
	return append(before, after...), err
}

func (tx *Tx) memories(query string, values ...any) ([]Memory, error) {
	return collect(tx, query, values, func(scan scanner, m *Memory) error {
		return scan(&m.Entry, &m.Subject, &m.Body, &m.Recalls, &m.Matched, &m.Relevance)
	})
}

// CountRecall notes that a memory was recalled.
func (tx *Tx) CountRecall(entry int64) error {
	return tx.command("UPDATE memories SET recalls = recalls + 1 WHERE entry = $1", entry)
}
