# A server, with its database and keys in one volume:
#
#   make dist PLATFORMS=linux/amd64
#   DROVER_ADVERTISE_URL=https://drover.example.com:8420 docker compose up --detach --build --wait
#   docker compose exec server drover login-link
name: drover

services:
  server:
    build:
      context: .
      dockerfile: Containerfile
    image: drover
    # It is built here. An image of that name in a registry is someone else's.
    pull_policy: never
    restart: unless-stopped
    environment:
      DROVER_ADVERTISE_URL: ${DROVER_ADVERTISE_URL:-https://localhost:8420}
      # Empty, it means a private PostgreSQL in the volume.
      DROVER_DATABASE_URL: ${DROVER_DATABASE_URL:-}
    ports:
      - "8420:8420"
    volumes:
      - data:/var/lib/drover
    cap_drop: [ALL]
    security_opt: ["no-new-privileges"]
    # PostgreSQL's parallel queries need more than the usual 64 MB.
    shm_size: 256m
    stop_grace_period: 90s
    healthcheck:
      test: [CMD, curl, --fail, --silent, --insecure, "https://127.0.0.1:8420/readyz"]
      interval: 10s
      start_period: 2m

volumes:
  data:
