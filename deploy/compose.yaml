# Weaviate for kbbench, reachable from this machine only:
#   export WEAVIATE_API_KEY=$(openssl rand -hex 32)
#   docker compose -f deploy/compose.yaml up --detach --wait
name: kbbench
services:
  weaviate:
    image: cr.weaviate.io/semitechnologies/weaviate:1.39.0
    command: [--host, 0.0.0.0, --port, "8080", --scheme, http]
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:50051:50051
    volumes:
      - data:/var/lib/weaviate
    environment:
      DISABLE_TELEMETRY: "true"
      API_BASED_MODULES_DISABLED: "true"
      GO_PROFILING_DISABLE: "true"
      AUTOSCHEMA_ENABLED: "false"
      # The server holds the terms of restricted documents, and other users of this machine can reach its ports.
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "false"
      AUTHENTICATION_APIKEY_ENABLED: "true"
      AUTHENTICATION_APIKEY_USERS: kbbench
      AUTHENTICATION_APIKEY_ALLOWED_KEYS: ${WEAVIATE_API_KEY:?set it to a long random string}
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
      # The data is kept under this name, which would otherwise change with the container.
      CLUSTER_HOSTNAME: node1
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 5s
      start_period: 10m
volumes:
  data:
