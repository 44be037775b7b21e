"""A porter with many branches that no fixture reaches, to try the lean runtime against CPython."""

import json
import warnings

from portside.project import Project

from e2e.harness import write_project

# Each branch is the modules that it imports, and an expression.
ORDINARY = {
    "strings": ("", "['Straße ǅ İ'.casefold(), 'ŉ é'.title(), '٣'.isdigit(), f'{1234.5:>12,.2f}']"),
    "numbers": ("", "[7**300 % 1009, round(2.675, 2), int('٤٢'), float('1e-320'), (1+2j)**2]"),
    "long": ("", "len(str(7**5000 // 3**4000))"),
    "encodings": ("", "['é'.encode(n) for n in ('latin-1', 'cp1252', 'utf-16', 'unicode_escape')]"),
    "re": ("re", r"[re.sub(r'(?i)(?P<s>\u017f)\w', r'\g<s>', 'SÉ sß'), re.split(r'\b', 'añb c')]"),
    "json": ("json", 'json.dumps(json.loads(\'{"b": 1e3, "é": [NaN]}\'), indent=1)'),
    "math": ("math", "[math.comb(90, 9), math.fsum([.1] * 9), round(math.gamma(4.5), 9)]"),
    "strptime": ("datetime", "datetime.datetime.strptime('3 Feb 2024 +0530', '%d %b %Y %z')"),
    "strftime": (
        "datetime",
        "datetime.date.fromisoformat('2024-12-30').strftime('%a %B %G-%V %j')",
    ),
    "uuid": ("uuid", "[uuid.uuid5(uuid.NAMESPACE_URL, 'é'), uuid.uuid3(uuid.NAMESPACE_DNS, 'a')]"),
    "hashlib": (
        "hashlib",
        "[hashlib.new(n, b'a' * 999).hexdigest() for n in sorted(hashlib.algorithms_guaranteed)"
        " if 'shake' not in n] + [hashlib.shake_128(b'a').hexdigest(9)]",
    ),
    "hmac": ("hmac", "[hmac.new(b'k', b'm', 'sha256').hexdigest(), hmac.digest(b'k', b'', 'md5')]"),
    "collections": ("collections", "collections.Counter('abracadabra').most_common(2)"),
    "namedtuple": ("collections", "collections.namedtuple('P', 'x y')(1, 2)._asdict()"),
    "dataclasses": ("dataclasses", "dataclasses.make_dataclass('P', ['x'], frozen=True)(1)"),
    "decimal": ("decimal", "[decimal.Decimal(2).sqrt(), round(decimal.Decimal('2.675'), 2)]"),
    "statistics": ("statistics, fractions", "statistics.mean([fractions.Fraction(1, 3), 2])"),
    "zlib": ("zlib, base64", "base64.b85encode(zlib.decompress(zlib.compress(b'ab' * 9)))"),
    "csv": ("csv, io", "list(csv.reader(io.StringIO('a,\"b,é\"')))"),
    "text": ("html, textwrap, string", "textwrap.wrap(html.unescape('&eacute; &lt;b&gt; c'), 4)"),
    "urls": ("urllib.parse", "urllib.parse.parse_qs(urllib.parse.urlsplit('//a?b=%C3%A9').query)"),
    "difflib": ("difflib", "difflib.get_close_matches('appel', ['ape', 'apple'])"),
    "markup": ("html.parser", "html.parser.HTMLParser().feed('<a b=1>&lt;')"),
    "paths": (
        "pathlib",
        "[pathlib.PureWindowsPath('C:/a.b').stem, pathlib.PurePosixPath('a').parts]",
    ),
    "typing": (
        "abc, contextlib, copy, types, typing, __future__",
        "[copy.deepcopy(typing.NamedTuple('P', [('x', int)])(1)), typing.get_args(int | None)]",
    ),
    "warned": ("logging, warnings", "[logging.getLogger('a').exception('b'), warnings.warn('c')]"),
    "others": (
        "array, ast, bisect, calendar, cmath, colorsys, enum, fnmatch, graphlib, ipaddress, "
        "keyword, logging, numbers, posixpath, pprint, shlex, struct, warnings",
        "[ast.literal_eval('{1: (2,)}'), struct.pack('>e', 1.5), calendar.isleap(4)]",
    ),
    # Each function and method is called with each of these values, and none may be missing.
    "everything": (
        "array, base64, binascii, bisect, cmath, collections, csv, datetime, decimal, functools, "
        "hashlib, heapq, io, itertools, json, math, operator, re, string, struct, types, uuid, "
        "zlib",
        "call_everything(bisect, csv, string, types, zlib, io.StringIO('a'), io.BytesIO(b'a'), "
        "zlib.compressobj(), decimal.Context(), struct.Struct('i'), hashlib.sha3_256(), "
        "binascii, cmath, collections, datetime, functools, hashlib, heapq, "
        "itertools, math, operator, re, struct, 'é a', b'a', bytearray(1), 7, 2.5, 1j, [1], "
        "(1,), {1}, {1: 2}, range(3), memoryview(b'a'), array.array('d', [1]), "
        "collections.deque('a'), collections.OrderedDict(a=1), collections.defaultdict(int), "
        "datetime.datetime(2024, 1, 2), datetime.timedelta(1), datetime.time(1), datetime.UTC, "
        "decimal.Decimal('1.5'), re.compile('a'), re.match('(a)', 'a'), hashlib.sha256(), "
        "hashlib.blake2b(), json.JSONEncoder(), uuid.UUID(int=1))",
    ),
}
RARE = {
    "normalize": ("unicodedata", "unicodedata.normalize('NFKD', 'ﬁé한')"),
    "name": (
        "",
        r"b'\\N{SNOWMAN}'.decode('unicode_escape') + str('☃'.encode('ascii', 'namereplace'))",
    ),
    "cjk": ("", "['漢字'.encode(n) for n in ('shift_jis', 'gbk', 'big5', 'euc_kr')]"),
    "idna": ("", "'bücher.example'.encode('idna')"),
    "xml": ("xml.etree.ElementTree", "xml.etree.ElementTree.fromstring('<a b=\"é\"/>').attrib"),
    "lzma": ("lzma", "lzma.decompress(lzma.compress(b'ab'))"),
    "tomllib": ("tomllib", "tomllib.loads('a = 1')"),
}

