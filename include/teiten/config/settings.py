"""A deployment's settings, from the environment."""

import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from teiten.errors import UsageError

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Moment = Annotated[
    datetime, BeforeValidator(datetime.fromisoformat), AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or UTC))
]
Words = Annotated[tuple[str, ...], BeforeValidator(lambda text: text.replace(",", " ").split())]
Flag = Annotated[bool, Field(description="true or false")]


class Settings(BaseModel):
    """A deployment's settings.

    Each comes from the variable of its name, such as TEITEN_HOME. A `description` says what a valid one is.
    """

    model_config = ConfigDict(frozen=True, alias_generator=lambda name: f"TEITEN_{name.upper()}")

    root: Folder = Field(alias="root")  # the deployment's folder, which holds dags/, plugins/ and include/
    home: Folder = Field(default_factory=lambda given: given["root"] / ".teiten")
    sites: Folder = Field(default_factory=lambda given: given["root"] / "include" / "sites")
    database: str = Field(default_factory=lambda given: f"sqlite:///{given['home'] / 'warehouse.db'}")
    archive: str = Field(default_factory=lambda given: str(given["home"] / "archive"))
    fixed_now: Moment | None = Field(None, alias="TEITEN_NOW", description="an ISO time such as 2026-03-02T12:00:00Z")
    chromium: str | None = None  # by default it is looked for on the path
    sites_read_only: Flag = False  # the web pages offer a diff in place of saving
    allow_private: Words = ()  # hosts, host:port and networks that the web pages may lead a crawl to
    dag_prefix: str = Field("", pattern=r"^[A-Za-z0-9_-]{0,50}$", description="up to 50 of A-Z, a-z, 0-9, - and _")
    shared_disk: Flag = False  # every worker sees the same files
    bundles: Path | None = Field(None, alias="bundles")  # where Airflow keeps its checkouts of DAG bundles
    airflow_database: str = ""  # where `teiten up` keeps Airflow's own data, if not in SQLite

    @classmethod
    def from_environment(cls, root: Path | None = None, environment: Mapping[str, str] = os.environ) -> "Settings":
        given = {name: value for name in VARIABLES if (value := environment.get(name, "").strip())}
        try:
            return cls.model_validate(given | {"root": root or find_root(Path.cwd())})
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise UsageError(f'{name} is "{given[name]}". Set it to {VARIABLES[name]}.') from None

    def now(self) -> datetime:
        return self.fixed_now or datetime.now(UTC)

    @property
    def sites_in_a_checkout(self) -> bool:
        """Of a DAG bundle or of git-sync. It can be written to, and is replaced whole at the next commit."""
        path = self.sites.resolve()
        return ".worktrees" in path.parts or bool(self.bundles and path.is_relative_to(self.bundles.resolve()))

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


VARIABLES = {
    str(one.alias): one.description for one in Settings.model_fields.values() if one.alias not in ("root", "bundles")
}


def find_root(start: Path) -> Path:
    """The nearest folder, from `start` upwards, that `teiten init` laid out; or else `start`."""
    return next((folder for folder in (start, *start.parents) if (folder / "include" / "sites").is_dir()), start)
