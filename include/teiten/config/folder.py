"""The folder of site files: which sites there are, and each one with what it extends."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from teiten.config.mistakes import explain
from teiten.config.oversight import Oversight
from teiten.config.section import nearest
from teiten.config.site import Site
from teiten.config.source import Place, Source, read_source
from teiten.errors import UsageError

ENDINGS = (".yaml", ".yml")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
NAME_RULE = "up to 100 of A-Z, a-z, 0-9, - and _, and begins with a letter or a digit"


def is_site_name(name: str) -> bool:
    """A name becomes a DAG id and a folder of the archive."""
    return _NAME.fullmatch(name) is not None


class SiteFolder:
    """Reads each shared file once, so make a new one to see later edits."""

    def __init__(self, path: Path, edited: Mapping[Path, str] | None = None) -> None:
        """`edited` holds texts to read in place of their files."""
        self.path, self._edited = path, edited or {}
        self._shared: dict[Path, Source] = {}

    def names(self) -> list[str]:
        files = self.path.iterdir() if self.path.is_dir() else ()
        return sorted({f.stem for f in files if f.suffix in ENDINGS and not f.name.startswith(("_", "."))})

    def chosen(self, names: list[str] | None) -> list[str]:
        """These sites, or else all. A file with a bad name is left to the import error."""
        self.must_exist()
        return [self.file(name).stem for name in dict.fromkeys(names or filter(is_site_name, self.names()))]

    def load(self, name: str) -> Site:
        source = self.source(name)
        if "name" in source.values:
            raise source.place(("name",)).error('unknown key "name". A site takes its name from its file.')
        try:
            return Site.model_validate(source.values | {"name": name})
        except ValidationError as error:
            raise explain(error, source) from None

    def usable(self, name: str) -> Site | None:
        """None where the file is missing or bad."""
        try:
            return self.load(name)
        except UsageError:
            return None

    def mistakes(self, names: Iterable[str]) -> list[str]:
        """What is wrong with these sites' files. A mistake in a shared file is given once."""
        found = []
        for name in names:
            try:
                self.load(name)
            except UsageError as error:
                found.append(str(error))
        return list(dict.fromkeys(found))

    def oversight(self, name: str | None = None) -> Oversight:
        """The deployment's; or as much of a site's as can be read, so that a bad file still reaches its team."""
        sources = [lambda: self.source(name)] if name else []
        for source in (*sources, self.defaults):
            with suppress(UsageError, ValidationError):
                given = {key: value for key, value in source().values.items() if key in Oversight.model_fields}
                return Oversight.model_validate(given | {"name": name or ""})
        return Oversight(name=name or "")

    def source(self, name: str) -> Source:
        """The site's file over the files that it extends, over the defaults."""
        file = self.file(name)
        if not is_site_name(name):
            raise Place(file, 1).error(f"rename the file: a site's name is {NAME_RULE}")
        chain, seen = [read_source(file, self._edited.get(file))], [file]
        while (parent := chain[-1].values.get("extends")) is not None:
            place = chain[-1].place(("extends",))
            if not isinstance(parent, str) or Path(parent).name != parent or not (self.path / parent).is_file():
                others = [f.name for f in self.path.iterdir() if f.suffix in ENDINGS and f not in seen]
                raise place.error(
                    f'extends: there is no file "{parent}" beside this one.{nearest(str(parent), others)}'
                )
            if self.path / parent in seen:
                raise place.error(f"extends goes round in a circle: {' > '.join(f.name for f in seen)} > {parent}")
            seen.append(self.path / parent)
            chain.append(self._read_shared(seen[-1]))
        merged = self.defaults()
        for source in reversed(chain):
            merged = source.over(merged)
        return merged

    def file(self, name: str) -> Path:
        if not name.startswith(("_", ".")) and Path(name).name == name and (file := self._find(name)):
            return file
        self.must_exist()
        raise UsageError(f'There is no site "{name}" in {self.path}.{nearest(name, self.names())}')

    def must_exist(self) -> None:
        if not self.path.is_dir():
            raise UsageError(
                f"There is no folder of site files at {self.path}. Run `teiten init`, or set TEITEN_SITES."
            )

    def defaults(self) -> Source:
        defaults = self._read_shared(file) if (file := self._find("_defaults")) else Source()
        if "extends" in defaults.values:
            raise defaults.place(("extends",)).error("the defaults cannot extend another file")
        return defaults.over(Source())

    def _find(self, stem: str) -> Path | None:
        files = [file for ending in ENDINGS if (file := self.path / f"{stem}{ending}").is_file()]
        if len(files) > 1:
            raise Place(files[1], 1).error(f"{files[0].name} has the same name; remove or rename one of them")
        return files[0] if files else None

    def _read_shared(self, file: Path) -> Source:
        if file not in self._shared:
            self._shared[file] = read_source(file, self._edited.get(file))
        return self._shared[file]
