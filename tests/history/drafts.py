"""Draft a porter between two schemas and run it, without a project or git."""

import shlex

from portside import Chain, Envelope, Schema, Step
from portside.history.authoring.drafting.answers import Option
from portside.history.authoring.drafting.planner import Planner
from portside.history.authoring.drafting.source import porter_source
from portside.project import run_step


def options_in(text):
    words = shlex.split(text)
    return [Option(flag, value) for flag, value in zip(words[::2], words[1::2], strict=True)]


class Draft:
    def __init__(self, old, new, options=(), *, jtd=False):
        self.old, self.new = Schema(old, jtd=jtd), Schema(new, jtd=jtd)
        options = options_in(options) if isinstance(options, str) else options
        stamp = Envelope("test")
        planned = Planner(self.old, self.new, stamp, 0).plan(options)
        self.gaps = [gap.problem for gap in planned.gaps]
        self.unused = [option for option in options if option not in planned.used]
        self.code = porter_source(planned.plan, takes_objects=False)
        module = {}
        exec(self.code, module)
        self.step = Step(self.old, module["port"])
        self.chain = Chain(id="test", stamp=stamp, schema=self.new, steps=[self.step])

    def port(self, document):
        """The result, which is valid, and the code and path of each issue."""
        result = run_step(self.chain, 0, document)
        return result.document, [(issue["code"], issue["path"]) for issue in result.issues]
