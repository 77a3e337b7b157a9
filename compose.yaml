# The production stack on one host. Settings go in .env beside this file: see docs/operations.md.
name: memoryadmin

x-memoryadmin: &memoryadmin
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://memoryadmin:${POSTGRES_PASSWORD:?Set it in .env}@postgres/memoryadmin
    REDIS_URL: redis://redis
  volumes:
    - data:/data
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  init: true
  restart: unless-stopped
  stop_grace_period: 40s

services:
  web:
    <<: *memoryadmin
    command: serve --host 0.0.0.0 --workers 2
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *memoryadmin
    command: worker
    healthcheck: {disable: true}

  beat:
    <<: *memoryadmin
    command: beat
    healthcheck: {disable: true}

  postgres:
    image: postgres:17
    # Its log would otherwise quote the statements and values that fail.
    command: postgres -c log_min_error_statement=panic -c log_error_verbosity=terse
    environment:
      POSTGRES_USER: memoryadmin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username memoryadmin
      interval: 5s
      retries: 12
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    healthcheck:
      test: redis-cli ping
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  postgres:
