# Settings come from a .env file beside this one. docs/settings.md describes them.
name: clarimeter

x-clarimeter: &clarimeter
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - { path: .env, required: false }
  environment:
    DATABASE_URL: postgres://clarimeter:${POSTGRES_PASSWORD:-clarimeter}@postgres/clarimeter
    REDIS_URL: redis://redis/0
    CLARIMETER_DATA_DIR: /data
  volumes:
    - data:/data
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  migrate:
    <<: *clarimeter
    command: [setup]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *clarimeter
    command: [web, --host, 0.0.0.0]
    # Only a proxy on this machine may reach it, since it believes the proxy's headers.
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      migrate: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 5s
      start_period: 30s

  worker:
    <<: *clarimeter
    command: [worker]
    healthcheck: &work-is-flowing
      test: [CMD, clarimeter, status]
      interval: 2m
      timeout: 30s
      start_period: 1m

  beat:
    <<: *clarimeter
    command: [beat]
    healthcheck: *work-is-flowing

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    # Otherwise a double click would put the clashing row in the log, with its personal link or platform id.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: clarimeter
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-clarimeter}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, clarimeter]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # The database records what is due, so Redis keeps nothing on disk and may drop messages when full.
    command: [redis-server, --save, "", --maxmemory, 128mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
