"""The parts of the manual's site that are made from the README and from the code.

The README is the front page. Each row of reference/api.md becomes a page of docstrings, and
reference/commands.md gets each command's help.
"""

import io
import os
import re
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

from mkdocs.structure.files import File, InclusionLevel

import nialg.cli
from nialg.cli.parsing import COMMANDS

ROOT = Path(__file__).parents[1]
NOT_IN_NAV = InclusionLevel.NOT_IN_NAV
API_ROW = re.compile(r"^\| (.+) \| `(nialg[\w.]*)` \| (.+) \|$", re.MULTILINE)
API = API_ROW.findall((ROOT / "docs/reference/api.md").read_text(encoding="utf-8"))
# A code block, a heading or a link, which stay as they are; or else a span of code.
SPAN = re.compile(r"^```(?s:.*?)^```|^#.*$|\[[^]\n]*\][(\[]|`([^`]+)`", re.MULTILINE)


def names_in(cell):
    return re.findall(r"`(\w+)`", cell)


def page_of(topic):
    return f"api/{topic.lower().replace(' ', '-')}.md"


def spellings():
    """Map each way in which the manual writes a public name to its full name."""
    full_names = {}
    for _, module, cell in API:
        for name in names_in(cell):
            full_name = f"{module}.{name}"
            full_names[full_name] = full_name
            short = full_name.removeprefix("nialg.")
            if not (short.isalpha() and short.islower()):  # `capture` may be the command
                full_names[short] = full_name
    return full_names


def on_config(config):
    pages = [{topic: page_of(topic)} for topic, _, _ in API]
    config.nav.insert(-1, {"Reference: Python API": pages})


def on_files(files, config):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    front = readme.replace("](docs/", "](")
    files.append(File.generated(config, "index.md", content=front, inclusion=NOT_IN_NAV))
    for topic, module, cell in API:
        entries = [f"::: {module}.{name}" for name in names_in(cell)]
        text = "\n\n".join([f"# {topic}", f"These names are in `{module}`.", *entries])
        files.append(File.generated(config, page_of(topic), content=text))
    for script in (ROOT / "examples").glob("*.py"):
        text = f"# {script.name}\n\n```python\n{script.read_text(encoding='utf-8')}```"
        name = f"examples/{script.stem}.md"
        files.append(File.generated(config, name, content=text, inclusion=NOT_IN_NAV))


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == "reference/commands.md":
        markdown += "\n## Options\n" + "".join(map(help_of, COMMANDS))
    if page.file.src_uri == "reference/api.md":
        markdown = API_ROW.sub(link_row, markdown)
    return link_names(link_examples(markdown))


def help_of(command):
    with redirect_stdout(io.StringIO()) as shown, patch.dict(os.environ, COLUMNS="96"):
        nialg.cli.invoke([command, "--help"])
    return f"\n### nialg {command}\n\n```text\n{shown.getvalue().strip()}\n```\n"


def link_row(row):
    topic, module, cell = row.groups()
    links = ", ".join(f"[`{name}`][{module}.{name}]" for name in names_in(cell))
    return f"| [{topic}](../{page_of(topic)}) | `{module}` | {links} |"


def link_examples(markdown):
    """On the site, the examples and the course are pages, one folder nearer than in a checkout."""
    markdown = re.sub(r"\(\.\./((?:\.\./)*examples/\w+)\.py\)", r"(\1.md)", markdown)
    return re.sub(r"(\.\./)?examples/course/README\.md", "course/index.md", markdown)


def link_names(markdown):
    full_names = spellings()

    def link(span):
        if span[1] is None:
            return span[0]
        if span[1] in full_names:
            return f"[{span[0]}][{full_names[span[1]]}]"
        return span[0].replace(
            r"\|", "|"
        )  # GitHub needs that escape in a table, and mkdocs shows it

    return SPAN.sub(link, markdown)
