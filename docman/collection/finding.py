"""Finding documents: by keyword, by example and by topic."""

from collections.abc import Iterable

from docman.collection.base import CollectionBase
from docman.types import Caption, ExpandedHit, Hits, NearCopy, Passage, SimilarHit, Sort, Topic


class FindingMethods(CollectionBase):
    def search(
        self, query: str, limit: int | None = 20, *, offset: int = 0, sort: Sort = "relevance"
    ) -> Hits:
        """The best matches of a keyword query, or the newest or oldest ones; `limit=None` gives all."""
        from docman.workflow.finding import searching

        return searching.search(self._workspace, query, limit, offset, sort)

    def highlighted(self, id: str, query: str) -> Passage:
        """A document's whole text, with the query's words marked."""
        from docman.workflow.finding import searching

        return searching.highlighted(self._workspace, str(id), query)

    def captions(self, ids: Iterable[str], *, guesses: bool = True) -> list[Caption]:
        """Each document's date, sender, file name and categories. With `guesses=False`, no model is trained."""
        from docman.workflow.finding.captions import captions

        return captions(self._workspace, ids, guesses=guesses)

    def expand(self, query: str, limit: int | None = 20) -> list[ExpandedHit]:
        """Documents that lie among a query's hits but lack its words. Its filters and exclusions still hold."""
        from docman.workflow.finding import expansion

        return expansion.expand(self._workspace, query, limit)

    def similar(
        self,
        ids: Iterable[str] = (),
        limit: int | None = 20,
        *,
        text: str | None = None,
        unlike: Iterable[str] = (),
        query: str | None = None,
    ) -> list[SimilarHit]:
        """The documents most like the examples and the text, and least like those in `unlike`.

        With a `query`, only its matches are listed. The examples themselves never are.
        """
        from docman.workflow.finding.similar import similar

        return similar(self._workspace, ids, limit, text, unlike, query)

    def near_copies(self, id: str, limit: int | None = None) -> list[NearCopy]:
        """The other documents with nearly the same words, exact copies included, the closest first."""
        from docman.workflow.finding import near_copies

        return near_copies.of_document(self._workspace, id, limit)

    def near_copy_groups(self, limit: int | None = None) -> list[list[NearCopy]]:
        """Groups of near-copies, the largest first. Overlaps are with the first of the group."""
        from docman.workflow.finding import near_copies

        return near_copies.groups(self._workspace, limit)

    def topics(
        self,
        query: str | None = None,
        *,
        ids: Iterable[str] | None = None,
        unrelated: bool = False,
        group: str | None = None,
        k: int | None = None,
        inside: str | None = None,
        subtopics: int | None = None,
        tree: bool = False,
        soft: bool = False,
        examples: int = 3,
        seed: int = 0,
    ) -> list[Topic]:
        """Cluster the collection, largest topic first. The same documents and arguments give the same topics.

        `query`, `ids` and `unrelated` (to every category of `group`) each narrow what is clustered.
        Without `k`, the number of topics is found from the data. `inside` opens the topic with that
        number, such as "3" or "3.2", into `subtopics` parts. `tree` gives the two main branches of a
        hierarchy instead of a list, and `soft` lets a document be in several topics.
        """
        from docman.workflow.finding import topics

        return topics.topics(
            self._workspace,
            topics.TopicOptions(k, tree, soft, seed, examples),
            query=query,
            ids=ids,
            unrelated=unrelated,
            group=group,
            inside=inside,
            subtopics=subtopics,
        )
