"""A deployment's settings, from the environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from teiten.errors import UsageError

_NO = ("", "false", "no", "off", "0")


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
            sites_read_only=environment.get("TEITEN_SITES_READ_ONLY", "").strip().lower() not in _NO,
            allow_private=tuple(environment.get("TEITEN_ALLOW_PRIVATE", "").replace(",", " ").split()),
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
