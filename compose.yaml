# Ceelo on PostgreSQL. docs/guides/containers.md explains how to run it:
#
#     docker compose build
#     docker compose run --rm setup
#     docker compose up --detach --wait

name: ceelo

x-image: &image
  build: .
  image: ceelo:local
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  security_opt: ["no-new-privileges:true"]

# This is a folder of the host, so that `docker compose down --volumes` keeps it along with the
# keys. It is how a server knows that those keys have already signed a log.
x-state: &state ./secrets/state:/state

services:
  ceelo:
    <<: *image
    cap_drop: [ALL]
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
    deploy:
      replicas: ${CEELO_REPLICAS:-1}
    ports: ["127.0.0.1:${CEELO_PORTS:-8000}:8000"]
    environment:
      CEELO_KEYS: /run/secrets
      CEELO_DATABASE_FILE: /run/secrets/database-url
    secrets: [dice.key, signing.key, token.key, database-url]
    volumes: ["data:/data", *state]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ceelo
      POSTGRES_PASSWORD_FILE: /run/secrets/database-password
    secrets: [database-password]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # While it creates the database, PostgreSQL already answers on its socket, but not on TCP.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ceelo]
      interval: 2s
      start_period: 60s

  # Makes the secrets, once. A mounted secret keeps its owner and mode, so this runs as root, and
  # gives the files to the image's user.
  setup:
    <<: *image
    profiles: [tools]
    user: root
    network_mode: none
    volumes: ["./secrets:/secrets"]
    entrypoint:
      - sh
      - -euc
      - |
        umask 077
        cd /secrets
        ceelo keys generate keys
        if [ ! -s database-url ]; then
          password=$$(python -c 'import secrets; print(secrets.token_hex(32))')
          echo "$$password" > database-password
          echo "postgresql://ceelo:$$password@postgres/ceelo" > database-url
        fi
        mkdir -p state
        chown -R ceelo:ceelo keys state database-password database-url

  # Runs the `ceelo` commands that write keys, which the servers can only read.
  admin:
    <<: *image
    profiles: [tools]
    cap_drop: [ALL]
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      CEELO_KEYS: /keys
      CEELO_DATABASE_FILE: /run/secrets/database-url
    secrets: [database-url]
    volumes: ["data:/data", *state, "./secrets/keys:/keys"]
    command: [--help]

secrets:
  dice.key: { file: ./secrets/keys/dice.key }
  signing.key: { file: ./secrets/keys/signing.key }
  token.key: { file: ./secrets/keys/token.key }
  database-password: { file: ./secrets/database-password }
  database-url: { file: ./secrets/database-url }

volumes:
  data:
  postgres:
