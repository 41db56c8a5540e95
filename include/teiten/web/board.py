"""The morning board."""

from fastapi import APIRouter

router = APIRouter()
