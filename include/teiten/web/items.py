"""A site's items, their history and their pages."""

from fastapi import APIRouter

from teiten.web import archived

router = APIRouter()
router.include_router(archived.router)
