"""Gather what the host should show: people's decisions, the model's filings and suggestions, and its questions."""

from collections import defaultdict
from collections.abc import Mapping

from docman.errors import HostError
from docman.store import labels
from docman.store.labels import Ledger
from docman.sync import advice
from docman.sync.planning import DesiredState, FieldPlanner, Plan
from docman.sync.questions import ReviewTagPlanner
from docman.sync.taxonomy import Taxonomy
from docman.types.mirror import Mark, Mirror
from docman.workspace import Workspace


def make_plan(
    workspace: Workspace, mirrors: Mapping[int, Mirror], taxonomy: Taxonomy, notes: list[str]
) -> Plan:
    """The steps that would bring every synced field of these documents to its desired state."""
    plan, inbox = Plan(), [key for key, mirror in mirrors.items() if mirror.inbox]
    for field, known in taxonomy.catalogues.items():
        ledger = workspace.ledger(known.group.name)
        if ledger.catalogue != known:
            raise HostError(
                "The categories were changed during the sync, so nothing was written. Sync again."
            )
        filings = advice.filings(workspace, ledger) if ledger.decisions else []
        suggestions = advice.suggestions(workspace, ledger, inbox) if ledger.decisions and inbox else []
        desired_states = _desired_states(workspace, ledger, filings, suggestions)
        judged = advice.well_known(ledger) if inbox else set()
        for key, mirror in mirrors.items():
            if key in desired_states or mirror.present(field):
                desired = desired_states.get(key, DesiredState())
                desired.judged = judged
                FieldPlanner(mirror, field, desired, taxonomy, plan).run()
        if known.names:  # a field that nobody uses is not worth a person's time
            ReviewTagPlanner(workspace, ledger, field, taxonomy, plan).renew(mirrors, notes)
    return plan


def _desired_states(
    workspace: Workspace, ledger: Ledger, filings: list[tuple[int, int]], suggestions: list[tuple[int, int]]
) -> dict[int, DesiredState]:
    """By document key. The order of precedence is label, acceptance, filing, suggestion."""
    with workspace.database.read() as db:
        acceptances = labels.accepted(db, ledger.catalogue)
    desired_states: dict[int, DesiredState] = defaultdict(DesiredState)
    for key, decision in ledger.decisions.items():
        desired_states[key] = DesiredState(
            dict.fromkeys(sorted(decision.members), Mark.LABELED), decision.rejected
        )
    latest_first = reversed(acceptances)
    accepted = [(key, acceptance.category) for acceptance in latest_first for key in acceptance.keys]
    for mark, found in ((Mark.ACCEPTED, accepted), (Mark.FILED, filings), (Mark.SUGGESTED, suggestions)):
        for key, category in found:
            desired = desired_states[key]
            has_its_category = ledger.group.exclusive and bool(desired.wanted)
            if category not in desired.rejected and not has_its_category:
                desired.wanted.setdefault(category, mark)
    return desired_states
