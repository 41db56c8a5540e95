"""A deployment's settings, from the environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from teiten.errors import UsageError

VARIABLES = (
    *("TEITEN_HOME", "TEITEN_SITES", "TEITEN_DATABASE", "TEITEN_ARCHIVE", "TEITEN_NOW", "TEITEN_CHROMIUM"),
    *("TEITEN_SITES_READ_ONLY", "TEITEN_ALLOW_PRIVATE", "TEITEN_DAG_PREFIX", "TEITEN_SHARED_DISK"),
    "TEITEN_AIRFLOW_DATABASE",
)
_YES, _NO = ("true", "yes", "on", "1"), ("", "false", "no", "off", "0")


@dataclass(frozen=True)
class Settings:
    root: Path  # the deployment's folder, which holds dags/, plugins/ and include/
    home: Path
    sites: Path
    database: str
    archive: str
    fixed_now: datetime | None = None
    chromium: str | None = None  # by default it is looked for on the path
    sites_read_only: bool = False  # the web pages offer a diff in place of saving
    allow_private: tuple[str, ...] = ()  # hosts, host:port and networks that the web pages may lead a crawl to
    dag_prefix: str = ""
    shared_disk: bool = False  # every worker sees the same files
    airflow_database: str = ""  # where `teiten up` keeps Airflow's own data, if not in SQLite

    @classmethod
    def from_environment(cls, root: Path | None = None, environment: Mapping[str, str] = os.environ) -> "Settings":
        root = (root or find_root(Path.cwd())).absolute()
        home = Path(environment.get("TEITEN_HOME") or root / ".teiten").expanduser().absolute()
        return cls(
            root=root,
            home=home,
            sites=Path(environment.get("TEITEN_SITES") or root / "include" / "sites").expanduser().absolute(),
            database=environment.get("TEITEN_DATABASE") or f"sqlite:///{home / 'warehouse.db'}",
            archive=environment.get("TEITEN_ARCHIVE") or str(home / "archive"),
            fixed_now=_moment(environment["TEITEN_NOW"]) if environment.get("TEITEN_NOW") else None,
            chromium=environment.get("TEITEN_CHROMIUM") or None,
            sites_read_only=_flag(environment, "TEITEN_SITES_READ_ONLY"),
            allow_private=tuple(environment.get("TEITEN_ALLOW_PRIVATE", "").replace(",", " ").split()),
            dag_prefix=_prefix(environment.get("TEITEN_DAG_PREFIX", "").strip()),
            shared_disk=_flag(environment, "TEITEN_SHARED_DISK"),
            airflow_database=environment.get("TEITEN_AIRFLOW_DATABASE", "").strip(),
        )

    def now(self) -> datetime:
        return self.fixed_now or datetime.now(UTC)

    def dag_id(self, site: str) -> str:
        return f"{self.dag_prefix}site_{site}"

    def check_executor(self, executors: str) -> None:
        """Takes Airflow's `[core] executor`, whose first entry is the one that runs teiten's tasks."""
        executor = re.split("[:.=]", executors.split(",")[0].split(";")[0])[-1].strip()
        if self.shared_disk or executor in ("", "LocalExecutor"):
            return
        local = ["the warehouse is an SQLite file (TEITEN_DATABASE)"] * self.database.startswith("sqlite")
        in_a_folder = "://" not in self.archive or self.archive.startswith(("file://", "local://"))
        local += ["the archive is a local folder (TEITEN_ARCHIVE)"] * in_a_folder
        if local:
            raise UsageError(
                f"Under {executor} tasks run on several machines, but {' and '.join(local)}. Use a database"
                " server and S3; or, if every worker sees the same disk, set TEITEN_SHARED_DISK=true."
            )


def find_root(start: Path) -> Path:
    """The nearest folder, from `start` upwards, that `teiten init` laid out; or else `start`."""
    return next((folder for folder in (start, *start.parents) if (folder / "include" / "sites").is_dir()), start)


def _flag(environment: Mapping[str, str], name: str) -> bool:
    if (word := environment.get(name, "").strip().lower()) not in (*_YES, *_NO):
        raise UsageError(f'{name} is "{word}". Set it to true or false.')
    return word in _YES


def _prefix(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{0,50}", text):
        raise UsageError(f'TEITEN_DAG_PREFIX is "{text}". It takes up to 50 of A-Z, a-z, 0-9, - and _.')
    return text


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UsageError(f'TEITEN_NOW is "{text}", which is not an ISO time such as 2026-03-02T12:00:00Z.') from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
