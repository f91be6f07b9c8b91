#!/bin/sh
# Runs inside the new image, once its packages are installed and our files are in /opt/proofhouse.
set -eu

wanted=$1
found=$("$(command -v rocq || echo coqc)" -print-version | cut -d ' ' -f 1)
if [ "$found" != "$wanted" ]; then
    echo "Debian has Rocq $found, but this image is to have Rocq $wanted" >&2
    exit 1
fi

# A service builds these tools for itself if they are not from its own sources.
cd /opt/proofhouse
rm -rf exporter/samples
mkdir -p bin
TMPDIR=/tmp sh exporter/build.sh /opt/proofhouse/bin/exporter
TMPDIR=/tmp sh warm/build.sh /opt/proofhouse/bin/warm
sh export-libraries.sh
