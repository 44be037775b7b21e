"""Generated documents as a Hypothesis strategy, for a project's own properties."""

from typing import Any

from hypothesis import strategies

from ..chain import Chain
from ..pointers import ABSENT
from ..project.counterexamples import generator_for
from ..project.generator import Style


def documents(chain: Chain, version: int) -> strategies.SearchStrategy[Any]:
    """Valid documents of one version, each with that version's stamp."""
    generator, style = generator_for(chain, version), Style(0.5, unknown_keys=True)
    drawn = strategies.randoms().map(lambda random: generator.draw(random, style))
    return drawn.filter(lambda document: document is not ABSENT)
