-- Times are milliseconds since 1970. docs/ledger.md describes the tables.
CREATE TABLE head (
  version INTEGER NOT NULL, origin TEXT NOT NULL, verifier TEXT NOT NULL,
  size INTEGER NOT NULL, time INTEGER NOT NULL, edge BLOB NOT NULL, seal BLOB NOT NULL
);

-- The columns between seq and body repeat parts of body, to find entries by.
CREATE TABLE entries (
  seq INTEGER PRIMARY KEY, time INTEGER NOT NULL, event TEXT NOT NULL, verdict TEXT, follows INTEGER, receipt TEXT,
  body BLOB NOT NULL, hashes BLOB NOT NULL
);
CREATE INDEX entries_follows ON entries (follows) WHERE follows IS NOT NULL;
CREATE INDEX entries_stopped ON entries (seq) WHERE verdict <> 'ALLOW';
CREATE INDEX entries_receipts ON entries (receipt, seq)
  WHERE event IN ('receipt.issued', 'receipt.approved', 'receipt.denied', 'receipt.consumed');
CREATE UNIQUE INDEX entries_spent ON entries (receipt) WHERE event = 'receipt.consumed' OR event = 'receipt.denied';
CREATE TRIGGER entries_no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'ledger entries never change'); END;
CREATE TRIGGER entries_no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'ledger entries never change'); END;

CREATE TABLE details (seq INTEGER PRIMARY KEY, body BLOB NOT NULL);

CREATE TABLE policies (digest TEXT PRIMARY KEY, body BLOB NOT NULL);

-- place is the entry that records the issue, and so orders the receipts of a plan.
CREATE TABLE receipts (
  id TEXT PRIMARY KEY, plan_hash TEXT NOT NULL, nonce TEXT NOT NULL, state TEXT NOT NULL, entry INTEGER NOT NULL,
  issued_at INTEGER NOT NULL, expires_at INTEGER NOT NULL, approved INTEGER NOT NULL, denied_until INTEGER NOT NULL,
  challenge TEXT NOT NULL, place INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX receipts_plan ON receipts (plan_hash, place);

CREATE TABLE calls (
  id BLOB NOT NULL, action BLOB NOT NULL, entry INTEGER NOT NULL, time INTEGER NOT NULL, PRIMARY KEY (id, action)
) WITHOUT ROWID;
