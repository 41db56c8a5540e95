"""The versions that pyproject.toml allows."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parent.parent
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
EXTRAS = [name for name in PROJECT["optional-dependencies"] if name not in ("dev", "cluster")]
# What Airflow's constraints file for 3.3.0 and Python 3.12 pins, of all that teiten names. It leaves the others free.
PINNED = """
alembic==1.18.5 apache-airflow-providers-standard==1.16.0 apprise==1.11.0 babel==2.18.0 chardet==6.0.0.post1
croniter==6.2.2 fastapi==0.136.3 filelock==3.29.4 fsspec==2026.6.0 jinja2==3.1.6 jmespath==1.1.0 lxml==6.1.1
msgspec==0.21.1 psutil==7.2.2 pyarrow==24.0.0 pydantic==2.13.4 pymysql==1.1.3 python-multipart==0.0.32
regex==2026.6.28 requests==2.34.2 rich==13.9.4 ruamel-yaml==0.19.1 s3fs==2026.6.0 sentry-sdk==2.64.0
sqlalchemy==2.0.51 starlette==1.3.1 tenacity==9.1.4 typer==0.25.1 tzdata==2026.2 urllib3==2.7.0 webencodings==0.5.1
"""
# Between them they use every dependency, and load a day and send an alert.
AT_THE_FLOORS = """
alerts page/test_document.py extract/test_cleaning.py extract/test_types.py extract/feed cli/test_help.py
monitoring/test_alerts.py market/test_matching.py web/test_guards.py airflow/test_dag_files.py
"""


def test_airflows_constraints_allow_every_dependency():
    declared = [*PROJECT["dependencies"], *(one for name in EXTRAS for one in PROJECT["optional-dependencies"][name])]
    allowed = {canonicalize_name(one.name): one.specifier for one in map(Requirement, declared)}
    assert not [pin for pin in PINNED.split() if pin.partition("==")[2] not in allowed[pin.partition("==")[0]]]
    assert "3.3.2" in allowed["apache-airflow"] and "3.4.0" not in allowed["apache-airflow"]


@pytest.mark.server
def test_it_works_with_the_lowest_versions(tmp_path):
    uv, python = Path(sys.executable).with_name("uv"), tmp_path / "venv/bin/python"
    install = [uv, "pip", "install", "--system-certs", "--python", python]
    for command in (
        [uv, "venv", "--python", sys.executable, tmp_path / "venv"],
        [*install, "--resolution", "lowest-direct", "--editable", f".[{','.join(EXTRAS)}]"],
        [*install, "pytest", "hypothesis", "aiosmtpd", "redis", "xlwt", "trustme"],
        [
            python,
            "-m",
            "pytest",
            "-q",
            "-m",
            "not server",
            f"--basetemp={tmp_path}/tests",
            *(f"tests/{path}" for path in AT_THE_FLOORS.split()),
        ],
    ):
        done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    assert any(python.parents[1].glob("lib/*/site-packages/apprise-1.9.*"))
