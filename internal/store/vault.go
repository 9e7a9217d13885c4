package store

// UsedBeforeVault reports whether the store was used by a release that kept no copies.
func (tx *Tx) UsedBeforeVault() (bool, error) {
	return tx.one("SELECT used FROM before_vault", nil, new(int64))
}
