"""The rule workbench."""

from fastapi import APIRouter

router = APIRouter()
