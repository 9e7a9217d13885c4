pack: migrations
about: ORM and migration commands that reset a database or undo its schema.
# Each rule lists the switches by which its own tools pick a test database. test-database
# stands for a DATABASE_URL, or Laravel's DB_DATABASE, that names one.
unless:
  - "!--url|-url|--db-url|--database-url|--connection|--env=prod*|--env=stag*|--env=dev*|--environment=prod*|-e=prod*|--settings=*prod*"
  - "!... postgres://*/*|postgresql://*/*|mysql://*/*|jdbc:*"
  - --dry-run|--dryrun|--pretend|--plan|--sql|--dump-sql

rules:
  - id: migrations.javascript
    command:
      - prisma migrate reset
      - prisma db push --force-reset|--accept-data-loss
      - prisma migrate diff --shadow-database-url
      - drizzle-kit drop
      - drizzle-kit push|push:* --force
      - typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm schema:drop|schema:sync|migration:revert
      - mikro-orm schema:drop|schema:fresh --run|-r
      - mikro-orm migration:fresh|database:drop
      - node *ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate
      - payload migrate:fresh|migrate:reset|migrate:refresh
      - db-migrate reset|db:drop
      - graphile-migrate reset
    unless: [--env=test|--env=testing, ... test-database|DATABASE_URL=file:/tmp/*]
    message: would drop the tables of whichever database is configured, with their data ({what})
    instead: write a forward migration, or point it at a throwaway database
    examples:
      stop: ['npx prisma migrate reset --force', 'pnpm prisma db push --accept-data-loss', 'bunx drizzle-kit push --force']
      allow: ['npx prisma migrate dev --name add_users', 'npx prisma db push', 'npx drizzle-kit generate']

  - id: migrations.backend
    command: [supabase db reset, supabase migration down, supabase stop --no-backup, convex import --replace|--replace-all]
    message: would drop the tables of the local or linked project, with their data ({what})
    instead: write a forward migration
    examples:
      stop: ['supabase db reset --linked']
      allow: ['supabase db diff']

  - id: migrations.node-env
    command: [sequelize|sequelize-cli db:drop|db:migrate:undo:all|db:seed:undo:all, knex migrate:rollback --all]
    # Prisma and Drizzle read .env whatever NODE_ENV says; these two pick their database by it.
    unless: [... NODE_ENV=test, --env=test|--env=testing, "!... DATABASE_URL=*", ... test-database]
    message: would drop the tables of whichever database is configured, with their data ({what})
    instead: write a forward migration, or set NODE_ENV=test
    examples:
      stop: ['yarn sequelize db:drop', 'npx knex migrate:rollback --all']
      allow: ['NODE_ENV=test npx sequelize db:drop']

  - id: migrations.python
    command:
      - manage.py|django-admin flush|reset_db|reset_schema
      - manage.py|django-admin migrate * zero
      - python|python3|python2|py|python3.* *manage.py|django flush|reset_db|reset_schema
      - python|python3|python2|py|python3.* *manage.py|django migrate * zero
      - alembic downgrade base
      - flask db downgrade base
      - airflow db reset|clean
      - yoyo rollback --all|-a
    unless:
      - ... DJANGO_SETTINGS_MODULE=*.test|DJANGO_SETTINGS_MODULE=*.testing
      - "!--settings"
      - --settings=*.test|--settings=*.testing
      - "!... DATABASE_URL=*"
      - ... test-database
    message: would empty whichever database is configured ({what})
    instead: write a forward migration, or point it at a throwaway database
    examples:
      stop: ['python manage.py flush --noinput', './manage.py migrate shop zero', 'uv run alembic downgrade base', 'python -m alembic downgrade base']
      allow: ['python manage.py migrate', 'python manage.py sqlflush', 'alembic upgrade head', 'alembic downgrade base --sql']

  - id: migrations.ruby
    command:
      - rails|rake ... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all|db:migrate:reset|db:schema:load|db:structure:load|db:seed:replant|db:setup
      - rails|rake db:migrate VERSION=0
      - hanami db drop
    unless:
      - ... RAILS_ENV=test|RACK_ENV=test|HANAMI_ENV=test
      - -e=test|--env=test|--environment=test
      - "!... DATABASE_URL=*|RAILS_ENV=prod*|RAILS_ENV=stag*|RAILS_ENV=dev*"
      - ... test-database
      - "!... db:*:all"
    message: would drop or reload whichever database is configured ({what})
    instead: run db:migrate or db:prepare, or add RAILS_ENV=test after the task
    examples:
      stop: ['bin/rails db:drop db:create', 'bundle exec rake db:schema:load', 'rails db:migrate VERSION=0']
      allow: ['bin/rails db:migrate', 'rails db:test:prepare', 'rails db:reset RAILS_ENV=test']

  - id: migrations.laravel
    command: [artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe, php *artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe]
    unless: [... test-database, "!--database"]
    message: would drop the tables of whichever database is configured, with their data ({what})
    instead: run a plain migrate, or name a test database in .env.testing and add --env=testing
    examples:
      stop: ['php artisan migrate:fresh --seed', './vendor/bin/sail artisan db:wipe']
      allow: ['php artisan migrate', 'DB_DATABASE=app_test php artisan migrate:fresh']

  - id: migrations.php
    command:
      - console|doctrine doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load|orm:schema-tool:drop|d:d:d
      - php|symfony *console doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load|d:d:d
      - phinx rollback -t=0|--target=0
      - doctrine-migrations|console migrate|migrations:migrate|doctrine:migrations:migrate first|0
      - php|symfony *console doctrine:migrations:migrate first|0
      - wp db reset|drop|clean|import
      - wp site empty|delete
      - drush sql-drop|sql:drop|site-install|site:install|si
    unless: [... APP_ENV=test, --env=test|--env=testing|-e=test|-e=testing|--environment=test|--environment=testing, ... test-database, --append,
      "!db|site|sql-drop|sql:drop|site-install|site:install|si"]
    message: would drop the tables of whichever database is configured, with their data ({what})
    instead: run a plain migrate, or add --env=test
    examples:
      stop: ['php bin/console doctrine:database:drop --force']
      allow: ['php bin/console doctrine:database:drop --force --env=test']

  - id: migrations.other
    command:
      - flyway ... clean
      - liquibase ... dropAll|drop-all
      - mvn|mvnw ... flyway:clean|liquibase:dropAll
      - gradle|gradlew ... *flywayClean|*dropAll
      - dotnet ef database drop
      - dotnet ef database update 0
      - dotnet-ef database drop
      - dotnet-ef database update 0
      - mix ... ecto.drop|ecto.reset
      - mix ecto.rollback --all
      - diesel|sqlx database|db reset|drop
      - cargo sqlx database|db reset|drop
      - diesel migration revert|redo --all
      - sea-orm-cli migrate fresh|reset|refresh
      - migrate drop
      - migrate down -all|--all
      - goose ... reset
      - goose ... down-to 0
      - dbmate drop
      - atlas schema clean
      - atlas schema apply --auto-approve
      - hasura migrate apply --down=all
      - sqitch revert
      - edgedb|gel branch|database wipe|drop
    unless: [... MIX_ENV=test, --env=test|--env=testing|--environment=test, "!... DATABASE_URL=*", ... test-database]
    message: would drop the tables of whichever database is configured, with their data ({what})
    instead: write a forward migration, or point it at a throwaway database
    examples:
      stop: ['flyway -url=jdbc:postgresql://db/app clean', 'dotnet ef database drop -f', 'mix ecto.reset', 'migrate -path db -database "$URL" drop -f']
      allow: ['flyway migrate', './gradlew clean build', 'dotnet ef database update', 'goose up']

  - id: migrations.console
    command:
      - manage.py|django-admin shell|shell_plus
      - python|python3|python2|py|python3.* *manage.py|django shell|shell_plus
      - rails runner|r|console|c
      - flask shell
      - artisan tinker
      - php *artisan tinker
      - mix|iex ... run|eval|mix -e|--eval
    regex: 'objects(\.(all|filter)\(\))?\.delete\(\)|\b[A-Z]\w*(\.all|\.unscoped)?\.(delete_all|destroy_all)\b(\s*($|[^(\s])|\([A-Z][\w.]*\)|\(\))|DatabaseTasks\.(purge|drop)|\b[A-Z]\w*(\.all|\.descendants)?\.(find_each|each|map)\(&:(destroy|delete)|(::|->)truncate\(\)|(::query\(\)|::table\([^)]*\)|::all\(\)->each)->(forceD|d)elete\(\)|\.query(\(\w+\))?\.delete\(\)|Schema::drop|\.(drop_table|drop_all|truncate_tables|truncate_all)\b|(execute|statement|unprepared)\(?\s*.(?i:truncate|drop (table|schema|database))\b'
    unless: [... RAILS_ENV=test, -e=test|--environment=test|--settings=*.test|--settings=*.testing, "!... DATABASE_URL=*", ... test-database]
    message: would delete every record of a model from whichever database is configured ({what})
    instead: filter to the records that you mean, and count them first
    examples:
      stop: ['rails runner "User.delete_all"', 'python manage.py shell -c "User.objects.all().delete()"', 'php artisan tinker --execute "User::truncate();"']
      allow: ['rails runner "User.where(id: 7).delete_all"', 'python manage.py shell -c "print(User.objects.count())"']

  - id: migrations.rollback
    command:
      - alembic downgrade
      - flask db downgrade
      - rails|rake ... db:rollback|db:migrate:down|db:migrate:redo
      - artisan migrate:rollback
      - php *artisan migrate:rollback
      - knex migrate:rollback|migrate:down
      - sequelize|sequelize-cli db:migrate:undo
      - mix ecto.rollback
      - migrate|goose|dbmate ... down|rollback
      - flyway|liquibase ... undo|rollback*
    unless: [... RAILS_ENV=test|MIX_ENV=test, "!... DATABASE_URL=*", ... test-database]
    profile: strict
    message: would undo a migration, and drop what it added ({what})
    instead: write a forward migration
    examples:
      stop: ['alembic downgrade -1', 'rails db:rollback']
      allow: ['alembic history']
