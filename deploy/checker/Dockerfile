# The checker image, for hosts that reach a registry but cannot run `proofhouse image build`.
# From the repository's root:
#   docker build -f deploy/checker/Dockerfile -t proofhouse-checker:9.2 .
FROM debian:forky-slim
ARG ROCQ_VERSION=9.2
COPY deploy/checker/packages.txt deploy/checker/finish.sh /tmp/
RUN apt-get update \
    && xargs apt-get install -y --no-install-recommends </tmp/packages.txt \
    && rm -rf /var/lib/apt/lists/*
COPY exporter /opt/proofhouse/exporter
COPY deploy/checker/*-libraries.sh /opt/proofhouse/
RUN sh /tmp/finish.sh "$ROCQ_VERSION"
