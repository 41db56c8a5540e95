"""Shows bad site files as an import error in Airflow.

It is a file of its own, with no DAG, because an import error takes away every DAG of the file that raises it.
"""

from teiten.airflow import check_site_files

check_site_files(__file__)
