package store

// A Matrix is the present state of a decision matrix.
type Matrix struct {
	ID   string
	Body []byte
	// Entry is the ledger entry that holds the digest of Body, or 0.
	Entry int64
	// Imported is the digest of the body that an import last brought, or "".
	Imported string
}

// Matrix returns the matrix with the given id, and reports whether there is one.
func (tx *Tx) Matrix(id string) (m Matrix, found bool, err error) {
	found, err = tx.one("SELECT id, body, entry, imported FROM matrices WHERE id = $1", args{id}, &m.ID, &m.Body, &m.Entry, &m.Imported)
	return m, found, err
}

// Matrices calls visit with the body of every matrix, in the order they were added.
func (tx *Tx) Matrices(visit func(body []byte) error) error {
	return tx.each("SELECT body FROM matrices ORDER BY position", nil, func(scan scanner) error {
		var body []byte
		if err := scan(&body); err != nil {
			return err
		}
		return visit(body)
	})
}

// MatrixIDs returns the first ids in sorted order, and how many there are in all.
func (tx *Tx) MatrixIDs(limit int) (ids []string, count int, err error) {
	if _, err := tx.one("SELECT count(*) FROM matrices", nil, &count); err != nil {
		return nil, 0, err
	}
	ids, err = column[string](tx, "SELECT id FROM matrices ORDER BY id LIMIT $1", limit)
	return ids, count, err
}

// PutMatrix adds m, or replaces the matrix that has its id.
func (tx *Tx) PutMatrix(m Matrix) error {
	return tx.command(`INSERT INTO matrices (position, id, body, entry, imported)
		VALUES ((SELECT coalesce(max(position), 0) + 1 FROM matrices), $1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET body = excluded.body, entry = excluded.entry, imported = excluded.imported`,
		m.ID, m.Body, m.Entry, m.Imported)
}

// DeleteMatrix removes a matrix, its memory and every kept version of it. The
// ledger keeps their digests.
func (tx *Tx) DeleteMatrix(m Matrix) error {
	if err := tx.Forget(m.Entry); err != nil {
		return err
	}
	if err := tx.command("DELETE FROM records WHERE subject = $1", m.ID); err != nil {
		return err
	}
	return tx.command("DELETE FROM matrices WHERE id = $1", m.ID)
}
