"""Catalogues: groups of sites that give the same fields and are exported as one."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from teiten.config.file_names import CATALOGUES, ENDINGS, NAME_RULE, is_site_name, misnamed, names_among
from teiten.config.folder import SiteFolder
from teiten.config.mistakes import explain
from teiten.config.publishing import Export
from teiten.config.rule import Type
from teiten.config.section import ConflictError, OneOrMore, Seconds, Section, Text, nearest
from teiten.config.site import ITEM_COLUMNS, Site
from teiten.config.yaml_file import Location, read_yaml
from teiten.errors import SiteFileError, UsageError


class Catalogue(Section):
    """A file in the folder `catalogues`."""

    name: str
    sites: Annotated[tuple[Text, ...], OneOrMore, Field(min_length=1)]
    """Names, in which * stands for anything."""
    fields: Annotated[dict[Text, Literal[Type, "list"]], Field(min_length=1)]
    exports: Annotated[tuple[Export, ...], OneOrMore] = ()
    wait: Seconds = 3600
    """How long its DAG waits for members that are running, or are about to."""

    @model_validator(mode="after")
    def _is_one_table(self) -> Self:
        for name in self.fields.keys() & {"site", *ITEM_COLUMNS}:
            raise ConflictError(("fields", name), f'every item has a "{name}" already')
        for number, export in enumerate(self.exports):
            if "{site}" in export.to or export.what == "changes":
                raise ConflictError(("exports", number), "a catalogue writes one file of its items, or of its updates")
        return self

    def misfits(self, types: Mapping[str, str]) -> Iterator[str]:
        """Of a member's fields."""
        others = [name for name in types if name not in self.fields]
        for name, wanted in self.fields.items():
            if name not in types:
                close = nearest(name, others).replace("Did you mean", "Is it")
                yield f'it has no field "{name}".{close}'
            elif types[name] != wanted:
                yield f'its field "{name}" is of type {types[name]}, and the catalogue\'s of type {wanted}.'


def types_of(site: Site) -> dict[str, str]:
    return {name: "list" if rule.many else rule.type for name, rule in site.item_fields.items()}


class Catalogues:
    """The catalogues beside a folder's site files."""

    def __init__(self, sites: SiteFolder) -> None:
        self._sites, self.path = sites, sites.path / CATALOGUES

    @cached_property
    def _files(self) -> list[Path]:
        return sorted(self.path.iterdir()) if self.path.is_dir() else []

    @cached_property
    def _site_names(self) -> list[str]:
        return list(filter(is_site_name, self._sites.names()))

    def names(self) -> list[str]:
        return names_among(self._files, misnamed(self._files))

    def __contains__(self, name: str) -> bool:
        return name in self.names() and name not in self._site_names

    def file(self, name: str) -> Path:
        files = [file for file in self._files if file.stem == name and file.suffix in ENDINGS]
        if len(files) != 1:
            raise SiteFileError(
                f"The catalogue {name} needs one file, {CATALOGUES}/{name}.yaml; rename or remove the other."
            )
        return files[0]

    def load(self, name: str) -> Catalogue:
        file = self.file(name)
        if not is_site_name(name) or name in self._site_names:
            raise Location(file, 1).error(f"rename the file: a catalogue's name is no site's, and is {NAME_RULE}")
        source = read_yaml(file, holds="a catalogue is a mapping of keys: sites:, fields: and exports:")
        try:
            catalogue = Catalogue.model_validate(source.values | {"name": name})
        except ValidationError as error:
            raise explain(error, source, Catalogue) from None
        for number, export in enumerate(catalogue.exports):
            if rival := self._other_writer(catalogue, number):
                raise source.place(("exports", number)).error(f"exports: {export.to} is also written by {rival}.")
        return catalogue

    def members(self, catalogue: Catalogue) -> list[str]:
        """Also those that are named and have no file."""
        matching = {name for name in self._site_names for one in catalogue.sites if fnmatchcase(name, one)}
        return sorted(matching.union(filter(is_site_name, catalogue.sites)))

    def of_sites(self, names: set[str]) -> Iterator[Catalogue]:
        """Those that any of these sites is in. One whose file is bad is reported elsewhere."""
        for name in self.names():
            try:
                catalogue = self.load(name)
            except SiteFileError:
                continue
            if any(fnmatchcase(site, one) for site in names for one in catalogue.sites):
                yield catalogue

    def unknown(self, catalogue: Catalogue) -> list[str]:
        return [one for one in catalogue.sites if not any(fnmatchcase(name, one) for name in self._site_names)]

    def misfits(self, catalogue: Catalogue) -> Iterator[tuple[str, str]]:
        """Each with the member that it is about."""
        for pattern in self.unknown(catalogue):
            yield pattern, f'there is no site "{pattern}".{nearest(pattern, self._site_names)}'
        for name in self.members(catalogue):
            if site := self._sites.usable(name):
                yield from ((name, why) for why in catalogue.misfits(types_of(site)))

    def mistakes(self) -> Iterator[str]:
        for name in self.names():
            try:
                yield from (f"{site} in the catalogue {name}: {why}" for site, why in self.misfits(self.load(name)))
            except UsageError as error:
                yield str(error)

    def _other_writer(self, catalogue: Catalogue, number: int) -> str | None:
        file = self._sites.file_of(catalogue.exports[number], "")
        written = [(catalogue.name, one) for one in catalogue.exports[:number]]
        for name in (name for name in self.names() if name != catalogue.name):
            try:
                values = read_yaml(self.file(name)).values | {"name": name}
                written += [(name, one) for one in Catalogue.model_validate(values).exports]
            except (SiteFileError, ValidationError):
                continue
        rivals = [name for name, one in written if self._sites.file_of(one, "") == file]
        return next(iter(rivals + self._sites.writers.get(file, [])), None)
