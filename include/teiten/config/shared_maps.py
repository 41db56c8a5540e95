"""Puts the entries of shared map files into the rules that name them."""

from pathlib import Path
from typing import Any

from teiten.config.file_names import ENDINGS, MAPS
from teiten.config.maps import ValueMap
from teiten.config.section import ConflictError, nearest
from teiten.config.yaml_file import KeyPath, Location, YamlValues, read_yaml
from teiten.errors import SiteFileError

_NO_MAPS = ("_defaults.yaml", "_example.yaml")


class SharedMaps:
    """Reads each file once."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._read = folder, dict[str, ValueMap]()

    def filled_in(self, source: YamlValues) -> YamlValues:
        def within(section: Any, path: KeyPath) -> Any:
            if not (isinstance(section, dict) and isinstance(fields := section.get("fields"), dict)):
                return section
            named = {
                name: rule | {"map": self._map(rule["map"], source.place((*path, "fields", name, "map")))}
                for name, rule in fields.items()
                if isinstance(rule, dict) and isinstance(rule.get("map"), str)
            }
            return section | {"fields": fields | named}

        values = within(source.values, ())
        variants = {"variants": within(values["variants"], ("variants",))} if "variants" in values else {}
        return YamlValues(values | variants, source.places)

    def _map(self, name: str, place: Location) -> ValueMap:
        if name not in self._read:
            files = (*self._folder.glob("_*"), *self._folder.glob(f"{MAPS}/*"))
            known = [file.relative_to(self._folder).as_posix() for file in files if file.suffix in ENDINGS]
            if name not in known:
                where = f" A shared map is _NAME.yaml beside the site files, or {MAPS}/NAME.yaml."
                close = nearest(name[:200], [one for one in known if one not in _NO_MAPS])
                said = f'map: there is no shared map "{name[:200]}".{close or where}'
                return ValueMap({}, name, str(place.error(said)))
            self._read[name] = self._from_file(name)
        return self._read[name]

    def _from_file(self, name: str) -> ValueMap:
        try:
            source = read_yaml(self._folder / name, holds="a map is lines of FROM: TO")
            try:
                return ValueMap(source.values, name)
            except ConflictError as error:
                raise source.place(error.path).error(str(error)) from None
        except SiteFileError as error:
            return ValueMap({}, name, str(error))
