"""The pages that look across shops."""

from fastapi import APIRouter

from teiten.web.market import matches, report, rivals

router = APIRouter()
for part in (rivals, matches, report):
    router.include_router(part.router)
