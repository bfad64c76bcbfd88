# Run write-env.sh first: no secret has a default.
name: termscore

x-environment: &environment
  TERMSCORE_CAMPUS: /campus
  TERMSCORE_DATABASE_URL: postgresql://termscore:${POSTGRES_PASSWORD:?}@postgres:5432/termscore
  TERMSCORE_NOTIFIERS: ${TERMSCORE_NOTIFIERS:-}
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://termscore:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__AUTH_MANAGER: airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?}
  AIRFLOW__CORE__LOAD_EXAMPLES: "false"
  AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
  AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY: "60"
  AIRFLOW__API__SECRET_KEY: ${SESSION_SECRET:?}
  AIRFLOW__API__ENABLE_SWAGGER_UI: "false"
  AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?}
  AIRFLOW__CELERY__BROKER_URL: redis://:${BROKER_PASSWORD:?}@broker:6379/0
  AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg://termscore:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
  # Longer than a task may last, or the broker would hand a running one to a second worker.
  AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT: "90000"

x-health: &health
  interval: 30s
  timeout: 20s
  retries: 5
  start_period: 60s

x-airflow: &airflow
  image: termscore
  build:
    context: ..
    dockerfile: docker/Dockerfile
  user: "50000"
  init: true
  restart: unless-stopped
  environment: *environment
  depends_on:
    prepare:
      condition: service_completed_successfully
    broker:
      condition: service_healthy

x-worker: &worker
  <<: *airflow
  healthcheck:
    <<: *health
    test:
      - CMD-SHELL
      - >-
        celery --app airflow.providers.celery.executors.celery_executor_utils.app
        inspect ping --destination "celery@$$(hostname)"

services:
  postgres:
    image: postgres:18
    user: postgres
    restart: unless-stopped
    shm_size: 1gb
    # A failing statement or COPY line can hold answers, so neither is logged.
    command:
      - postgres
      - --shared_buffers=256MB
      - --max_wal_size=4GB
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: termscore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    configs:
      - source: airflow-database
        target: /docker-entrypoint-initdb.d/airflow.sql
    volumes:
      - database:/var/lib/postgresql
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    healthcheck:
      <<: *health
      interval: 5s
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, termscore]

  broker:
    image: valkey/valkey:8
    user: valkey
    restart: unless-stopped
    command: [valkey-server, --requirepass, "${BROKER_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?}
    healthcheck:
      <<: *health
      interval: 5s
      test: [CMD-SHELL, valkey-cli ping | grep PONG]

  prepare:
    <<: *airflow
    restart: "no"
    command:
      - sh
      - -c
      - >-
        airflow db migrate && airflow users create --username admin --password "$$ADMIN_PASSWORD"
        --role Admin --firstname termscore --lastname admin --email admin@localhost
    environment:
      <<: *environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?}
    depends_on:
      postgres:
        condition: service_healthy

  api-server:
    <<: *airflow
    command: [airflow, api-server]
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8080/api/v2/monitor/health")

  scheduler:
    <<: *airflow
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  # The only service that sees the campus folder.
  worker:
    <<: *worker
    command: [airflow, celery, worker, --queues, default, --concurrency, "2"]
    volumes:
      - ${CAMPUS:?}:/campus:ro

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: [airflow, celery, worker, --queues, gpu, --concurrency, "2"]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

configs:
  airflow-database:
    content: create database airflow; revoke all on database airflow from public;

volumes:
  database:
