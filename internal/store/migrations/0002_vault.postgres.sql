-- Has a row if the ledger had entries before interlock kept copies, whose owner must be told that it now does.
CREATE TABLE before_vault (used INTEGER NOT NULL);
INSERT INTO before_vault SELECT 1 WHERE EXISTS (SELECT 1 FROM entries);
