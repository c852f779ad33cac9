"""Adding files, what that has left to decide, and naming categories."""

from fastapi import APIRouter, Response

from docman.web.pages.rows import listed_topics
from docman.web.pages.visit import PAGE_LENGTH, Visiting

router = APIRouter()

_SKIPPED_SHOWN = 200
_TOPICS_OFFERED = 12


@router.get("/add")
def add_files(visit: Visiting) -> Response:
    collection = visit.collection
    skipped = collection.skipped()
    return visit.page(
        "add",
        documents=collection.count(),
        has_categories=bool(collection.categories()),
        folder=collection.uploads,
        limit_mb=collection.config.serve.max_upload_mb,
        skipped=skipped[:_SKIPPED_SHOWN],
        skipped_count=len(skipped),
        removed=collection.removed()[-_SKIPPED_SHOWN:],
        unsure=len(collection.unsure_pairs()),
    )


@router.get("/pairs")
def unsure_pairs(visit: Visiting) -> Response:
    pairs = visit.collection.unsure_pairs()
    return visit.page("pairs", pairs=pairs[:PAGE_LENGTH], total=len(pairs))


@router.get("/start")
def name_categories(visit: Visiting, group: str | None = None, new: bool = False) -> Response:
    """With `new`, the categories are those of a new group."""
    categories = [] if new else visit.collection.categories(group=group)
    return visit.first_run() or visit.page("start", group=group, new=new, categories=categories)


@router.get("/start/topics")
def topics_to_name(visit: Visiting) -> Response:
    found = [topic for topic in visit.collection.topics(examples=2) if topic.words][:_TOPICS_OFFERED]
    return visit.page("topics_to_name", topics=listed_topics(visit.collection, found))
