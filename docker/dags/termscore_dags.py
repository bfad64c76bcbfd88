"""Put this file in any Airflow's DAGs folder to add termscore's DAGs."""

from termscore.orchestration.wiring import all_dags

globals().update(all_dags())
