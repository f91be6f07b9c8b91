#!/bin/sh
# Exports every library of the image for our kernel. An image that adds libraries to ours should run it again.
set -eu
cd /opt/proofhouse

rm -rf libraries libraries.txt
mkdir libraries
if bin/exporter libraries libraries >/dev/null; then
    find libraries -name '*.export' | sort | xargs bin/exporter heads >libraries/heads
    sh list-libraries.sh >libraries.txt
else
    rm -r libraries
    echo "the libraries are not exported, so a service will export each when it is first needed" >&2
fi
chmod -R a+rX .
