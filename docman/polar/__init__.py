"""Polar Orthogonalization (PO) and the learners built on it. Arrays in, arrays out.

The methods: `orthogonal` (the polar factor), `textbook` (PO of each category's sum), `ridge` (PO of the
examples themselves, which is ridge regression) and `forest`.

Their uses: `learner` fits a `model` that sorts, and lists the modules of its steps. `questions` chooses what
to ask about next.
`isolating` and `regions` serve sessions, `similar` serves find similar, and `classifier` is for scikit-learn.
"""
