"""What a save in the web pages bears on."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from teiten.config.editing import Edit
from teiten.config.file_names import is_site_name
from teiten.config.folder import SiteFolder
from teiten.config.yaml_file import read_yaml
from teiten.errors import UsageError
from teiten.model import digest


def digest_of_edits(edits: Sequence[Edit]) -> str:
    return digest(repr([(edit.file.name, edit.before, edit.after) for edit in edits]))


def sites_using(folder: SiteFolder, files: Sequence[Path]) -> list[str]:
    """Those whose own file, a file that they extend, or the defaults, is one of these."""
    names, wanted = list(filter(is_site_name, folder.names())), {file.resolve() for file in files}
    if any(file.stem == "_defaults" for file in files):
        return names

    @cache
    def parent_of(file: Path) -> Path | None:
        try:
            parent = read_yaml(file).values.get("extends")
        except UsageError:
            return None  # a site whose file is bad is not crawled
        return folder.path / parent if isinstance(parent, str) and Path(parent).name == parent else None

    def uses(name: str) -> bool:
        chain: list[Path] = []
        with suppress(UsageError):
            file: Path | None = folder.file(name)
            while file and file not in chain:
                chain.append(file)
                file = parent_of(file)
        return any(one.resolve() in wanted for one in chain)

    return list(filter(uses, names))
