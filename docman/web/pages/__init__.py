"""The pages. Each is drawn whole from the collection; changes are left to the forms."""

from fastapi import APIRouter

from docman.web.pages import checks, documents, downloads, history, overview, review, search, sessions, start

router = APIRouter()
for _module in (checks, documents, downloads, history, overview, review, search, sessions, start):
    router.include_router(_module.router)
