"""A site's page."""

from fastapi import APIRouter

router = APIRouter()
