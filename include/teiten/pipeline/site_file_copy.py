"""Airflow's API server need not see the site files, so tasks leave a copy in the warehouse for its pages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from teiten.config.editing import text_of_file
from teiten.config.file_names import ENDINGS
from teiten.config.folder import SiteFolder
from teiten.config.salvage import readable_part
from teiten.config.secrets import REFERENCE
from teiten.errors import WarehouseError
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.database import Warehouse
from teiten.warehouse.site_files import site_files_state, store_site_files, stored_site_files

HIDDEN = "json://hidden"
# A channel is the one place where a site file may spell a secret out. One may also be left in a comment.
_CHANNEL = re.compile(r"""\b(?!(?:https?|socks\w+|s3a?|gc?s|az|abfss?|file|sftp)://)[a-z]\w{1,20}://[^\s'",\]]+""")


def leave_copy(deployment: Deployment) -> None:
    """No step depends on it."""
    folder, texts = deployment.settings.sites, {}
    for file in _yaml_files(folder):
        with suppress(OSError, UnicodeError):
            texts[file.relative_to(folder).as_posix()] = _without_channels(file, text_of_file(file))
    with suppress(WarehouseError):
        if texts:
            store_site_files(deployment.warehouse, texts, deployment.settings.sites_in_a_checkout)


def for_the_pages(deployment: Deployment) -> Deployment:
    """With the copy in place of a folder that is missing, or that is not the one which tasks read."""
    twin = deployment.for_web_request()
    state, in_a_checkout = site_files_state(twin.warehouse)
    if in_a_checkout or (state and not any(_yaml_files(twin.settings.sites))):
        folder = Path(_written_out(twin.warehouse, state).name)
        twin.settings = twin.settings.model_copy(update={"sites": folder, "sites_read_only": True})
        twin.sites = SiteFolder(folder)
    return twin


@lru_cache(8)  # a request may still be reading an earlier one, which is deleted when it leaves the cache
def _written_out(warehouse: Warehouse, _state: str) -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="teiten-sites-")
    for name, text in stored_site_files(warehouse).items():
        if (file := Path(folder.name, name).resolve()).is_relative_to(Path(folder.name).resolve()):
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(text.encode())
    return folder


def _yaml_files(folder: Path) -> Iterator[Path]:
    for pattern in ("*", "maps/*", "catalogues/*"):
        yield from (one for one in sorted(folder.glob(pattern)) if one.suffix in ENDINGS and one.name[0] != ".")


def _without_channels(file: Path, text: str) -> str:
    if "chan" in text:
        for channel in _channels(readable_part(file, text)[0].values):
            text = text if REFERENCE.fullmatch(channel) else text.replace(channel, HIDDEN)
    return _CHANNEL.sub(HIDDEN, text)


def _channels(value: Any, wanted: bool = False) -> Iterator[str]:
    if isinstance(value, str) and wanted and "://" in value:
        yield value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _channels(inner, wanted or str(key).startswith("chan"))
