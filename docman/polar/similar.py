"""Score documents by their likeness to a few examples.

Topics find the documents on the same subject, words the close ones, and form those of the same kind.
The method is Rocchio's, with Polar Orthogonalization in place of plain subtraction, and two rounds of
pseudo-relevance feedback.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from docman.arrays import Floats, Matrix, largest, unit_rows
from docman.polar.orthogonal import orthogonalize


@dataclass(frozen=True)
class SimilarParameters:
    """Scores are standardised, so the weights are in standard deviations."""

    unlike_weight: float = 0.5
    """How much of the counter-examples' orthogonal row is subtracted from the examples' row."""
    collection_weight: float = 0.2
    """The same for the row of the whole collection."""
    feedback_size: float = 3
    """The best `feedback_size * sqrt(documents)` are fed back: they are steadier than the few examples."""
    feedback_words_weight: float = 0.5
    """The weight of words, beside the topics' 1, in choosing the first documents to feed back."""
    first_feedback_share: float = 2 / 3
    """The share of the topic score that comes from the first round of feedback."""
    second_feedback_weight: float = 0.5
    """The weight of the second round, beside the first round's 1."""
    words_weight: float = 0.08
    outlier_threshold: float = 3.0
    """Topics blur a small category away. Its members show by word scores above this."""
    outlier_weight: float = 0.6
    """The extra weight of a word score's excess over that threshold."""
    meaning_half_at: int = 4
    """Meaning stands in for topics where there are few words to go by. At this many, it does so by half."""
    form_weight: float = 0.2
    """The weight of form, for each standard deviation by which the best hits look like the examples."""
    form_lead_limit: float = 2.0
    """The most standard deviations that count in this way."""


DEFAULTS = SimilarParameters()


@dataclass(frozen=True)
class Comparison:
    """The documents in one vector space, and the sums of the vectors that they are compared with."""

    documents: Matrix  # (documents, dimensions)
    like: Floats
    unlike: Floats  # zeros if there are no counter-examples
    collection: Floats  # zeros in a space that is centred

    def query_vector(self, parameters: SimilarParameters = DEFAULTS) -> Floats:
        """What the examples have that neither the counter-examples nor documents in general have."""
        sums = np.array([self.like, self.unlike, self.collection], np.float32)
        weights = np.array([1, -parameters.unlike_weight, -parameters.collection_weight], np.float32)
        return np.asarray(weights @ orthogonalize(unit_rows(sums)))

    def z_scores(self, parameters: SimilarParameters) -> Floats:
        if not self.like.any():
            return np.zeros(self.documents.shape[0], np.float32)
        scores = self.documents @ self.query_vector(parameters)
        return np.asarray((scores - scores.mean()) / (scores.std() + 1e-6))


def similarity(
    words: Comparison,
    topics: Comparison,
    form: Comparison | None = None,
    meaning: Comparison | None = None,
    parameters: SimilarParameters = DEFAULTS,
) -> Floats:
    """A score for each document, in about standard deviations. Examples have a form, and a text a meaning."""
    by_words = words.z_scores(parameters)
    by_topic = topics.z_scores(parameters)
    if meaning is not None:
        share = 1 / (1 + int(np.count_nonzero(words.like)) / parameters.meaning_half_at)
        by_topic += share * (meaning.z_scores(parameters) - by_topic)
    scores = _with_feedback(by_words, by_topic, topics, parameters)
    if form is None:
        return scores

    # Form counts as far as the best hits look like the examples: much among receipts, little among articles.
    by_form = form.z_scores(parameters)
    best = largest(scores, math.isqrt(len(scores)))
    lead = float(np.median(by_form[best]).clip(0, parameters.form_lead_limit))
    return scores + parameters.form_weight * lead * by_form


def _with_feedback(
    by_words: Floats, by_topic: Floats, topics: Comparison, parameters: SimilarParameters
) -> Floats:
    """Blend the two scores, and take the best documents as further examples in the topic space, twice."""
    size = len(by_topic)
    feedback_count = 1 + min(size // 5, int(parameters.feedback_size * size**0.5))

    # First round: each of the best documents counts by its lead over the last of them.
    initial = by_topic + parameters.feedback_words_weight * by_words
    best = largest(initial, feedback_count)
    leads = initial[best] - initial[best[-1]]
    by_feedback = replace(topics, like=leads @ topics.documents[best]).z_scores(parameters)
    by_topic = by_topic + parameters.first_feedback_share * (by_feedback - by_topic)
    excess = np.maximum(by_words - parameters.outlier_threshold, 0)
    first_round = by_topic + parameters.words_weight * by_words + parameters.outlier_weight * excess

    # Second round: the best documents count equally.
    best = largest(first_round, feedback_count)
    second_round = replace(topics, like=topics.documents[best].sum(axis=0)).z_scores(parameters)
    weight = parameters.second_feedback_weight
    return np.asarray((first_round + weight * second_round) / (1 + weight))
