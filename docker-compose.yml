# The whole service on one host. `make up` writes the secrets to .env, builds the images and starts it.
# See docs/operations.md.
name: proofhouse

x-proofhouse: &proofhouse
  image: ${PROOFHOUSE_STACK_IMAGE:-proofhouse:latest}
  init: true
  restart: unless-stopped
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    s3: { condition: service_healthy }
  logging: &logging
    driver: local

x-storage: &storage
  PROOFHOUSE_DATABASE_URL: postgres://proofhouse:${POSTGRES_PASSWORD:?run make up}@postgres/proofhouse
  PROOFHOUSE_REDIS_URL: redis://:${REDIS_PASSWORD:?run make up}@redis
  PROOFHOUSE_BLOBS: s3://proofhouse
  PROOFHOUSE_LOG_FORMAT: json
  AWS_ENDPOINT: http://s3:8333
  AWS_ALLOW_HTTP: "true"
  AWS_ACCESS_KEY_ID: proofhouse
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?run make up}

services:
  server:
    <<: *proofhouse
    command: [proofhouse, serve, --listen, "0.0.0.0:8080"]
    # Any other PROOFHOUSE_<FLAG> goes in this file.
    env_file: [{ path: server.env, required: false }]
    environment:
      <<: *storage
      PROOFHOUSE_CATALOG: ${CATALOG_URL:-/catalog}
    # The example catalog's theories are a link, which leads to the second of these.
    volumes: ["${CATALOG_FOLDER:-./examples/catalog}:/catalog:ro", "./theories:/theories:ro"]
    ports: ["${LISTEN:-127.0.0.1:8080}:8080"]
    user: "65534:65534"
    cap_drop: [ALL]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/readyz"]
      <<: &checking { interval: 3s, timeout: 10s, retries: 5, start_period: 5m }

  worker:
    <<: *proofhouse
    command: [proofhouse, worker, --in-container, --data, /data, --ready-file, /tmp/ready]
    env_file: [{ path: worker.env, required: false }]
    environment: *storage
    volumes: ["${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock", "scratch:/data"]
    # A little more than --drain-timeout.
    stop_grace_period: 11m
    healthcheck:
      test: [CMD-SHELL, "find /tmp/ready -mmin -1 | grep -q ."]
      <<: *checking

  postgres:
    image: ${POSTGRES_IMAGE:-proofhouse-services:latest}
    # Each server and worker opens about 25 at most.
    command: [postgres, -c, max_connections=500]
    restart: unless-stopped
    logging: *logging
    environment:
      POSTGRES_USER: proofhouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_INITDB_ARGS: --locale=C.UTF-8 --data-checksums
      PGDATA: /var/lib/postgresql/data/cluster
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    stop_signal: SIGINT
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, proofhouse]
      <<: *checking

  redis:
    image: ${REDIS_IMAGE:-proofhouse-services:latest}
    command: [sh, -c, 'exec redis-server --save "" --maxmemory 256mb --maxmemory-policy volatile-lru --requirepass "$$REDISCLI_AUTH"']
    restart: unless-stopped
    logging: *logging
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    user: "65534:65534"
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      <<: *checking

  s3:
    image: ${S3_IMAGE:-proofhouse-services:latest}
    entrypoint: [sh, /start-s3]
    init: true
    restart: unless-stopped
    logging: *logging
    environment:
      AWS_ACCESS_KEY_ID: proofhouse
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET}
    volumes: ["./deploy/stack/start-s3.sh:/start-s3:ro", "blobs:/data"]
    healthcheck:
      test: [CMD-SHELL, "test -e /tmp/configured && curl --fail --silent http://127.0.0.1:8333/healthz"]
      <<: *checking

volumes:
  postgres:
  blobs:
  scratch:
