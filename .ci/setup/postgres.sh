#!/usr/bin/env bash
# Starts a throwaway PostgreSQL server on loopback, installing it and PgBouncer if needed,
# and prints its URL for INTERLOCK_TEST_POSTGRES. Running it again is harmless.
#
#   postgres.sh [start]   start the server unless it is running
#   postgres.sh stop      stop it
#   postgres.sh crash     end it without a shutdown, as a power cut would
#
# INTERLOCK_TEST_PGPORT (54329) picks the port, and so the server.
set -euo pipefail

port=${INTERLOCK_TEST_PGPORT:-54329}
# The server refuses to run as root, and its own user cannot enter root's home.
dir=${TMPDIR:-/tmp}/interlock-postgres-$(id -u)-$port

find_bin() {
  if command -v pg_ctl >/dev/null; then
    dirname "$(readlink -f "$(command -v pg_ctl)")"
  else
    { find /usr/lib/postgresql -maxdepth 2 -name bin 2>/dev/null || true; } | sort -V | tail -n 1
  fi
}

missing=()
[ -n "$(find_bin)" ] || missing+=(postgresql)
# Without apt, the one test that needs PgBouncer says so.
PATH=$PATH:/usr/sbin command -v pgbouncer >/dev/null || ! command -v apt-get >/dev/null || missing+=(pgbouncer)
if [ ${#missing[@]} -gt 0 ]; then
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  { $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"; } >&2
fi
bin=$(find_bin)

mkdir -p "$dir"
cd "$dir"
as_owner=()
if [ "$(id -u)" = 0 ]; then
  chown nobody "$dir"
  as_owner=(runuser -u nobody --)
fi
pg() { ${as_owner[@]+"${as_owner[@]}"} "$bin/$1" -D "$dir/data" "${@:2}"; }

case ${1:-start} in
start)
  if [ ! -d data ]; then
    od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >password
    pg initdb --username=interlock --pwfile=password --auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync >/dev/null
    chmod 600 password
  fi
  pg pg_ctl status >/dev/null ||
    pg pg_ctl start --wait --log="$dir/log" -o "-p $port -h 127.0.0.1 -k '' -c max_connections=200" >/dev/null
  echo "postgres://interlock:$(cat password)@127.0.0.1:$port/postgres?sslmode=disable"
  ;;
stop) pg pg_ctl stop --wait --mode=fast >/dev/null ;;
crash) pg pg_ctl stop --wait --mode=immediate >/dev/null ;;
*)
  echo "usage: $0 [start|stop|crash]" >&2
  exit 2
  ;;
esac
