# Airflow with teiten, its DAG files and its plugin. docker-compose.yaml mounts the site files.
FROM python:3.11-slim-bookworm

ARG CHROMIUM=false
RUN apt-get update \
    && apt-get install -y --no-install-recommends wget $([ "$CHROMIUM" = true ] && echo chromium) \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt pyproject.toml README.md /usr/src/teiten/
COPY dags /usr/src/teiten/dags
COPY plugins /usr/src/teiten/plugins
COPY include /usr/src/teiten/include
RUN pip install --no-cache-dir --constraint /usr/src/teiten/requirements.txt \
    "/usr/src/teiten[cluster,postgres,s3,mysql,browser,parquet,rollbar,sentry]"

WORKDIR /opt/teiten
COPY dags dags
COPY plugins plugins
# Any user in group 0 can run it. Such a user may have no entry in /etc/passwd, hence USER and HOME.
RUN mkdir -p airflow logs scratch include/sites && chmod -R a+rX . && chmod g+w . airflow logs scratch
ENV USER=teiten HOME=/opt/teiten
USER 1000:0

CMD ["teiten", "--help"]
