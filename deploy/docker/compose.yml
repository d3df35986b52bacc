# Two nodes on one PostgreSQL server, to try a cluster on one machine. The database has no standby.
# The nodes answer on 127.0.0.1:8081 and 127.0.0.1:8082.
name: onsale

x-node: &node
  build:
    context: ../..
    dockerfile: deploy/docker/Dockerfile
  command: [serve, --listen, "0.0.0.0:8080", --test-mode]
  environment:
    ONSALE_DATABASE: postgresql://onsale@database/onsale?sslmode=disable
    ONSALE_KEY: ${ONSALE_KEY:?make one with openssl rand -hex 32, and keep it}
    ONSALE_ADMIN_TOKEN: ${ONSALE_ADMIN_TOKEN:?make one with openssl rand -hex 32}
    PGPASSWORD: &password ${PGPASSWORD:?make one with openssl rand -hex 32, and keep it}
  depends_on:
    database:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 30s

services:
  database:
    image: postgres:15-bookworm
    environment:
      POSTGRES_USER: onsale
      POSTGRES_PASSWORD: *password
      POSTGRES_INITDB_ARGS: --data-checksums
    healthcheck:
      # Over TCP, which the image keeps closed while it sets the database up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, onsale]
      interval: 2s
      retries: 30
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped

  node1:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]

  node2:
    <<: *node
    ports: ["127.0.0.1:8082:8080"]

volumes:
  database:
