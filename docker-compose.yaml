# teiten on Airflow's Celery executor. Run `make secrets` first; docs/how-to/deploying.md is the manual.
name: teiten

x-environment: &environment
  TEITEN_SITES: /opt/teiten/include/sites
  TEITEN_HOME: /opt/teiten/scratch
  TEITEN_DATABASE: postgresql+psycopg://warehouse:${WAREHOUSE_PASSWORD:?run make secrets}@postgres:5432/warehouse
  TEITEN_ARCHIVE: s3://teiten/archive
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run make secrets}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run make secrets}
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"

  AIRFLOW_HOME: /opt/teiten/airflow
  AIRFLOW__API__BASE_URL: ${UI_ORIGIN:-http://127.0.0.1:${UI_PORT:-8080}}${UI_PATH:-}
  AIRFLOW__API__INSTANCE_NAME: teiten
  AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run make secrets}
  AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run make secrets}
  AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run make secrets}@redis:6379/0
  # A worker imports this before it forks, so that its tasks share that memory.
  AIRFLOW__CELERY__EXTRA_CELERY_CONFIG: '{"imports": ["teiten.airflow.preload"]}'
  AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg://airflow:${AIRFLOW_DB_PASSWORD:?run make secrets}@postgres:5432/airflow
  AIRFLOW__CELERY__WORKER_CONCURRENCY: ${WORKER_SLOTS:-8}
  AIRFLOW__CORE__AUTH_MANAGER: airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager
  AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
  AIRFLOW__CORE__DAGS_FOLDER: /opt/teiten/dags
  # So that TASK_SLOTS is the one limit. Airflow would stop at 128.
  AIRFLOW__CORE__DEFAULT_POOL_TASK_SLOT_COUNT: "10000"
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:${UI_PORT:-8080}${UI_PATH:-}/execution/
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run make secrets}
  # The UI asks a worker for a log that is not in the volume, and a replica has no name of its own.
  AIRFLOW__CORE__HOSTNAME_CALLABLE: airflow.utils.net.get_host_ip_address
  AIRFLOW__CORE__LOAD_EXAMPLES: "false"
  # Airflow fails a task that stays queued too long, so no more are queued than the workers can take.
  AIRFLOW__CORE__PARALLELISM: ${TASK_SLOTS:-16}
  AIRFLOW__CORE__PLUGINS_FOLDER: /opt/teiten/plugins
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${AIRFLOW_DB_PASSWORD:?run make secrets}@postgres:5432/airflow
  AIRFLOW__LOGGING__BASE_LOG_FOLDER: /opt/teiten/logs
  AIRFLOW__LOGGING__COLORED_CONSOLE_LOG: "false"
  AIRFLOW__SCHEDULER__ENABLE_HEALTH_CHECK: "true"
  # Every site starts at once at its hour, and the API server then takes longer than Airflow's five seconds.
  AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "60"

x-teiten: &teiten
  # The service init builds it, so that no service has an older one.
  image: ${COMPOSE_PROJECT_NAME}-airflow
  pull_policy: never
  # The owner of include/sites, so that the workbench can save there. Group 0 may write in the image and the volume.
  user: ${OWNER_UID:?run make secrets}:0
  init: true
  restart: unless-stopped
  environment: *environment
  env_file:
    # Otherwise Compose would take a $ in a secret for a variable.
    - {path: sites.env, required: false, format: raw}
  volumes:
    - ./include/sites:/opt/teiten/include/sites:ro
    - logs:/opt/teiten/logs
  depends_on:
    init: {condition: service_completed_successfully}
  logging: &logging
    driver: local

x-editing: &editing
  - ./include/sites:/opt/teiten/include/sites
  - logs:/opt/teiten/logs

x-checked: &checked
  interval: 15s
  timeout: 30s
  retries: 4
  start_period: 3m

