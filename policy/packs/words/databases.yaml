# test-words mark a database as a test's: app_test.
test-words: [test, tests, testing, testdb]

# test-owners may stand beside "testing" or "tests", which by themselves are as often a database's subject: covid_testing.
test-owners: [app, application, db, database, laravel, api, web, backend, unit, integration, e, ci, local, env, sqlite, duckdb]

# live-words outweigh them, in the name of a database or of its host: prod_test_copy.
live-words: [prod, production, prd, live, mainnet]

# test-data-words show that a database is about tests, not made by them: test_results.
test-data-words:
  [result, results, scores, data, ab, cases, plans, reports, runs, management, bank, prep, center, centre, covid, pcr, lab, labs,
   drug, blood, dna, medical, clinical, patient, patients, exam, school, driving, backup, archive]

# leaving-statements take a client to another database.
leaving-statements: [use, connect, attach, .open, '\c', '\connect', '\u']

# beyond-one-database matches what belongs to the whole server, or may be in another database.
beyond-one-database:
  ['DROP USER *', 'DROP ROLE *', 'DROP OWNED *', 'DROP TABLESPACE *', 'DROP LOGS *', 'DROP COLUMN *.*.*', 'DROP TABLE *.*',
   'TRUNCATE *.*', '* ALL *.*']

# script-clients have rules that also read the scripts that they are given.
script-clients: [mongosh, mongo, redis-cli, cypher-shell]

# writing-statements begin SQL that changes a database.
writing-statements: [insert, update, delete, merge, replace, upsert, create, alter, drop, truncate, grant, revoke, call]

# file-databases are clients whose database is a file on this machine.
file-databases: [sqlite3, sqlite, litecli, duckdb, sqlite-utils]

# own-address-programs take their database from their arguments or their own settings, never from DATABASE_URL.
own-address-programs:
  [pg_restore, mysqladmin, mariadb-admin, mysqlimport, dropuser, pg_dropcluster, pg_resetwal, pg_resetxlog, pgbackrest, wal-g, barman,
   influx, sqlite3, sqlite-utils, wp, drush, flyway, liquibase, mvn, mvnw, gradle, gradlew, dotnet, dotnet-ef, hasura, sqitch, edgedb, gel]

# query-words are the subcommands and flags with which a program that no pack names takes SQL.
query-words: [sql, query, execute, exec, shell, --sql, --execute]
