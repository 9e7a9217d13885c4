# test-words mark a database as a test's: app_test.
test-words: [test, tests, testing, testdb]

# live-words outweigh them, in the name of a database or of its host: prod_test_copy.
live-words: [prod, production, prd, live]

# test-data-words show that a database is about tests, not made by them: test_results.
test-data-words: [results, scores, data, ab]

# leaving-statements take a client to another database.
leaving-statements: [use, connect, attach, .open, '\c', '\connect', '\u']

# beyond-one-database matches what belongs to the whole server, or may be in another database.
beyond-one-database:
  ['DROP USER *', 'DROP ROLE *', 'DROP OWNED *', 'DROP TABLESPACE *', 'DROP LOGS *', 'DROP COLUMN *.*.*', 'DROP TABLE *.*',
   'TRUNCATE *.*', '* ALL *.*']

# script-clients have rules that also read the scripts that they are given.
script-clients: [mongosh, mongo, redis-cli, cypher-shell]
