"""A deployment's settings, from the environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from teiten.errors import UsageError


@dataclass(frozen=True)
class Settings:
    root: Path  # the deployment's folder, which holds dags/, plugins/ and include/
    home: Path
    sites: Path
    database: str
    archive: str
    fixed_now: datetime | None = None
    chromium: str | None = None  # by default it is looked for on the path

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
        )

    def now(self) -> datetime:
        return self.fixed_now or datetime.now(UTC)


def find_root(start: Path) -> Path:
    """The nearest folder, from `start` upwards, that `teiten init` laid out; or else `start`."""
    return next((folder for folder in (start, *start.parents) if (folder / "include" / "sites").is_dir()), start)


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UsageError(f'TEITEN_NOW is "{text}", which is not an ISO time such as 2026-03-02T12:00:00Z.') from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
