"""The pages of the course, made from its notebooks with their stored outputs.

Nothing is run here: tests/test_notebooks.py keeps those outputs true. Formulas become MathML, which
a browser shows and prints with no script.
"""

import base64
import html
import json
import re
import textwrap
from pathlib import Path

from latex2mathml.converter import convert
from markdown import markdown
from mkdocs.structure.files import File

COURSE = Path(__file__).parents[1] / "examples" / "course"
LESSONS = sorted(COURSE.glob("*.ipynb"))
FORMULA = re.compile(r"(\$\$?)([^$]+)\1")
STYLE = """
<style>
.output { margin: -12px 0 24px; padding: 4px 12px; border-left: 3px solid #1f5fa8; overflow: auto }
.rst-content .output pre { padding: 0; border: 0; white-space: pre-wrap; font-size: 12px }
.rst-content .output > :last-child { margin-bottom: 0 }
.rst-content pre code { white-space: pre-wrap }
math { font-size: 110% }
math[display="block"] { margin: 12px 0; overflow: auto hidden }
@media print { pre, blockquote, img { break-inside: avoid } h2 { break-after: avoid } }
</style>
"""


def on_config(config):
    lessons = [{title(path): f"course/{path.stem}.md"} for path in LESSONS]
    sheets = [{title(path): f"course/answers/{path.stem}.md"} for path in LESSONS]
    section = [{"Overview": "course/index.md"}, *lessons, {"Answer sheets": sheets}]
    config.nav.append({"Course": section})


def on_files(files, config):
    overview = (COURSE / "README.md").read_text(encoding="utf-8")
    contents = {"index.md": overview.replace(".ipynb)", ".md)")}
    for path in LESSONS:
        figures = {}
        contents[f"{path.stem}.md"] = lesson(path, figures) + STYLE
        contents[f"answers/{path.stem}.md"] = answer_sheet(path) + STYLE
        contents[path.name] = path.read_bytes()
        contents |= figures
    for name, content in contents.items():
        files.append(File.generated(config, f"course/{name}", content=content))


def cells(path):
    return json.loads(path.read_text(encoding="utf-8"))["cells"]


def title(path):
    return cells(path)[0]["source"][0].strip("# \n")


def lesson(path, figures):
    """Return a lesson in Markdown, and add its pictures to `figures` by their file names."""
    blocks = []
    for cell in cells(path):
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            blocks.append(typeset(source))
            continue
        blocks.append(f"```python\n{source}\n```")
        for output in cell["outputs"]:
            data = output.get("data") or {"text/plain": output["text"]}
            if "image/png" in data:
                name = f"{path.stem}_{len(figures) + 1}.png"
                figures[name] = base64.b64decode(data["image/png"])
                blocks.append(f"![The figure that the code above draws]({name})")
            else:
                blocks.append(f'<div class="output">{as_html(data)}</div>')
    blocks.append(
        f"[Download the notebook]({path.name}), or see [the answers](answers/{path.stem}.md)."
    )
    return "\n\n".join(blocks) + "\n"


def as_html(data):
    """Return the richest form of one output."""
    forms = {kind: "".join(lines) for kind, lines in data.items()}
    if "text/html" in forms:
        return forms["text/html"]
    if "text/latex" in forms:
        return typeset(forms["text/latex"])
    if "text/markdown" in forms:
        return typeset(markdown(forms["text/markdown"]))
    return f"<pre>{html.escape(forms['text/plain'].rstrip())}</pre>"


def answer_sheet(path):
    """Return the answers to a lesson, each under its question."""
    sheet = (COURSE / "answers" / f"{path.stem}.md").read_text(encoding="utf-8")
    for cell in cells(path):
        if found := re.search(r"(?s)### (Exercise [^\n]*\n\n)(.*)", "".join(cell["source"])):
            heading, question = found.groups()
            quoted = textwrap.indent(question, "> ")
            sheet = sheet.replace(heading, f"{heading}{quoted}\n\n")
    return typeset(sheet)


def typeset(text):
    """Replace the formulas between dollar signs by MathML."""
    return FORMULA.sub(as_mathml, text)


def as_mathml(formula):
    dollars, latex = formula.groups()
    mathml = convert(latex, display="block" if dollars == "$$" else "inline")
    return f"<span>{mathml}</span>"  # or Markdown ends the paragraph at a line that starts with it
