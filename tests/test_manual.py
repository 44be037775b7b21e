"""Every link in the project's Markdown leads to a file, and to a heading that it has."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [*MANUAL, *ROOT.glob("*.md"), *ROOT.glob("examples/*/README.md")]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def anchors(page):
    """GitHub's names for the headings: lower case, without punctuation, and dashes for spaces."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path if path else page).resolve(), anchor


def test_every_link_leads_somewhere():
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {target for target, _ in links(ROOT / "README.md") if target.suffix == ".md"}
    assert linked == {page.resolve() for page in [*MANUAL, ROOT / "CHANGELOG.md"]}
