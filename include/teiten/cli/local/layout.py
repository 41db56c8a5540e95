"""The files that a deployment starts with."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from teiten.config.json_schema import site_schema
from teiten.errors import TeitenError

CODE = (
    *(f"dags/teiten_{name}.py" for name in ("sites", "site_files", "after_loads", "health", "upkeep")),
    "plugins/teiten_pages.py",
)
SITE_FILES = ("include/sites/_defaults.yaml", "include/sites/_example.yaml")
SCHEMA = "include/sites/_schema.json"
IGNORED = (".teiten/", "__pycache__/")


def lay_out(folder: Path) -> dict[str, str]:
    """Creates the files that are missing, and says what became of each."""
    with writing_in(folder):
        results = {name: _create(folder / name, shipped_file(name)) for name in (*CODE, *SITE_FILES)}
        # It describes the installed teiten, so it is always written anew.
        (folder / SCHEMA).write_text(json.dumps(site_schema(), indent=1) + "\n", encoding="utf-8")
        return results | {SCHEMA: "written"} | {".gitignore": _ignore(folder / ".gitignore")}


def shipped_file(name: str) -> bytes:
    """A wheel carries the files inside the package; a checkout has them at its top."""
    here = Path(__file__).resolve().parent
    return ((here / "starter" if (here / "starter").is_dir() else here.parents[3]) / name).read_bytes()


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TeitenError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None


def _create(file: Path, content: bytes) -> str:
    if file.exists():
        return "unchanged" if file.read_bytes() == content else "kept; it differs from the one that teiten ships"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return "created"


def _ignore(file: Path) -> str:
    """The home holds Airflow's password, so it is added to a .gitignore that exists."""
    old = file.read_bytes() if file.exists() else b""
    missing = [line for line in IGNORED if line.encode() not in old.splitlines()]
    if not missing:
        return "unchanged"
    with file.open("a") as stream:
        stream.write("\n" * (old[-1:] not in (b"", b"\n")) + "".join(f"{line}\n" for line in missing))
    return f"added {' and '.join(missing)}" if old else "created"