_PORTER = """
from portside import porter

def call_everything(*owners):
    values = (2, -0.5, "a", b"ab", [1, 2])
    calls = [(), *((a,) for a in values), *((a, b) for a in values for b in values)]
    for owner in owners:
        for name in dir(owner):
            for arguments in calls * (not name.startswith("_")):
                try:
                    getattr(owner, name)(*arguments)
                except Exception:
                    pass

TABLE = []

@porter(quality="lossless")
def port(doc, report):
    branch = doc.get("branch")
    if branch == "half-done":
        if not TABLE:
            TABLE.append("begun")
            import uuid
            TABLE.append("finished")
        doc["answer"] = TABLE[-1]
    while branch == "stubborn" and "answer" not in doc:
        try:
            import tomllib
            doc["answer"] = tomllib.__name__
        except:
            pass
    if branch == "bridge":
        import js, pyodide.ffi
        doc["answer"] = pyodide.ffi.to_js([1, 2]).join("+")
    if branch == "echo":
        doc["answer"] = ascii(doc["text"])
{branches}
    return doc
"""
# The bare `except` would give another answer if a porter could catch what the runtime lacks.
_BRANCH = """
    if branch == {name!r}:
        try:
            {imports}
            doc["answer"] = ascii({expression})
        except:
            doc["answer"] = "caught"
"""

# Runs in a page in which `portside` is the bundle. In place of a text, None waits for a snapshot.
ASK = """async (texts) => {
    const answers = [];
    const hasSnapshot = async () =>
        (await caches.has("portside-python")) &&
        (await (await caches.open("portside-python")).keys()).length;
    for (const text of texts) {
        if (text === null) {
            for (let waits = 0; !(await hasSnapshot()); waits++) {
                if (waits > 2400) throw new Error("no snapshot was kept");
                await new Promise((next) => setTimeout(next, 50));
            }
            continue;
        }
        const result = await portside.portText("memo", text);
        answers.push(result.document?.answer ?? result.error?.message);
    }
    return answers;
}"""


def write_branches(folder):
    branches = "".join(
        _BRANCH.format(name=name, imports=modules and f"import {modules}", expression=expression)
        for name, (modules, expression) in (ORDINARY | RARE).items()
    )
    files = {
        "memo/__init__.py": """
            from portside import Chain, Field
            chain = Chain.from_package(__name__, id="memo", stamp=Field("/version"))""",
        "memo/schema.json": {"type": "object"},
        "memo/v0/schema.json": {"type": "object", "properties": {"size": {"type": "integer"}}},
        "memo/v0/fixtures/plain.before.json": {"version": 0},
        "memo/v0/port.py": _PORTER.replace("{branches}", branches),
    }
    return write_project(folder, "branch_porters", files)


def run_first(site, code, edit=lambda script: script):
    """From now on, each new worker runs `code`, and then what `edit` makes of its own script."""
    site.intercept = lambda handler, path: (
        "/worker-" in path
        and not handler.answer(
            code.encode() + edit(site.file(path).read_bytes()), "text/javascript"
        )
    )


def drafts(names):
    return [json.dumps({"version": 0, "branch": name}) for name in names]


def on_cpython(folder):
    """Each branch's answer."""
    chain, names = Project(write_branches(folder)).chains["memo"], [*ORDINARY, *RARE]
    with warnings.catch_warnings(action="ignore"):  # `everything` calls deprecated functions too.
        answers = [chain.port_text(text).document["answer"] for text in drafts(names)]
    assert "caught" not in answers
    return dict(zip(names, answers, strict=True))
