# Every service in a container of its own, on one machine. See docs/deployment.md.
#
#   docker/make-secrets.sh
#   docker compose -f docker/compose.yaml up --build --detach
name: outcrop

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  networks: [inside]
  secrets: [ca.crt, tls.crt, tls.key]

x-service: &service
  <<: *confined
  image: outcrop:0.1.0
  pull_policy: never  # the gateway builds it
  volumes: [/tmp, /var/cache/outcrop, /var/lib/outcrop, "store:/var/lib/outcrop-store"]
  stop_grace_period: 40s
  healthcheck:
    test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:9090'); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
    interval: 10s
    timeout: 10s
    start_period: 10m

x-environment: &environment
  OUTCROP_STORE: /var/lib/outcrop-store
  OUTCROP_SERVICE_KEY: ${OUTCROP_SERVICE_KEY:?run docker/make-secrets.sh}
  OUTCROP_TLS_CA: /run/secrets/ca.crt
  OUTCROP_TLS_CERT: /run/secrets/tls.crt
  OUTCROP_TLS_KEY: /run/secrets/tls.key
  OUTCROP_METRICS_ADDRESS: 0.0.0.0:9090
  OUTCROP_GATEWAY_ADDRESS: gateway:7420
  OUTCROP_DISPATCH_ADDRESS: gateway:7421
  OUTCROP_INGEST_ADDRESS: ingest:7422
  OUTCROP_EXTRACTION_ADDRESS: extraction:7423
  OUTCROP_CLASSIFICATION_ADDRESS: classification:7424
  OUTCROP_SEARCH_ADDRESS: search:7425
  OUTCROP_DESCRIPTORS_ADDRESS: descriptors:7426

x-queue: &queue
  OUTCROP_REDIS_URL: rediss://redis:6379/0?ssl_ca_certs=/run/secrets/ca.crt
  OUTCROP_REDIS_PASSWORD: ${OUTCROP_REDIS_PASSWORD:?run docker/make-secrets.sh}

services:
  gateway:
    <<: *service
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [serve, --only, gateway, --listen, "0.0.0.0:7420"]
    environment:
      <<: [*environment, *queue]
      OUTCROP_ADMIN_KEY: ${OUTCROP_ADMIN_KEY:?run docker/make-secrets.sh}
    volumes: [/tmp, /var/cache/outcrop, "catalogue:/var/lib/outcrop", "store:/var/lib/outcrop-store"]
    networks: [inside, outside]
    ports:
      - ${OUTCROP_PUBLISH:-127.0.0.1}:7420:7420
      - ${OUTCROP_PUBLISH:-127.0.0.1}:7480:7480
    depends_on: &after-redis
      redis: {condition: service_healthy}

  ingest:
    <<: *service
    command: [serve, --only, ingest, --listen, "0.0.0.0:7422"]
    environment:
      <<: [*environment, *queue]
    depends_on: *after-redis

  extraction:
    <<: *service
    command: [serve, --only, extraction, --listen, "0.0.0.0:7423"]
    environment: *environment
    volumes: [/tmp, /var/cache/outcrop, /var/lib/outcrop, "models:/var/cache/outcrop/models:ro"]
    depends_on:
      models: {condition: service_completed_successfully}

  classification:
    <<: *service
    command: [serve, --only, classification, --listen, "0.0.0.0:7424"]
    environment: *environment

  descriptors:
    <<: *service
    command: [serve, --only, descriptors, --listen, "0.0.0.0:7426"]
    environment: *environment

  search:
    <<: *service
    command: [serve, --only, search, --listen, "0.0.0.0:7425"]
    environment:
      <<: [*environment, *queue]
      OUTCROP_QDRANT_URL: https://qdrant:6333
      OUTCROP_QDRANT_CA: /run/secrets/ca.crt
      OUTCROP_QDRANT_KEY: ${OUTCROP_QDRANT_KEY:?run docker/make-secrets.sh}
    depends_on:
      <<: *after-redis
      qdrant: {condition: service_started}

  # Downloads and exports the default model, and ends. For another: docker compose run --rm models models add dinov2
  models:
    <<: *confined
    image: outcrop-export:0.1.0
    pull_policy: never
    build: {context: .., dockerfile: docker/Dockerfile, args: {EXTRAS: "cpu,export"}}
    command: [models, add, clip]
    volumes: [/tmp, "models:/var/cache/outcrop/models"]
    networks: [outside]
    secrets: []
    restart: "no"

  redis:
    <<: *confined
    image: redis:7.2-alpine
    user: redis
    command: >-
      redis-server --port 0 --tls-port 6379 --tls-auth-clients no
      --tls-cert-file /run/secrets/tls.crt --tls-key-file /run/secrets/tls.key
      --requirepass ${OUTCROP_REDIS_PASSWORD:?run docker/make-secrets.sh}
      --dir /data --appendonly yes --maxmemory-policy noeviction
    environment:
      REDISCLI_AUTH: ${OUTCROP_REDIS_PASSWORD:?run docker/make-secrets.sh}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", --tls, --cacert, /run/secrets/ca.crt, ping]
      interval: 5s
      start_period: 1m

  qdrant:
    <<: *confined
    image: qdrant/qdrant:v1.21.0-unprivileged
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
      QDRANT__SERVICE__API_KEY: ${OUTCROP_QDRANT_KEY:?run docker/make-secrets.sh}
      QDRANT__SERVICE__ENABLE_TLS: "true"
      QDRANT__TLS__CERT: /run/secrets/tls.crt
      QDRANT__TLS__KEY: /run/secrets/tls.key
      QDRANT__TLS__CA_CERT: /run/secrets/ca.crt
      QDRANT_INIT_FILE_PATH: /tmp/initialized
    volumes: [/tmp, /qdrant/snapshots, "qdrant:/qdrant/storage"]
    ulimits: {nofile: 65535}
    stop_grace_period: 40s

networks:
  inside: {internal: true}  # with no way out, for the parsers of strangers' files
  outside: {}

volumes:
  store: {}  # the archive. The others are made again from it, or downloaded again.
  catalogue: {}
  models: {}
  redis: {}
  qdrant: {}

secrets:
  ca.crt: {file: secrets/tls/ca.crt}
  tls.crt: {file: secrets/tls/tls.crt}
  tls.key: {file: secrets/tls/tls.key}
