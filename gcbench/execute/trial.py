"""All that can be known of a suite without fetching its data or training: what `gcbench validate` does."""

from collections.abc import Callable

from gcbench.execute.local import Crew
from gcbench.results.folder import Manifest
from gcbench.suite.file import Suite
from gcbench.suite.plan import Choices, Pairing, check_suite, make_plan
from gcbench.tasks.sources import NotStoredError


def try_suite(suite: Suite, say: Callable[[str], None]) -> list[Pairing]:
    with Crew(1) as crew:
        pairings, kept = check_suite(suite, Choices()), dict[str, None]()
        for task in dict.fromkeys(pairing.task.name for pairing in pairings):
            own = [pairing for pairing in pairings if pairing.task.name == task]
            try:
                plan = make_plan(
                    suite, own, Choices(tasks=[task], seeds=suite.header.seeds[:1]), Manifest(), dry_run=True
                )
            except NotStoredError:
                say(f"{task}: its dataset is not stored yet, so `run` will check the rest")
                continue
            for rehearsal in plan.rehearsals(plan.jobs):
                crew.rehearse(rehearsal)
                kept[rehearsal.method] = None
    for method in kept:
        say(f"{method}: keeps the learner contract")
    return pairings
