# A site on PostgreSQL and Redis. docs/deployment.md says what to put in .env.
name: agentsite

x-agentsite: &agentsite
  build: .
  init: true  # Reaps what tools and MCP servers leave behind.
  restart: unless-stopped
  stop_grace_period: 40s  # At least AGENTSITE_GRACE_SECONDS and 15 more.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["home:/data"]
  extra_hosts: ["host.docker.internal:host-gateway"]  # For an Ollama on the host; Docker on Linux lacks the name.
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  env_file: .env
  environment:
    AGENTSITE_SECRET_KEY: ${AGENTSITE_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgres://agentsite:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/agentsite
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    AGENTSITE_LOG_FORMAT: ${AGENTSITE_LOG_FORMAT:-json}
    AGENTSITE_LOG_LEVEL: ${AGENTSITE_LOG_LEVEL:-info}
    # A proxy on the host arrives from the gateway of a network that Docker takes from these ranges.
    AGENTSITE_TRUSTED_PROXIES: ${AGENTSITE_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}

services:
  web:
    <<: *agentsite
    command: [agentsite, serve, --no-worker, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *agentsite
    command: [agentsite, worker, --port, "8000"]
    deploy: {replicas: 2}

  postgres:
    image: postgres:17  # No newer than the pg_dump in Agentsite's image.
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: agentsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, agentsite]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s

volumes:
  home:
  postgres:
