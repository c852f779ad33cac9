"""Runs the migrations inside the transaction that `docman.store.migrate` has opened."""

from alembic import context

from docman.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,  # operations take its naming convention for constraints
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
