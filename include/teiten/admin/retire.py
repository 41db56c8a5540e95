"""A site whose file is deleted leaves health and the current views, and keeps its history."""

import logging

from teiten.config.file_names import ENDINGS
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.sites import retire_all_but

log = logging.getLogger(__name__)


def retire_deleted(deployment: Deployment) -> None:
    """Also brings back those whose files have returned."""
    names = deployment.sites.chosen(None)
    if not any(file.suffix in ENDINGS for file in deployment.sites.path.iterdir()):
        log.warning(
            "%s has not even _defaults.yaml, as when a mount fails, so no site is retired.", deployment.sites.path
        )
        return
    with deployment.warehouse.writing() as connection:
        newly = retire_all_but(connection, names)
    for name in newly:
        log.info("%s has no site file any more, so it is retired. Its history stays.", name)
