"""The pages that are shown inside Airflow."""
