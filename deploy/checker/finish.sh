#!/bin/sh
# Runs inside the new image, once its packages are installed and /opt/proofhouse/screen is in place.
set -eu

wanted=$1
found=$(rocq -print-version | cut -d ' ' -f 1)
if [ "$found" != "$wanted" ]; then
    echo "Debian has Rocq $found, but this image is to have Rocq $wanted" >&2
    exit 1
fi

# A service builds the screen for itself if this one is not from its own sources.
rm -f /opt/proofhouse/screen/*.yaml
mkdir -p /opt/proofhouse/bin
TMPDIR=/tmp sh /opt/proofhouse/screen/build.sh /opt/proofhouse/bin/screen
chmod -R a+rX /opt/proofhouse
