-- Times are milliseconds since 1970. docs/ledger.md describes the tables.
CREATE TABLE head (
  version BIGINT NOT NULL, origin TEXT NOT NULL, verifier TEXT NOT NULL,
  size BIGINT NOT NULL, time BIGINT NOT NULL, edge BYTEA NOT NULL, seal BYTEA NOT NULL
);

-- The columns between seq and body repeat parts of body, to find entries by.
CREATE TABLE entries (
  seq BIGINT PRIMARY KEY, time BIGINT NOT NULL, event TEXT NOT NULL, verdict TEXT, follows BIGINT, receipt TEXT,
  body BYTEA NOT NULL, hashes BYTEA NOT NULL
);
CREATE INDEX entries_follows ON entries (follows) WHERE follows IS NOT NULL;
CREATE INDEX entries_stopped ON entries (seq) WHERE verdict <> 'ALLOW';
CREATE INDEX entries_receipts ON entries (receipt, seq)
  WHERE event IN ('receipt.issued', 'receipt.approved', 'receipt.denied', 'receipt.consumed');
CREATE UNIQUE INDEX entries_spent ON entries (receipt) WHERE event = 'receipt.consumed' OR event = 'receipt.denied';
CREATE FUNCTION entries_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE EXCEPTION 'ledger entries never change'; END $$;
CREATE TRIGGER entries_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON entries
  FOR EACH STATEMENT EXECUTE FUNCTION entries_refuse();

CREATE TABLE details (seq BIGINT PRIMARY KEY, body BYTEA NOT NULL);

CREATE TABLE policies (digest TEXT PRIMARY KEY, body BYTEA NOT NULL);

-- place is the entry that records the issue, and so orders the receipts of a plan.
CREATE TABLE receipts (
  id TEXT COLLATE "C" PRIMARY KEY, plan_hash TEXT NOT NULL, nonce TEXT NOT NULL, state TEXT NOT NULL, entry BIGINT NOT NULL,
  issued_at BIGINT NOT NULL, expires_at BIGINT NOT NULL, approved BIGINT NOT NULL, denied_until BIGINT NOT NULL,
  challenge TEXT NOT NULL, place BIGINT NOT NULL
);
CREATE INDEX receipts_plan ON receipts (plan_hash, place);

CREATE TABLE calls (
  id BYTEA NOT NULL, action BYTEA NOT NULL, entry BIGINT NOT NULL, time BIGINT NOT NULL, PRIMARY KEY (id, action)
);
