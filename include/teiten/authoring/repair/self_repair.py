"""Applies a repair with no person, reads the days again, and takes it back if that does not make them green."""

import logging
from dataclasses import replace
from datetime import date

from teiten.alerts.channels import Message, deliver, inert
from teiten.archive.day import captured_days
from teiten.authoring.repair.proposal import Proposal
from teiten.config.editing import Edit, save, text_of_file, why_read_only, write_lock
from teiten.config.folder import SiteFolder
from teiten.errors import ParseError, TeitenError, UsageError
from teiten.model import Incident, from_json, to_json
from teiten.monitoring.recheck import recheck
from teiten.monitoring.verdicts import CheckRunner
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.run import run_day
from teiten.pipeline.site_use import using_site
from teiten.text import storable
from teiten.warehouse.incidents import incident_with_repair, latest_incident, save_incident

log = logging.getLogger(__name__)
BY = "teiten"


def why_not_applied(deployment: Deployment, proposal: Proposal, incident: Incident) -> str:
    if incident.applied is not None:
        return "It has been repaired, or a repair was taken back, once already."
    if doubted := [one.name for one in proposal.findings if not one.sure]:
        return f"The evidence for {', '.join(doubted)} is not enough to go without a person."
    return (
        why_read_only(deployment.settings, [edit.file for edit in proposal.edits])
        if proposal.edits
        else "There is nothing to apply."
    )


def self_repair(deployment: Deployment, proposal: Proposal) -> bool:
    """Says whether the site is green again."""
    name, (edit,) = proposal.site, proposal.edits
    days = [day for day in captured_days(deployment.archive, name) if day > proposal.good_day]
    applied = to_json([edit.before, edit.after]).decode()
    with using_site(deployment, name):
        _note(deployment, name, applied=applied)  # first, so that a repair which is cut off can be undone
        _write(deployment, edit)
        if trouble := _read_again(deployment, name, days):
            _write(deployment, Edit(edit.file, edit.after, edit.before))
            _read_again(deployment, name, days, force=True)
            _note(deployment, name, applied="", note=storable(f"A self-repair was taken back. {trouble}")[:2000])
            return False
    rules = ", ".join(one.name for one in proposal.findings)
    note = f"New rules for {rules} are in {edit.file.name}, and the days from {days[0]} were read again."
    note += f" To undo it: teiten repair {name} --undo"
    _note(deployment, name, state="fixed", snoozed_until=None, changed_by=BY, changed_at=deployment.now(), note=note)
    said = Message(f"teiten: {name} repaired itself", f"{note}\n{inert(proposal.evidence, 2000)}", "info")
    log.info("%s\n%s", said, proposal.diff)
    for channel in deployment.sites.monitoring(name).alerts.channels:
        if failure := deliver(deployment.secrets, channel, said):
            log.error("%s", failure)
    return True


def undo(deployment: Deployment, name: str, by: str) -> str:
    """Puts the site file back, and reopens the incident."""
    file, site_id = deployment.sites.file(name), deployment.warehouse.find_site(name) or 0
    with deployment.warehouse.reading() as connection:
        incident = incident_with_repair(connection, site_id)
    if not (incident and incident.applied):
        raise UsageError(f"{name} has no self-repair to undo.")
    before, after = from_json(incident.applied)
    if text_of_file(file) != after:
        raise UsageError(
            f"{file.name} has been edited since. Make this change by hand:\n{Edit(file, after, before).diff}"
        )
    _write(deployment, Edit(file, after, before))
    with deployment.warehouse.writing() as connection:
        latest = latest_incident(connection, site_id, to_change=True)
        undone = replace(incident, applied="", note=f"{by} undid a self-repair.")
        if latest and latest.id == incident.id:
            undone = replace(undone, state="open", changed_by=None, changed_at=None)
        save_incident(connection, site_id, undone, deployment.now())
    replay = f"teiten run {name} --day {incident.first_day}..today --force"
    return f"{file.name} is as it was. The days keep their repaired values until you mend the rule and run: {replay}"


def _write(deployment: Deployment, edit: Edit) -> None:
    with write_lock(deployment.sites.path):
        save([edit])
    deployment.sites = SiteFolder(deployment.sites.path)


def _read_again(deployment: Deployment, name: str, days: list[date], *, force: bool = False) -> str:
    """Why they are not all green now, if they are not. A live day's missing pages are fetched."""
    trouble = ""
    for day in days:
        try:
            run_day(deployment, deployment.sites.load_to_run(name), day, force=force)
        except TeitenError as error:
            trouble = trouble or (f"{day}: {error}" if isinstance(error, ParseError) or day == days[-1] else "")
        recheck(deployment, name, day)
    judged = CheckRunner(deployment, days=lambda _: days[-1:], incidents=False, settles=False).run([name])
    red = (verdict.detail for one in judged for verdict in one.red if verdict.check != "new_items")
    return trouble or " ".join(red)


def _note(deployment: Deployment, name: str, **changes: object) -> None:
    site_id = deployment.warehouse.find_site(name) or 0
    with deployment.warehouse.writing() as connection:
        if incident := latest_incident(connection, site_id, to_change=True):
            save_incident(connection, site_id, replace(incident, **changes), deployment.now())  # type: ignore[arg-type]
