# Laid over docker-compose.yml for a fault campaign.
services:
  server:
    env_file: !reset []
    ports: !reset []
  worker:
    env_file: !reset []
    environment: { PROOFHOUSE_SLOTS: "2", PROOFHOUSE_MEMORY: 4GiB }
  # Reaches the workers' disk, and keeps it mounted while they are dead.
  disk:
    image: proofhouse-base:latest
    command: [sleep, infinity]
    init: true
    network_mode: none
    volumes: ["scratch:/data"]
volumes:
  # Small enough to fill, once each worker has a copy of its program there.
  scratch:
    driver_opts: { type: tmpfs, device: tmpfs, o: size=512m }
