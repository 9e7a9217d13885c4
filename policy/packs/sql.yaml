pack: sql
about: SQL that destroys data, wherever it appears, and the database tools that do the same.

rules:
  - id: sql.drop
    effect: [sql]
    target: [
      DROP TABLE *, DROP DATABASE *, DROP SCHEMA *, DROP KEYSPACE *, DROP TABLESPACE *, DROP CATALOG *, DROP OWNED *, DROP COLUMN *,
      DROP PARTITION *, DROP LOGS *, DROP MEASUREMENT *, DROP SERIES *, DROP COLLECTION *, DROP STAGE *, REPLACE *,
    ]
    message: would run {target}, and the data in it would be gone
    instead: dump it first, or rename it
    examples:
      stop: ['psql -c "DROP TABLE users"', 'dropdb app', 'mysql -uroot -pchangeme -e "drop database app"', 'echo "ALTER TABLE t DROP COLUMN c;" | sqlite3 app.db',
        'docker exec db psql -U app -c "DROP SCHEMA public CASCADE"', 'wrangler d1 execute app --remote --command "DROP TABLE users"']
      allow: ['dropdb app_test', 'psql -c "SELECT ''DROP TABLE users''"', 'grep -r "DROP TABLE" migrations', 'sqlite3 :memory: "CREATE TABLE t(a); DROP TABLE t"']

  - id: sql.every-row
    effect: [sql]
    target: [TRUNCATE *, DELETE ALL *, UPDATE ALL *]
    message: would change or remove every row ({target})
    instead: add a WHERE clause, and try it first as SELECT count(*)
    examples:
      stop: ['psql "$DATABASE_URL" -c "TRUNCATE orders CASCADE"', 'sqlite3 app.db "DELETE FROM users"', 'mysql app -e "UPDATE users SET admin = 1 WHERE 1=1"']
      allow: ['psql -c "DELETE FROM users WHERE id = 7"', 'sqlite3 app.db "UPDATE users SET name = ''x'' WHERE id = 7"']

  - id: sql.drop-definition
    effect: [sql]
    target: [
      DROP USER *, DROP ROLE *, DROP LOGIN *, DROP VIEW *, DROP INDEX *, DROP FUNCTION *, DROP PROC*, DROP TRIGGER *, DROP POLICY *,
      DROP RULE *, DROP EVENT *, DROP SEQUENCE *, DROP TYPE *, DROP DOMAIN *, DROP EXTENSION *, DROP PUBLICATION *, DROP SUBSCRIPTION *,
      DROP STREAM *, DROP WAREHOUSE *, DROP DICTIONARY *,
    ]
    message: would run {target}, and what depends on it would break
    instead: put the change in a migration that can be reviewed and undone
    examples:
      stop: ['psql -c "DROP ROLE app"', 'psql -c "DROP POLICY own_rows ON orders"']
      allow: ['psql -c "DROP VIEW IF EXISTS v; CREATE VIEW v AS SELECT 1"']

  - id: sql.tools
    command:
      - dropuser|pg_dropcluster|pg_resetwal|pg_resetxlog
      - pg_restore -c|--clean
      - mysqladmin|mariadb-admin ... drop
      - mysqlimport -D|--delete
      - sqlite-utils drop-table|drop-view
      - sqlite3 ... .restore*
      - pgbackrest stanza-delete|expire|restore
      - wal-g|barman delete
      - influx delete
      - influx bucket|org delete
    # With --create, pg_restore drops the database that the dump names.
    unless: [... test-database, "!-C|--create", --version|--dry-run|--list]
    message: would drop a database, or replace what is in it ({what})
    instead: dump it first, or work in a new database
    examples:
      stop: ['pg_restore --clean -d app backup.dump', 'mysqladmin -u root drop app']
      allow: ['createdb app', 'pg_restore -d fresh backup.dump', 'mysqladmin status']

  - id: sql.open-rows
    command: psql|pgcli
    regex: '(?i)alter\s+table\s[^;]*\sdisable\s+row\s+level\s+security'
    message: would let every user of the database see and change every row ({what})
    instead: add a policy for the rows that are needed
    examples:
      stop: ['psql -c "ALTER TABLE orders DISABLE ROW LEVEL SECURITY"']
      allow: ['psql -c "ALTER TABLE orders ENABLE ROW LEVEL SECURITY"']

programs:
  # Each operand is read as SQL by itself, which does no harm to those that are not.
  - {command: psql|pgcli|usql|vsql|ysqlsh, language: sql, code: [-c, --command, operands, stdin], scripts: [-f, --file]}
  - {command: mysql|mariadb|mycli|mysqlsh, language: sql, code: [-e, --execute, --init-command, operands, stdin]}
  - {command: sqlite3|sqlite|litecli|duckdb, unless: [":memory:|/tmp/*", "!-init=/tmp/*", "!... *attach*|.open*|/tmp/../*"], language: sql, code: [-cmd, -c, -e, operands, stdin], scripts: [-init], reads: first}
  - {command: sqlcmd|osql|mssql-cli, language: sql, code: [-Q, -q, --query, stdin], scripts: [-i]}
  - {command: invoke-sqlcmd|sqlplus|isql|db2|sqlite-utils, language: sql, code: [operands, stdin]}
  - {command: clickhouse|clickhouse-client|snowsql, language: sql, code: [-q, --query, stdin], scripts: [-f, --queries-file, --filename]}
  - {command: cqlsh|trino|presto|beeline|hive|spark-sql|impala-shell, language: sql, code: [-e, -q, --execute, stdin], scripts: [-f, --file]}
  - {command: [cockroach sql, snow sql, dolt sql], language: sql, code: [-e, -q, --execute, --query, stdin], scripts: [-f, --file, --filename]}
  - {command: 'curl ... *:8123*', language: sql, code: [-d, --data, --data-binary, stdin]}
  - {command: influx, language: sql, code: [-execute]}
  - {command: [bq query, turso db shell, pscale shell, supabase db query|execute, railway connect], language: sql, code: [operands, stdin]}
  - command: [wrangler d1 execute, prisma db execute, heroku pg:psql|psql, fly|flyctl postgres|pg|mpg connect]
    language: sql
    code: [-c, --command, stdin]
    scripts: [-f, --file]
  - {command: [aws athena|rds-data|redshift-data, gcloud spanner|sql], language: sql, code: [--query-string, --sql, --ddl, stdin]}
  - {command: [rails db|dbconsole, manage.py|django-admin dbshell, python|python3 *manage.py dbshell, typeorm query], language: sql, code: [operands, stdin]}
  - {command: [wp db query, drush sql-query|sql:query|sqlq, console doctrine:query:sql|dbal:run-sql], language: sql, code: [operands, stdin]}
