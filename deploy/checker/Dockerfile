# The checker image, for hosts that reach a registry but cannot run `proofhouse image build`.
# From the repository's root:
#   docker build -f deploy/checker/Dockerfile -t proofhouse-checker:9.2 .
# It starts from an older suite, so that no package has to go back to the snapshot's version.
FROM debian:trixie-slim
ARG ROCQ_VERSION=9.2
COPY deploy/checker/*.txt deploy/checker/finish.sh /tmp/
RUN rm /etc/apt/sources.list.d/* \
    && echo "deb [check-valid-until=no] $(cat /tmp/snapshot.txt) forky main" >/etc/apt/sources.list \
    && apt-get update \
    && apt-get dist-upgrade -y \
    && xargs apt-get install -y --no-install-recommends </tmp/packages.txt \
    && rm -rf /var/lib/apt/lists/*
COPY engines/rocq/exporter /opt/proofhouse/exporter
COPY engines/rocq/warm /opt/proofhouse/warm
COPY deploy/checker/*-libraries.sh /opt/proofhouse/
RUN sh /tmp/finish.sh "$ROCQ_VERSION"
