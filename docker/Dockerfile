# Build from the repository's root. One image serves Airflow's components and both kinds of worker.
FROM python:3.11-slim-bookworm

# Install the pinned libraries first, so that a change of code does not install them again.
COPY constraints.txt pyproject.toml /source/
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode --constraints /source/constraints.txt \
        --requirements /source/pyproject.toml --extra cluster --extra comments

COPY . /source
RUN uv pip install --system --no-cache --compile-bytecode --no-deps /source \
    && useradd --uid 50000 --create-home termscore \
    && install --directory --owner termscore /home/termscore/airflow /home/termscore/airflow/logs

COPY docker/dags /opt/termscore/dags
ENV AIRFLOW_HOME=/home/termscore/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/termscore/dags \
    TERMSCORE_HOME=/home/termscore/workspace
USER 50000
WORKDIR /home/termscore
CMD ["termscore", "--help"]
