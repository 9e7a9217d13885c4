-- The vault tells whose a file is.
DROP TABLE scratch;
