"""A deployment on this machine: laying it out, running Airflow on it, and the demo."""
