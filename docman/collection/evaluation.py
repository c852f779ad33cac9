"""How well each method does on the collection's own documents."""

from collections.abc import Iterable

from docman.collection.base import CollectionBase
from docman.types import Evaluation


class EvaluationMethods(CollectionBase):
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
        from docman.evaluation import comparing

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
        from docman.evaluation.report import report

        return report(evaluation)
