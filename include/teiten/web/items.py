"""A site's items, their history and their pages."""

from fastapi import APIRouter

router = APIRouter()
