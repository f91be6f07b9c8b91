#!/bin/sh
# Writes a Debian root file system to standard output, as `docker import` takes it.
#
# usage: root.sh SUITE PACKAGES [MMDEBSTRAP OPTION...]
# MIRROR may name a mirror or a snapshot, and AS_ROOT a command such as sudo.
set -eu
suite=$1 packages=$2
shift 2

command -v mmdebstrap >/dev/null || {
    echo "mmdebstrap is missing: install it (Debian: apt-get install mmdebstrap), or build deploy/checker/Dockerfile" >&2
    exit 1
}

# The host's keys may be too old for the suite. Left out, they would be insisted on.
keys=$(mktemp -d)
trap 'rm -r "$keys"' EXIT
cp "$(dirname "$0")/debian-keys.asc" "$keys"
cp /usr/share/keyrings/debian-archive-keyring.gpg "$keys" 2>/dev/null || true
chmod -R a+rX "$keys"

# A cached mirror or a snapshot serves a suite past its date. Signatures are still checked.
${AS_ROOT-} mmdebstrap --variant=minbase --keyring="$keys" --include="$packages" \
    --aptopt='Acquire::Check-Valid-Until "false"' --aptopt='Acquire::Retries "5"' \
    --dpkgopt='path-exclude=/usr/share/man/*' "$@" -- "$suite" - ${MIRROR:+"$MIRROR"}
