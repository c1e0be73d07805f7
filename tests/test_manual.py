"""The README and the pages in docs/. `mkdocs build --strict` checks the site's own links."""

import re
import shlex
from pathlib import Path

import pytest

from nialg import limits
from nialg.cli.parsing import COMMANDS, parse

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
# A block of Python, and its output if a block of text follows at once.
SNIPPET = re.compile(r"^```python\n(.*?)^```(?:\n\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if SNIPPET.search(text)])
def test_the_snippets_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    namespace = {"__name__": "snippets"}
    for snippet, shown in SNIPPET.findall(PAGES[page]):
        exec(compile(snippet, page, "exec"), namespace)
        printed = capsys.readouterr().out
        assert not shown or printed == shown


def test_the_commands_take_the_options_that_are_shown():
    lines = re.findall(r"^nialg (\w+ .*)$", "\n".join(PAGES.values()), re.MULTILINE)
    commands = [shlex.split(line, comments=True) for line in lines if line.split()[0] in COMMANDS]
    assert commands
    for arguments in commands:
        assert callable(parse(arguments, 0)), arguments


def test_the_links_lead_somewhere():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
            assert (ROOT / page).parent.joinpath(target).exists(), (page, target)


def test_the_readme_lists_every_page():
    contents = PAGES["README.md"].partition("## Manual")[2]
    assert {"README.md", *re.findall(r"\]\((.*?)\)", contents)} == set(PAGES)


def test_the_pages_that_the_source_names_exist():
    source = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("nialg/**/*.py"))
    assert set(re.findall(r"docs/[\w/-]+\.md", source)) <= set(PAGES)


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+(?:\.py|/))`", PAGES["docs/architecture.md"])
    assert named
    assert [name for name in named if not any(ROOT.glob(f"nialg/**/{name}"))] == []


def test_the_table_of_limits_is_right():
    rows = re.findall(
        r"^\| `(MAX_\w+)` \| ([\d,]+)( GiB)?", PAGES["docs/reference/limits.md"], re.M
    )
    shown = {name: int(size.replace(",", "")) << (30 if gib else 0) for name, size, gib in rows}
    assert shown == {name: size for name, size in vars(limits).items() if name.startswith("MAX_")}
