"""Gather what the host should show: people's decisions, the model's filings, and its questions."""

from collections import defaultdict
from collections.abc import Mapping

from docman.errors import HostError
from docman.store import labels
from docman.store.labels import Ledger
from docman.sync import advice
from docman.sync.planning import FieldPlanner, Plan, Wish
from docman.sync.questions import Questions
from docman.sync.taxonomy import Taxonomy
from docman.types.mirror import Mark, Mirror
from docman.workspace import Workspace


def make_plan(
    workspace: Workspace, mirrors: Mapping[int, Mirror], taxonomy: Taxonomy, notes: list[str]
) -> Plan:
    plan = Plan()
    for field, known in taxonomy.catalogues.items():
        ledger = workspace.ledger(known.group.name)
        if ledger.catalogue != known:
            raise HostError(
                "The categories were changed during the sync, so nothing was written. Sync again."
            )
        wishes = _wishes(workspace, ledger, advice.filings(workspace, ledger) if ledger.decisions else [])
        for key, mirror in mirrors.items():
            if key in wishes or mirror.present(field):
                FieldPlanner(mirror, field, wishes.get(key, Wish()), taxonomy, plan).run()
        if known.names:  # a field that nobody uses is not worth a person's time
            Questions(workspace, ledger, field, taxonomy, plan).renew(mirrors, notes)
    return plan


def _wishes(workspace: Workspace, ledger: Ledger, filings: list[tuple[int, int]]) -> dict[int, Wish]:
    """A label overrides an acceptance, and an acceptance a filing."""
    with workspace.database.read() as db:
        acceptances = labels.accepted(db, ledger.catalogue)
    wishes: dict[int, Wish] = defaultdict(Wish)
    for key, decision in ledger.decisions.items():
        wishes[key] = Wish(dict.fromkeys(sorted(decision.members), Mark.LABELED), decision.rejected)
    accepted = [(key, one.category) for one in reversed(acceptances) for key in one.keys]
    for mark, found in ((Mark.ACCEPTED, accepted), (Mark.FILED, filings)):
        for key, category in found:
            wish = wishes[key]
            if category not in wish.rejected and not (ledger.group.exclusive and wish.wanted):
                wish.wanted.setdefault(category, mark)
    return wishes
