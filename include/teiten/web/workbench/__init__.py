"""The rule workbench."""

from fastapi import APIRouter

from teiten.web.workbench import new, proposal, rules

router = APIRouter()
for part in (rules, proposal, new):
    router.include_router(part.router)
