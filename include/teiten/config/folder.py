"""The folder of site files: which sites there are, and each one with what it extends."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import cache, cached_property, reduce
from os.path import normpath
from pathlib import Path
from typing import Annotated

from pydantic import TypeAdapter, ValidationError

from teiten.config.address import on_day
from teiten.config.file_names import DEFAULTS, ENDINGS, NAME_RULE, is_site_name, misnamed, names_among
from teiten.config.mistakes import explain
from teiten.config.monitoring import Alerts, MonitoringConfig
from teiten.config.platforms import under
from teiten.config.publishing import Export
from teiten.config.salvage import channels_in, is_optional, readable_part, sound_parts, valid_part
from teiten.config.section import OneOrMore, nearest
from teiten.config.shared_maps import SharedMaps
from teiten.config.site import Site
from teiten.config.yaml_file import Location, YamlValues, read_yaml
from teiten.errors import SiteFileError, UsageError

log = logging.getLogger(__name__)
_EXPORTS: TypeAdapter[tuple[Export, ...]] = TypeAdapter(Annotated[tuple[Export, ...], OneOrMore])
Read = Callable[[Path], YamlValues]
_OF_PAGES = ("fields", "key", "links", "rows", "follow", "variants", "gone", "empty", "platform")


@cache
def _for_feeds() -> YamlValues:
    return read_yaml(Path(__file__).with_name("feed.yaml"))


class SiteFolder:
    """The site files of a deployment. Reads each shared file once, so make a new one to see later edits."""

    def __init__(self, path: Path, edited: Mapping[Path, str] | None = None) -> None:
        """`edited` holds texts to read in place of their files."""
        self.path, self._edited = path, edited or {}
        self._shared: dict[Path, YamlValues] = {}
        self._maps = SharedMaps(path)
        self._readable_part = cache(lambda file: readable_part(file, self._edited.get(file)))

    def names(self) -> list[str]:
        return names_among(self._files(), self._misnamed)

    def chosen(self, names: list[str] | None) -> list[str]:
        """These sites, or else all. A file whose name can be no site's is left to `strays`."""
        self.must_exist()
        known = self.names()
        if not names:
            return list(filter(is_site_name, known))
        return [name if name in known else self.file(name).stem for name in dict.fromkeys(names)]

    def load(self, name: str) -> Site:
        """Refuses a file with any mistake."""
        source = self.source(name)
        if "name" in source.values:
            raise source.place(("name",)).error('unknown key "name". A site takes its name from its file.')
        try:
            site = Site.model_validate(source.values | {"name": name})
        except ValidationError as error:
            raise explain(error, source) from None
        if fault := site.map_fault or self.export_clash(site):
            raise SiteFileError(fault)
        return site

    def draft(self, name: str, text: str) -> Site:
        """The site that a file of this text, which extends none, would make."""
        source = self._layered([read_yaml(self.path / f"{name}.yaml", text)], self._sound_part)
        try:
            return valid_part(Site, source.values | {"name": name}, is_optional)
        except ValidationError as error:
            raise explain(error, source) from None

    def export_clash(self, site: Site) -> str:
        """A name with {site} in it is the site's own, so only for others are all the files read."""
        for number, export in enumerate(site.exports):
            file = self.file_of(export, site.name)
            if file in map(self._file_at, site.feed):
                place = self.source(site.name).place(("exports", number))
                return str(place.error(f"exports: {export.to} would overwrite the site's feed. Give it another name."))
            rivals = [site.name for one in site.exports[:number] if self.file_of(one, site.name) == file]
            if "{site}" not in export.to:
                rivals += [name for name in self.writers.get(file, ()) if name != site.name]
            if rivals:
                remedy = "Give each export a name of its own" if rivals[0] == site.name else "Put {site} in the name"
                place = self.source(site.name).place(("exports", number))
                return str(place.error(f"exports: {export.to} is also written by {rivals[0]}. {remedy}."))
        return ""

    def load_leniently(self, name: str) -> tuple[Site, str]:
        """Also gives the mistakes passed over: those under `health`, `alerts` and `retention`, and misnamed defaults.

        They must not stop a crawl, whose pages cannot be fetched later. Nor does an export that another site writes,
        or a shared map that cannot be read.
        """
        try:
            site, mistake = self.load(name), ""
        except SiteFileError as error:
            try:
                values = self._merged(name, self._sound_part).values
                site, mistake = valid_part(Site, {"name": name} | values, is_optional), str(error)
            except (SiteFileError, ValidationError):
                raise error from None
            if "name" in values:
                raise
        return site, "\n".join(filter(None, [mistake, *map(self._rename, self._lost_defaults())]))

    def load_to_run(self, name: str) -> Site:
        site, mistake = self.load_leniently(name)
        if mistake and not site.map_fault:  # `parse` says that
            log.warning("%s runs without what is wrong here, and health alerts until it is mended: %s", name, mistake)
        return site

    def usable(self, name: str) -> Site | None:
        """None where the file is missing, or so bad that the site cannot run."""
        try:
            return self.load_leniently(name)[0]
        except UsageError:
            return None

    def salvaged(self, name: str) -> Site:
        """Each part of a bad file that is sound by itself, over the defaults; for a new site, those alone."""
        sources: list[YamlValues] = []
        with suppress(UsageError):
            sources.extend(self._chain(name, lambda file: self._readable_part(file)[0]))
        for chain in (sources[::-1], []):
            with suppress(UsageError):
                return sound_parts(
                    name, self._layered(chain, lambda file: self._readable_part(file)[0]).values, bool(chain)
                )
        return sound_parts(name, {}, False)

    def with_rivals(self, only: str | None = None) -> dict[str, tuple[str, ...]]:
        """The usable sites that have the key. Only files that may have it are parsed, since every run asks."""
        texts = {}
        for file in (file for file in self._files() if file.suffix in ENDINGS):
            with suppress(OSError):
                texts[file.stem] = file.read_bytes().replace(b"\0", b"")  # it may be UTF-16
        naming = {stem for stem, text in texts.items() if b"rivals" in text}
        heirs = {stem for stem, text in texts.items() if naming and (DEFAULTS in naming or b"extends" in text)}
        names = [name for name in sorted(naming | heirs) if is_site_name(name) and only in (None, name)]
        return {name: site.rivals for name in names if (site := self.usable(name)) and site.rivals}

    def encoding(self, name: str) -> str | None:
        return site.encoding if (site := self.usable(name)) else None

    def mistakes(self, names: Iterable[str]) -> list[str]:
        """What is wrong with these sites' files. A mistake in a shared file is given once."""
        found = []
        for name in names:
            try:
                self.load(name)
            except UsageError as error:
                found.append(str(error))
        return list(dict.fromkeys(found))

    def strays(self) -> list[str]:
        """What to rename so that it is read. A site's own `mistakes` do not show these."""
        known = self.names()
        own = {stem for stem in known if not any((self.path / f"{stem}{ending}").exists() for ending in ENDINGS)}
        found = [self._rename(file) for file, stem in self._misnamed.items() if stem not in own]
        return found + self.mistakes(name for name in known if not is_site_name(name))

    def monitoring(self, name: str | None = None) -> MonitoringConfig:
        """The deployment's, or a site's: as much as can be read, so that a bad file still reaches its team."""
        with suppress(UsageError):
            if name and not self._lost_defaults():
                return self.load(name)
        sources: list[YamlValues] = []
        with suppress(UsageError):
            sources.extend(self._chain(name, lambda file: self._readable_part(file)[0]) if name else ())
        shared = [file for ending in ENDINGS if (file := self.path / f"{DEFAULTS}{ending}").is_file()]
        sources += [self._readable_part(file)[0] for file in shared]
        merged = reduce(lambda base, source: source.over(base), reversed(sources), YamlValues()).values
        given = {key: value for key, value in merged.items() if key in MonitoringConfig.model_fields}
        found = valid_part(MonitoringConfig, given | {"name": name or ""}, lambda key: key != "name")
        sources += [self._readable_part(file)[0] for file in self._lost_defaults()]
        for channels in (one for source in sources for one in channels_in(source.values)):
            if not found.alerts.channels:
                alerts = valid_part(Alerts, dict(found.alerts) | {"channels": channels}, lambda _: True)
                found = found.model_copy(update={"alerts": alerts})
        return found

    def source(self, name: str) -> YamlValues:
        """The site's file over the files that it extends, over its platform's, over the defaults."""
        own = self.file(name)
        return self._merged(name, lambda file: self._read(file) if file == own else self._read_shared(file))

    def file(self, name: str) -> Path:
        if not name.startswith(("_", ".")) and Path(name).name == name:
            if file := self._find(name):
                return file
            for file in (file for file, stem in self._misnamed.items() if stem == name):
                raise SiteFileError(self._rename(file))
        self.must_exist()
        raise UsageError(f'There is no site "{name}" in {self.path}.{nearest(name, self.names())}')

    def must_exist(self) -> None:
        if not self.path.is_dir():
            raise UsageError(
                f"There is no folder of site files at {self.path}. Run `teiten init`, or set TEITEN_SITES."
            )

    def defaults(self, read: Read | None = None) -> YamlValues:
        defaults = (read or self._read_shared)(file) if (file := self._find(DEFAULTS)) else YamlValues()
        if "extends" in defaults.values:
            raise defaults.place(("extends",)).error("the defaults cannot extend another file")
        return defaults.over(YamlValues())

    def _merged(self, name: str, read: Read) -> YamlValues:
        return self._layered(list(self._chain(name, read))[::-1], read)

    def _layered(self, chain: list[YamlValues], read: Read) -> YamlValues:
        def merged(*sources: YamlValues) -> YamlValues:
            return reduce(lambda base, source: source.over(base), sources, self.defaults(read))

        if (own := merged(*chain)).values.get("feed"):
            # Rules for pages among the defaults are not for feeds, and neither is the time allowed for a page.
            shared = self.defaults(read)
            shared = YamlValues({key: one for key, one in shared.values.items() if key not in _OF_PAGES}, shared.places)
            own = reduce(lambda base, source: source.over(base), chain, _for_feeds().over(shared))
        elif own.values.get("platform") is not None:
            below, above = under(own)
            own = merged(below, *chain, above)
        return self._maps.filled_in(own)

    def _chain(self, name: str, read: Read) -> Iterator[YamlValues]:
        """The site's file, and then each that it extends."""
        seen = [self.file(name)]
        if not is_site_name(name):
            raise Location(seen[0], 1).error(f"rename the file: a site's name is {NAME_RULE}")
        while True:
            yield (source := read(seen[-1]))
            if (parent := source.values.get("extends")) is None:
                return
            place = source.place(("extends",))
            if not isinstance(parent, str) or Path(parent).name != parent or not (self.path / parent[:250]).is_file():
                others = [f.name for f in self._files() if f.suffix in ENDINGS and f not in seen]
                raise place.error(
                    f'extends: there is no file "{parent}" beside this one.{nearest(str(parent), others)}'
                )
            if self.path / parent in seen:
                raise place.error(f"extends goes round in a circle: {' > '.join(f.name for f in seen)} > {parent}")
            seen.append(self.path / parent)

    def _files(self) -> list[Path]:
        return sorted(self.path.iterdir()) if self.path.is_dir() else []

    def _find(self, stem: str) -> Path | None:
        files = [file for ending in ENDINGS if (file := self.path / f"{stem}{ending}").is_file()]
        if len(files) > 1:
            raise Location(files[1], 1).error(f"{files[0].name} has the same name; remove or rename one of them")
        return files[0] if files else None

    @cached_property
    def _misnamed(self) -> dict[Path, str]:
        return misnamed(self._files())

    @cached_property
    def writers(self) -> dict[str, list[str]]:
        """The sites that export to each file."""
        found = defaultdict(list)
        for name in self.names():
            with suppress(UsageError, ValidationError):
                for export in _EXPORTS.validate_python(self.source(name).values.get("exports", ())):
                    found[self.file_of(export, name)].append(name)
        return found

    def file_of(self, export: Export, name: str) -> str:
        return self._file_at(export.of_site(name))

    def _file_at(self, written: str) -> str:
        address = on_day(written, date(2001, 2, 3))
        return address if "://" in address else normpath(self.path.absolute().parent.parent / address)

    def _lost_defaults(self) -> list[Path]:
        return [file for file, stem in self._misnamed.items() if stem == DEFAULTS]

    def _rename(self, file: Path) -> str:
        right = f"{self._misnamed[file]}.yaml"
        remedy = (
            f"Move what it says into {right}, or delete it" if (self.path / right).exists() else f"Rename it to {right}"
        )
        return str(Location(file, 1).error(f"a file of this name is not read. {remedy}."))

    def _read(self, file: Path) -> YamlValues:
        return read_yaml(file, self._edited.get(file))

    def _read_shared(self, file: Path) -> YamlValues:
        if file not in self._shared:
            self._shared[file] = self._read(file)
        return self._shared[file]

    def _sound_part(self, file: Path) -> YamlValues:
        source, left_out = self._readable_part(file)
        return source if all(map(is_optional, left_out)) else self._read(file)
