"""Ask the author about each gap, and turn the replies into options."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ....project import ProjectError
from .answers import Option
from .edits import Gap
from .planner import Planned, Planner

Ask = Callable[[str], str]
"""Shows a prompt and returns the reply, as `input` does."""


def plan_by_asking(planner: Planner, options: list[Option], ask: Ask) -> Planned:
    """An answer may settle other gaps or open new ones, so the plan is made anew after each."""
    planned, asked = planner.plan(options), set[str]()
    while gaps := [gap for gap in planned.gaps if gap.problem not in asked]:
        # What became of an old field decides whether a new one needs a default.
        gap = min(gaps, key=lambda gap: not gap.suggestions)
        asked.add(gap.problem)
        planned = _settle(planner, planned, gap, ask)
    return planned


def _settle(planner: Planner, planned: Planned, gap: Gap, ask: Ask) -> Planned:
    news = [gap.problem]

    def ask_with_news(question: str) -> str:
        prompt = "\n".join([*news, f"  {question} "])
        news.clear()
        return ask(prompt).strip()

    for option in _replies(gap, ask_with_news):
        try:
            answered = planner.plan([*planned.options, option])
        except ProjectError as error:
            news.append(f"  {error}")
            continue
        if option in answered.used:
            return answered
        news.append("  That does not fit the schemas.")
    return planned


def _replies(gap: Gap, ask: Ask) -> Iterator[Option]:
    for question, option in gap.suggestions:
        if ask(f"{question} [y/N]").lower() in ("y", "yes"):
            yield option
    if gap.request:
        question, start = gap.request
        while reply := ask(f"{question} [Enter leaves a gap]"):
            yield replace(start, text=start.text + reply)
