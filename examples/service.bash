# Starts a service on the example catalog, and sends it the example submissions. It stops when the script ends.
#
# usage: serve_examples PROOFHOUSE DATA PATTERN OF THE SUBMISSIONS' NAMES
# Sets `url`, and PROOFHOUSE_TOKEN to a maintainer's token.
# shellcheck shell=bash

serve_examples() {
    rm -rf "$2"
    install -d -m 700 "$2"
    "$1" dev --catalog examples/catalog --data "$2" --listen 127.0.0.1:0 2>"$2/log" &
    service=$!
    trap 'kill "$service" 2>/dev/null && wait "$service"' EXIT
    until url=$(grep -so 'http://[0-9.:]*' "$2/log"); do
        kill -0 "$service" 2>/dev/null || { cat "$2/log" >&2; exit 1; }
        sleep 0.2
    done
    PROOFHOUSE_TOKEN=$(cat "$2/admin-token")
    export PROOFHOUSE_TOKEN

    for folder in examples/submissions/*; do
        # shellcheck disable=SC2053 # It is a pattern.
        [[ ${folder##*/} == $3 ]] || continue
        printf '\n# %s\n' "$(basename "$folder")"
        # Some examples are meant to be rejected, which is status 1.
        "$1" submit --server "$url" "$folder" || [ $? -eq 1 ]
    done
}
