#!/bin/sh
# Runs its arguments. For `postgres` it first makes the cluster PGDATA if there is none, from the variables that the
# official image takes. With no POSTGRES_PASSWORD, only a Unix socket reaches it.
# POSTGRES_BIN may name the folder of the programs, and POSTGRES_SOCKETS that of the socket.
set -eu
[ "$1" = postgres ] || exec "$@"
shift

bin=${POSTGRES_BIN:-$(echo /usr/lib/postgresql/*/bin)}
owner=
[ "$(id -u)" -ne 0 ] || owner=$(id -u postgres 2>/dev/null || echo 65534)

# usage: become CLUSTER PROGRAM [ARGUMENT...]
# Postgres refuses to run as root. Its user may not be let through the folders above, such as /root, and an open folder needs no path.
become() {
    cluster=$1 program=$2
    shift 2
    cd "$cluster"
    [ -n "$owner" ] || exec env PGDATA="$cluster" "$bin/$program" "$@"
    exec setpriv --clear-groups --reuid="$owner" --regid=65534 env PGDATA=/proc/self/fd/9 "$bin/$program" "$@" 9<.
}

if [ ! -d "$PGDATA" ]; then
    # Under another name until it is whole.
    new=$PGDATA.new
    rm -rf "$new"
    install -d -m 700 ${owner:+-o "$owner"} "$new"
    # shellcheck disable=SC2086 # They are several options.
    (become "$new" initdb --username="$POSTGRES_USER" --auth=trust --encoding=UTF8 ${POSTGRES_INITDB_ARGS-}) >/dev/null
    if [ -n "${POSTGRES_PASSWORD-}" ]; then
        printf "CREATE DATABASE \"%s\"\nALTER ROLE CURRENT_USER PASSWORD '%s'\n" "$POSTGRES_USER" "$(echo "$POSTGRES_PASSWORD" | sed "s/'/''/g")" |
            (become "$new" postgres --single -c exit_on_error=on postgres) >/dev/null
        printf 'local all all trust\nhost all all all scram-sha-256\n' >"$new/pg_hba.conf"
        echo "listen_addresses = '*'" >>"$new/postgresql.conf"
    fi
    mv "$new" "$PGDATA"
fi
[ -z "$owner" ] || install -d -m 700 -o "$owner" "${POSTGRES_SOCKETS:-/run/postgresql}"
become "$PGDATA" postgres "$@"
