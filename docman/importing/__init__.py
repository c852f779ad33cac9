"""Importing: everything that brings documents into a collection (`add` to users), or takes them out.

There are two ways in. `from_program` takes `Document` values. `from_files` runs these stages:

1. `walking` lists the files.
2. `extraction` reads and tokenises them in batches, in `worker` processes started by `executors`.
3. `identity` decides which stored document each record is.
4. `file_writer` writes each batch and counts the outcomes.
5. `labels` imports the labels that came in a column or as folder names.

Both ways end in `writing`. `removal` takes documents out.
"""
