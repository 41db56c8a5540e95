"""Gives a site another name, with its archive and its history."""

import logging
import os
import re
from contextlib import ExitStack
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

from teiten.admin.stored_sites import crawls_locked, must_be_known, packing_lock, store_mismatch
from teiten.archive.day import day_folders
from teiten.archive.site_folders import SiteMove
from teiten.authoring.preview.cases import cases_folder
from teiten.config.catalogue import Catalogues
from teiten.config.editing import replace_file
from teiten.config.file_names import ENDINGS, NAME_RULE, is_site_name
from teiten.config.folder import SiteFolder
from teiten.config.yaml_file import read_yaml
from teiten.errors import NothingArchivedError, ParseError, TeitenError, UsageError
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.run import read_day
from teiten.warehouse.days import loaded_days
from teiten.warehouse.sites import rename_site

log = logging.getLogger(__name__)


def rename(deployment: Deployment, old: str, new: str) -> None:
    """The file may be renamed before or after. Days that have run under the new name meanwhile are joined on."""
    if not is_site_name(new):
        raise UsageError(f'"{new}" cannot be a site\'s name, which is {NAME_RULE}.')
    if old.lower() == new.lower():  # on some disks they are one folder
        raise UsageError("The names must differ in more than case. Go by way of a third.")
    if new in Catalogues(deployment.sites):
        raise UsageError(f"{new} is a catalogue's name. Choose another.")
    must_be_known(deployment, old)
    move = SiteMove(deployment.archive, old, new)
    with ExitStack() as locks:
        for name in sorted((old, new)):
            locks.enter_context(packing_lock(deployment, name))
        for name in sorted((old, new)):
            locks.enter_context(crawls_locked(deployment, name))
        if not move.begun:
            move.begin(_first_day_as(deployment, old, new))
        move.carry_over()
        rename_site(deployment.warehouse, old, new)
        _rename_files(deployment, old, new)
        _rename_where_listed(deployment, old, new)
    first_new_day = move.first_new_day()
    for day in sorted(day for day in day_folders(deployment.archive, new) if day >= first_new_day):
        try:
            read_day(deployment, deployment.sites.load_to_run(new), day)
        except (ParseError, NothingArchivedError, UsageError) as error:
            log.warning("%s %s is in the archive, and is not loaded: %s", new, day, error)
    move.finish()


def _first_day_as(deployment: Deployment, old: str, new: str) -> date | None:
    """Refuses a name that belongs to another site."""
    names, archive, warehouse = deployment.sites.names(), deployment.archive, deployment.warehouse
    if doubt := store_mismatch(deployment, old):
        raise UsageError(f"{doubt} Nothing was renamed. If it is, run the site once, so that both stores know it.")
    if old in names and new in names:
        raise UsageError(f"There is a site file named {new} already.")
    if old in names and not os.access(deployment.sites.path, os.W_OK):
        raise UsageError(
            f"{deployment.sites.path} is read-only. Deploy the file under its new name, then run this again."
        )
    archived, loaded = set(day_folders(archive, new)), set(loaded_days(warehouse, new))
    first = min(archived | loaded, default=None)
    last = max([*day_folders(archive, old), *loaded_days(warehouse, old)], default=date.min)
    if first and (new not in names or first < last or not loaded <= archived):
        raise UsageError(f"{new} has a history of its own, from {first}. Choose another name.")
    return first


def _rename_files(deployment: Deployment, old: str, new: str) -> None:
    sites = deployment.sites
    if old not in sites.names():
        return
    file = sites.file(old)
    pairs = [(cases_folder(sites, old), cases_folder(sites, new)), (file, file.with_stem(new))]
    _rename_where_extended(sites, file, file.with_stem(new))
    for path, target in pairs:
        try:
            if path.exists():
                path.rename(target)
        except OSError as error:
            raise TeitenError(f"Cannot rename {path}: {error.strerror}. Put that right and run this again.") from None


def _rename_where_extended(sites: SiteFolder, old: Path, new: Path) -> None:
    for file in (one for one in sites.path.iterdir() if one.suffix in ENDINGS):
        try:
            if (source := read_yaml(file)).values.get("extends") == old.name:
                _replace_in_line(file, source.places["extends",].line, re.escape(old.name), new.name)
        except UsageError:
            continue  # a file that cannot be read is reported as it is
        except OSError as error:
            log.warning("Cannot write %s: %s. Put %s in place of %s there.", file, error.strerror, new.name, old.name)


def _rename_where_listed(deployment: Deployment, old: str, new: str) -> None:
    """Otherwise its items would leave its catalogues, and its prices the comparisons."""
    sites = deployment.sites = SiteFolder(deployment.sites.path)
    catalogues = Catalogues(sites)
    lists = [(catalogues.file(one.name), "sites", one.sites) for one in catalogues.of_sites({old, new})]
    for name, patterns in sites.with_rivals().items():
        if any(fnmatchcase(old, one) for one in patterns):
            lists.append((sites.source(name).place(("rivals",)).file, "rivals", patterns))
    for file, key, patterns in dict.fromkeys(lists):
        try:
            if old in patterns:
                places = read_yaml(file).places
                line = places.get((key, patterns.index(old)), places[key,]).line
                _replace_in_line(file, line, rf"(?<![\w*-]){old}(?![\w*:-])", new)
            elif not any(fnmatchcase(new, one) for one in patterns):
                log.warning("%s is no longer among the %s in %s. Add it there.", new, key, file)
        except OSError as error:
            log.warning("Cannot write %s: %s. Put %s in place of %s there.", file, error.strerror, new, old)


def _replace_in_line(file: Path, number: int, pattern: str, name: str) -> None:
    lines = file.read_bytes().splitlines(keepends=True)
    lines[number - 1] = re.sub(pattern.encode(), name.encode(), lines[number - 1], count=1)
    replace_file(file, b"".join(lines))
