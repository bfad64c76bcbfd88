"""Airflow: the bodies of the DAGs' tasks, and the workspace's own installation."""