services:
  postgres:
    image: postgres:15
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make secrets}
    configs:
      - {source: databases, target: /docker-entrypoint-initdb.d/databases.sql}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      <<: *checked
      # Over TCP, which the image keeps shut until the databases exist.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
    restart: unless-stopped
    logging: *logging

  redis:
    image: redis:7
    command: [redis-server, --bind, 0.0.0.0, --dir, /data, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?run make secrets}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make secrets}
    volumes:
      - redis:/data
    healthcheck:
      <<: *checked
      test: redis-cli -h 127.0.0.1 ping | grep -q PONG
    restart: unless-stopped
    logging: *logging

  s3:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [weed, -logtostderr]
    command:
      - server
      - -dir=/data
      # Only S3 asks for a key, so the other parts stay inside the container.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
    environment:
      AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run make secrets}
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run make secrets}
      # It would claim seven volumes at a time, more than a small disk has room for.
      WEED_MASTER_VOLUME_GROWTH_COPY_1: "1"
    volumes:
      - archive:/data
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
    stop_grace_period: 30s
    restart: unless-stopped
    logging: *logging

  # Runs at every start, and changes only what is missing or out of date.
  init:
    <<: *teiten
    build:
      context: .
      args:
        CHROMIUM: ${CHROMIUM:-false}
    command:
      - sh
      - -ec
      - |
        case "${UI_ORIGIN:-}|${UI_PATH:-}" in */\|*|*\|[!/]*|*/)
          echo "In .env, UI_PATH begins with a slash, and neither it nor UI_ORIGIN ends in one." >&2; exit 1
        esac
        python -c 'import s3fs; s3fs.S3FileSystem().makedirs("teiten", exist_ok=True)'
        airflow db migrate
        airflow users create --username admin --password "$$ADMIN_PASSWORD" --role Admin \
          --firstname teiten --lastname admin --email admin@teiten.invalid
    environment:
      <<: *environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run make secrets}
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
      s3: {condition: service_healthy}
    restart: "no"

  api-server:
    <<: *teiten
    command: [airflow, api-server, --proxy-headers, --host, 0.0.0.0, --port, "${UI_PORT:-8080}"]
    environment:
      <<: *environment
      # A proxy on this machine comes from Docker's gateway, whose address is not known beforehand.
      FORWARDED_ALLOW_IPS: "*"
    ports:
      - 127.0.0.1:${UI_PORT:-8080}:${UI_PORT:-8080}
    volumes: *editing
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:${UI_PORT:-8080}${UI_PATH:-}/api/v2/monitor/health"]

  scheduler:
    <<: *teiten
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8974/health"]

  dag-processor:
    <<: *teiten
    command: [airflow, dag-processor]
    healthcheck:
      <<: *checked
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]
      # This check imports Airflow, which takes seconds.
      interval: 1m

  worker:
    <<: *teiten
    command: [airflow, celery, worker]
    deploy:
      replicas: ${WORKERS:-2}
    depends_on:
      api-server: {condition: service_healthy}
    healthcheck:
      <<: *checked
      test: celery --broker "$$AIRFLOW__CELERY__BROKER_URL" inspect ping --timeout 10 --destination "celery@$$HOSTNAME"
      interval: 1m
    stop_grace_period: 1m

  # docker compose run --rm cli teiten ...
  cli:
    <<: *teiten
    profiles: [cli]
    command: [teiten, doctor]
    volumes: *editing
    restart: "no"

  demo-shops:
    <<: *teiten
    profiles: [demo]
    command: [python, -m, teiten.cli.local.demo, --listen, 0.0.0.0, --host, demo-shops, /opt/teiten/include/sites]
    environment: {}
    env_file: []
    volumes:
      - ./include/sites:/opt/teiten/include/sites
    depends_on: {}
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:18401/"]

configs:
  databases:
    content: |
      CREATE ROLE airflow LOGIN PASSWORD '${AIRFLOW_DB_PASSWORD:?run make secrets}';
      CREATE ROLE warehouse LOGIN PASSWORD '${WAREHOUSE_PASSWORD:?run make secrets}';
      CREATE DATABASE airflow OWNER airflow;
      CREATE DATABASE warehouse OWNER warehouse;
      REVOKE CONNECT ON DATABASE airflow, warehouse FROM PUBLIC;

volumes:
  postgres:
  redis:
  archive:
  logs:
