"""Put a branch's steps back into the working tree, after the steps that overtook them."""

from ... import codec
from ...errors import InvalidValueError, PortingError
from ...project import Project
from ..state.files import write_bytes, write_json
from ..state.leftovers import ported
from ..state.snapshot import DomainState, take_snapshot
from .overtaken import MovedStep
from .step_fixtures import is_drafted
from .steps import NewStep, Wishes


def carry_over(step: MovedStep, before: DomainState, now: DomainState) -> dict[str, object]:
    """Write the step's code after the last step of `before`, and return its saved fixtures."""
    assert before.chain is not None
    folder, samples = now.path(f"v{before.current}"), dict[str, object]()
    for name, data in step.files.items():
        if not name.startswith("fixtures/"):
            write_bytes(folder / name, data)
        elif name.endswith(".before.json"):
            stem = name.removeprefix("fixtures/").removesuffix(".before.json")
            try:
                document = codec.loads(codec.decode(data))
                if is_drafted(stem, document):
                    continue
                if step.starts_in_base:
                    document = ported(before.chain, document, step.version, before.current)
                else:  # None of the base's steps takes a document of this shape.
                    before.chain.stamp.write(document, before.current)
                samples[stem] = document
            except (InvalidValueError, PortingError):
                write_bytes(folder / name, data)  # `check` says what is wrong with it.
    return samples


def finish_step(
    project: Project, step: MovedStep, before: DomainState
) -> tuple[DomainState, list[str]]:
    """Write a step that is not the branch's last. Returns the domain as it is after that step."""
    assert before.live is not None
    (now,) = take_snapshot(project).require(before.id)
    live = now.live_path.read_bytes()
    write_json(now.live_path, step.leads_to)
    (now,) = take_snapshot(project).require(before.id)
    wishes = Wishes(samples=carry_over(step, before, now))
    advice = NewStep(project, now, before.current, before.live, wishes, before.chain).write()
    (after,) = take_snapshot(project).require(before.id)
    now.live_path.write_bytes(live)
    return after, advice
