"""Whether the settings, the stores and the site files can be used. No shop is asked and no message is sent."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from configparser import ConfigParser, Error
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from teiten.admin.doctor.diagnosis import Diagnosis, diagnosis_of
from teiten.admin.stored_sites import store_mismatch
from teiten.alerts.channels import channel_name, is_channel
from teiten.archive.site_folders import archived_sites
from teiten.config.advice import advice_for
from teiten.config.file_names import is_site_name, unread
from teiten.config.publishing import format_of
from teiten.config.section import closest
from teiten.config.settings import VARIABLES
from teiten.config.site import Site
from teiten.crawl.download.browser.installation import find_chromium
from teiten.errors import ArchiveError, UsageError
from teiten.extract.reader import ItemReader
from teiten.pipeline.credentials import credentials_for
from teiten.pipeline.deployment import Deployment
from teiten.private import is_open_to_all
from teiten.text import count, needed_extra
from teiten.warehouse.migrate import HEAD
from teiten.warehouse.sites import site_names

LITTLE_ROOM = 1 << 30


def check_setup(deployment: Deployment, names: Sequence[str]) -> Iterator[Diagnosis]:
    yield from _variables(deployment)
    yield diagnosis_of("executor", lambda: _executor(deployment))
    yield (warehouse := diagnosis_of("warehouse", lambda: _warehouse(deployment)))
    yield (archive := diagnosis_of("archive", lambda: _archive(deployment)))
    on_a_disk = archive.status == "ok" and deployment.archive.is_folder
    if on_a_disk and (free := shutil.disk_usage(deployment.archive.root).free) < LITTLE_ROOM:
        yield Diagnosis("archive", "warning", f"Only {free / 1e6:,.0f} MB are free on its disk.")
    yield from _open_to_all(deployment, archive=on_a_disk)
    if warehouse.status == archive.status == "ok":
        differing = set(site_names(deployment.warehouse)) ^ archived_sites(deployment.archive)
        if doubts := [doubt for name in sorted(differing) if (doubt := store_mismatch(deployment, name))]:
            more = f" The like holds for {count(len(doubts) - 1, 'more site')}." if doubts[1:] else ""
            yield Diagnosis("stores", "warning", doubts[0] + more)
    yield (folder := diagnosis_of("site files", lambda: _folder(deployment)))
    if folder.status == "ok":
        yield from (Diagnosis("site files", "failed", stray) for stray in deployment.sites.strays())
        for file in unread(deployment.sites.path):
            why = "site files lie directly in the folder, and end in .yaml or .yml"
            yield Diagnosis("site files", "warning", f"{file.name} is not read: {why}.")
        yield from _sites(deployment, filter(is_site_name, names))
        if warehouse.status == "ok" and (old := set(site_names(deployment.warehouse)) - {*deployment.sites.names()}):
            yield Diagnosis("retired sites", "ok", f"Stored, with no site file: {', '.join(sorted(old))}.")


def _variables(deployment: Deployment) -> Iterator[Diagnosis]:
    for name in sorted(name for name in os.environ if name.startswith("TEITEN_") and name not in VARIABLES):
        # Site files may take their secrets from variables of any name, so only a near miss is worth a word.
        if meant := closest(name.removeprefix("TEITEN_"), [one.removeprefix("TEITEN_").lower() for one in VARIABLES]):
            yield Diagnosis(
                "variables", "warning", f"{name} is not one of teiten's. Did you mean TEITEN_{meant.upper()}?"
            )
    if moment := deployment.settings.fixed_now:
        yield Diagnosis("variables", "warning", f"TEITEN_NOW has stopped the clock at {moment.isoformat()}.")


def _open_to_all(deployment: Deployment, archive: bool) -> Iterator[Diagnosis]:
    home, database = deployment.settings.home, deployment.settings.database
    stores = [Path(deployment.archive.root)] if archive else []
    stores += [Path(database.partition(":///")[2].partition("?")[0])] * database.startswith("sqlite")
    found = (home if one.is_relative_to(home) else one for one in stores if one.exists() and is_open_to_all(one))
    for path in dict.fromkeys(found):
        remedy = f"To close it: chmod go-rwx {shlex.quote(str(path))}"
        yield Diagnosis("permissions", "warning", f"Every user of this machine can read {path}. {remedy}")


def _executor(deployment: Deployment) -> str:
    config, home = ConfigParser(interpolation=None, strict=False), os.environ.get("AIRFLOW_HOME")
    with suppress(Error, UnicodeError):
        config.read(filter(None, [os.environ.get("AIRFLOW_CONFIG") or (home and Path(home) / "airflow.cfg")]))
    if not (executor := os.environ.get("AIRFLOW__CORE__EXECUTOR") or config.get("core", "executor", fallback="")):
        return "None is set here, so tasks are taken to run on this machine."
    deployment.settings.check_executor(executor)
    return f"The stores suit {executor}."


def _warehouse(deployment: Deployment) -> str:
    warehouse = deployment.warehouse
    with warehouse.lock("a check by teiten doctor"):
        warehouse.try_writing()
    return f"{warehouse.name} is at version {HEAD}, and takes writes and locks."


def _archive(deployment: Deployment) -> str:
    archive, name = deployment.archive, f"doctor-{os.urandom(4).hex()}"
    archive.sizes("")  # first, since some stores answer a write by making the bucket
    archive.write(name, name.encode())
    try:
        if name not in archive.sizes("") or archive.read(name) != name.encode():
            raise ArchiveError(f"{archive.root} does not give back a file that was just written to it.")
    finally:
        archive.remove(name)
    return f"{archive.root} can be written, listed, read and deleted from."


def _folder(deployment: Deployment) -> str:
    return f"{deployment.sites.path} holds {count(len(deployment.sites.chosen(None)), 'site')}."


def _sites(deployment: Deployment, names: Iterable[str]) -> Iterator[Diagnosis]:
    sites, unheard, said = deployment.sites, [], set[str]()
    for name in names:
        try:
            site = sites.load(name)
        except UsageError as error:
            found = [Diagnosis("site files", "failed", line) for line in str(error).splitlines()]
        else:
            unheard += [name] * (not site.alerts.channels)
            found = [diagnosis_of(name, partial(_needs, deployment, site))]
            found += [Diagnosis(name, "warning", advice) for advice in advice_for(site)]
        for one in found:
            if one.status != "ok" and one.detail not in said:  # a shared file's fault is given once
                said.add(one.detail)
                yield one
    if unheard:
        whom = f"{count(len(unheard), 'site')}, such as {unheard[0]}"
        yield Diagnosis("alerts", "warning", f"Nobody is told about {whom}. Set alerts.channels in _defaults.yaml.")


def _needs(deployment: Deployment, site: Site) -> str:
    """What a site's tasks would only miss at night."""
    credentials_for(deployment, site)
    ItemReader(site)
    if site.fetch.render:
        find_chromium(deployment.settings.chromium)
    targets = [export.to for export in site.exports]
    for extra, module, used in (
        ("parquet", "pyarrow", any(format_of(to) == "parquet" for to in targets)),
        ("s3", "s3fs", any(to.startswith("s3://") for to in targets)),
        ("sentry", "sentry_sdk", site.alerts.sentry),
        ("rollbar", "rollbar", site.alerts.rollbar),
    ):
        if used and not find_spec(module):
            raise UsageError(f"It needs {needed_extra(extra)}.")
    for secret in filter(None, (site.alerts.sentry, site.alerts.rollbar)):
        deployment.secrets.fill(secret)
    for channel in (*site.alerts.channels, *(one for watch in site.watches for one in watch.channels)):
        if not is_channel(deployment.secrets.fill(channel)):
            raise UsageError(f"The channel {channel_name(channel)} is not an address that Apprise knows.")
    return ""
