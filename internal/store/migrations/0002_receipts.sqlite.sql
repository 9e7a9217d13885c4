-- The conversation that a receipt was issued to. It is empty for a door that has none.
ALTER TABLE receipts ADD COLUMN conversation BLOB NOT NULL DEFAULT x'';
