from e2e.harness import write_project

PRIVATE = "a-customer's-own-words"


def write_memo(folder, body="pass", imports="", dependencies=()):
    """A project with one step, whose porter has this one line."""
    files = {
        "memo/__init__.py": """
            from portside import Chain, Field
            chain = Chain.from_package(__name__, id="memo", stamp=Field("/version"))
        """,
        "memo/schema.json": {"type": "object"},
        "memo/v0/schema.json": {"type": "object"},
        "memo/v0/fixtures/typical.before.json": {"version": 0, "text": PRIVATE},
        "memo/v0/port.py": f"""
            {imports}
            from portside import porter
            @porter(quality="lossless")
            def port(doc, report):
                {body}
                return doc
        """,
        ".env": PRIVATE,
    }
    return write_project(folder, "memo_porters", files, dependencies)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
