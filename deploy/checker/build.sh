#!/bin/sh
# Writes the checker image's root file system to the file OUTPUT.
#
# usage: build.sh OUTPUT [PACKAGE...]
# It takes ROCQ_VERSION, SUITE and SNAPSHOT from the environment, as well as the variables of images/root.sh.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
output=$1 version=${ROCQ_VERSION:-9.2} suite=${SUITE:-forky}
shift
case $version in *[!0-9.]*) echo "$version is not a version of Rocq, such as 9.2" >&2 && exit 1 ;; esac
case $version in 8.*) list='packages-8.txt' ;; *) list='packages.txt' ;; esac
packages="$(sed "s/^coq$/coq=$version*/" "$here/$list") $*"

stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
mkdir "$stage/proofhouse"
cp -R "$here/../../engines/rocq/exporter" "$here/../../engines/rocq/warm" "$here/finish.sh" "$here"/*-libraries.sh "$stage/proofhouse"
chmod -R a+rX "$stage"

build() {
    sh "$here/../images/root.sh" "$suite" "$packages" --customize-hook="copy-in '$stage/proofhouse' /opt" \
        --customize-hook="chroot \"\$1\" sh /opt/proofhouse/finish.sh $version" >"$output"
}

# Debian keeps only its newest Rocq in each suite.
build && exit
[ -z "${MIRROR-}" ] || exit 1
MIRROR=${SNAPSHOT:-$(cat "$here/snapshot.txt")}
export MIRROR
echo "Rocq $version could not be installed from today's $suite, so the image is built from $MIRROR" >&2
build
