"""Which stored document is this? Labels stay on the right document only if that is answered well.

- `rules` holds the one set of rules, for files, programs' documents and dumps. `edits` compares texts for it.
- `files` applies the rules to the records of an import as they stream in. `folders` follows renamed folders.
- `papers` finds the same paper in two databases.
- `joining` makes one document of two, and splits it again. `settling` asks a person where the rules are unsure.
"""
