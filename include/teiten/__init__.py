"""teiten watches online shops every day from Apache Airflow."""
