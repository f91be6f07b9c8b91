#!/bin/sh
# Runs SeaweedFS with one bucket, whose writes wait for the disk. Only the S3 port asks for a key, so only it is open.
set -eu

configure() {
    printf '%s\n' 's3.bucket.create -name proofhouse' \
        'fs.configure -locationPrefix=/buckets/proofhouse/ -fsync -volumeGrowthCount=1 -apply' 's3.bucket.list' |
        timeout 20 weed shell -master=127.0.0.1:9333 -filer=127.0.0.1:8888 2>&1 | grep -q 'proofhouse.*size:'
}

rm -f /tmp/configured
(
    until curl --fail --silent http://127.0.0.1:8333/healthz && configure; do sleep 1; done
    touch /tmp/configured
) &
exec weed server -dir=/data -ip=127.0.0.1 -volume.max=0 -master.volumeSizeLimitMB=1024 -volume.preStopSeconds=0 \
    -s3 -s3.ip.bind=0.0.0.0 -s3.iam=false -s3.port.iceberg=0
