"""Links between the pages resolve, and so do the pages that source files name."""

import os
import re
from pathlib import Path

from harness import ROOT

FENCED = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
# Released files are never edited, so they keep the paths of their release.
FROZEN = re.compile(r"tests/releases/.*|tests/goldens/.*\.(golden|plan)")


def files_under(root):
    """The project's own files. It does not ask git, which a source archive lacks."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [
            name
            for name in subfolders
            if not re.fullmatch(r"\.git|\.\w+_cache|__pycache__|node_modules|build(-.*)?", name)
        ]
        yield from (Path(folder, name) for name in names)


def anchors(page):
    """As GitHub makes them from the headings."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE):
        anchor = first = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{first}-{repeats}"
        found.add(anchor)
    return found


def links(file):
    """A page's relative links, or the docs that any other file names from the project's root."""
    text = file.read_text(errors="replace")
    if file.suffix == ".md":
        prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", text))
        return re.findall(r"\]\((?!\w+:)([^)\s]+)", prose)
    without_urls = re.sub(r"https?://\S+", "", text)
    return re.findall(r"\bdocs/[\w/-]+(?:\.\w+)?(?:#[\w-]+)?", without_urls)


def resolves(link, file, root):
    path, _, anchor = link.partition("#")
    start = file.parent if file.suffix == ".md" else root
    target = start / path if path else file
    if not anchor:
        return target.exists()
    return target.is_file() and anchor in anchors(target)


def broken_links(root):
    return sorted(
        f"{file.relative_to(root)}: {link}"
        for file in files_under(root)
        if not FROZEN.fullmatch(str(file.relative_to(root)))
        for link in links(file)
        if not resolves(link, file, root)
    )


def test_every_link_and_every_named_page_resolves():
    assert broken_links(ROOT) == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    pages = set((ROOT / "docs").rglob("*.md"))
    assert pages
    assert pages - linked == set()


def test_a_missing_page_or_heading_is_found(tmp_path):
    docs = tmp_path / "docs"
    docs.mkdir()
    (docs / "a.md").write_text("# `run` --fast, twice\n\n```sh\n# comment\n[x](code.md)\n```\n")
    (docs / "b.md").write_text(
        "# Top\n## Top\n[ok](a.md#run---fast-twice) [ok](#top-1) [ok](https://example.com/x.md)\n"
        "[`bad`](gone.md) [bad](a.md#comment) [bad](#bottom)\n"
    )
    (tmp_path / "x.cc").write_text(f"// See {docs.name}/a.md, and {docs.name}/gone.md.\n")
    assert [line.removeprefix(f"{docs.name}/") for line in broken_links(tmp_path)] == [
        "b.md: #bottom",
        "b.md: a.md#comment",
        "b.md: gone.md",
        f"x.cc: {docs.name}/gone.md",
    ]
