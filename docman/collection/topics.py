"""Topics, searches widened by them, and how well each method does on the collection's own documents."""

from collections.abc import Iterable

from docman.collection.base import Part
from docman.types.evaluation import Evaluation
from docman.types.topics import ExpandedHit, Topic


class Topics(Part):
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
        from docman.workflow.topics import finding

        return finding.topics(
            self._workspace,
            finding.Wish(k, tree, soft, seed, examples),
            query=query,
            ids=ids,
            unrelated=unrelated,
            group=group,
            inside=inside,
            subtopics=subtopics,
        )

    def expand(self, query: str, limit: int | None = 20) -> list[ExpandedHit]:
        """Documents that lie among a query's hits but lack its words. Its filters and exclusions still hold."""
        from docman.workflow.topics import expanding

        return expanding.expand(self._workspace, query, limit)

    def evaluate(
        self,
        column: str | None = None,
        *,
        group: str | None = None,
        category: str | None = None,
        methods: Iterable[str] | None = None,
        examples: int = 10,
        trials: int = 5,
        replay: int = 0,
        seed: int = 0,
    ) -> Evaluation:
        """Compare `methods` (default: all of `docman.METHODS`) on this collection, without changing it.

        The truth is the labels of `group`, or the metadata field `column`. With `category`, that one is
        told from the rest. Each trial trains on up to `examples` random documents of each category and
        tests on others. `replay` adds learning curves of a review with that many answers.
        """
        from docman.workflow.evaluation import comparing

        return comparing.evaluate(
            self._workspace,
            column=column,
            group=group,
            category=category,
            methods=methods,
            examples=examples,
            trials=trials,
            replay=replay,
            seed=seed,
        )

    def evaluation_report(self, evaluation: Evaluation) -> str:
        """An evaluation as a self-contained HTML page, with plots of its learning curves."""
        from docman.workflow.evaluation.report import report

        return report(evaluation)
