#!/bin/sh
# Runs its arguments. For `postgres` it first makes a cluster, from the variables that the official image takes.
set -eu
[ "$1" = postgres ] || exec "$@"

if [ "$(id -u)" -eq 0 ]; then
    install -d -o postgres -g postgres /run/postgresql "$(dirname "$PGDATA")"
    exec setpriv --reuid=postgres --regid=postgres --clear-groups sh "$0" "$@"
fi
PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
if [ ! -d "$PGDATA" ]; then
    # Under another name until it is whole.
    rm -rf "$PGDATA.new"
    echo "$POSTGRES_PASSWORD" | initdb --pgdata="$PGDATA.new" --username="$POSTGRES_USER" --pwfile=/dev/fd/0 \
        --auth-local=trust --auth-host=scram-sha-256 --encoding=UTF8 --locale=C.UTF-8 --data-checksums
    echo "CREATE DATABASE \"$POSTGRES_USER\"" | postgres --single -D "$PGDATA.new" postgres
    echo 'host all all all scram-sha-256' >>"$PGDATA.new/pg_hba.conf"
    echo "listen_addresses = '*'" >>"$PGDATA.new/postgresql.conf"
    mv "$PGDATA.new" "$PGDATA"
fi
exec "$@"
