"""The parts of the manual's site that are not pages of this folder.

The README is the front page, and its table of pages is the menu. The reference is made from the
docstrings of the public names.
"""

import re
from importlib import import_module
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
MODULES = ["", ".verify", ".explorer", ".layer_algebra", ".trace", ".strategies"]


def on_config(config):
    pages = re.findall(r"\[([^]]+)\]\(docs/([^)#]+)\)", README.partition("## Manual")[2])
    named = [("nialg", "index.md"), *pages, ("Docstrings", "docstrings.md")]
    config.nav = [{title: page} for title, page in [*named, ("Examples", "examples.md")]]


def on_files(files, config):
    front = README.replace("](docs/", "](").replace("](examples)", "](examples.md)")
    examples = sorted(path for path in (ROOT / "examples").iterdir() if path.is_file())
    listing = "".join(f"- [{path.name}](examples/{path.name})\n" for path in examples)
    pages = {"index": front, "examples": f"# Examples\n\n{listing}", "docstrings": reference()}
    for name, text in pages.items():
        files.append(File.generated(config, f"{name}.md", content=text))
    for path in examples:
        files.append(File.generated(config, f"examples/{path.name}", abs_src_path=str(path)))


def on_page_markdown(markdown, **_):
    """The site holds the examples. A link to any other file of the repository becomes text."""
    markdown = markdown.replace("](../examples/", "](examples/")
    return re.sub(r"\[([^]]+)\]\(\.\./[^)]+\)", r"\1", markdown)


def reference():
    lines = ["# Docstrings"]
    listed = set()
    for module in (import_module(f"nialg{name}") for name in MODULES):
        lines.append(f"## {module.__name__}")
        for name in module.__all__:
            item = getattr(module, name)
            if callable(item) and item not in listed:
                lines.append(f"::: {module.__name__}.{name}")
                listed.add(item)
    return "\n\n".join(lines)
