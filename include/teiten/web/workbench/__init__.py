"""The rule workbench."""

from fastapi import APIRouter

from teiten.web.workbench import proposal

router = APIRouter()
for part in (proposal,):
    router.include_router(part.router)
