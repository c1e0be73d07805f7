"""The page's HTML, CSS, JavaScript and data as one file."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template
from typing import Any

_STYLES = "page", "network", "panel", "lists", "tradeoff", "narrow"
# Joined in this order into one module, so they share a scope; main.js comes last and starts it.
_SCRIPTS = (
    *("data", "text", "widgets", "address", "lists", "pictures", "network", "grid"),
    *("relations", "rules", "panels", "compare", "inputs", "tradeoff"),
)


def render(title: str, document: dict[str, Any]) -> str:
    """Return the HTML of the page that shows a JSON document."""

    def asset(name: str) -> str:
        text = (files(__package__) / "assets" / name).read_text(encoding="utf-8")
        return "\n".join(line.strip() for line in text.splitlines())  # indentation is only weight

    script = "\n".join(asset(f"{name}.js") for name in (*_SCRIPTS, "main"))
    return Template(asset("page.html")).substitute(
        title=html.escape(title).encode("ascii", "xmlcharrefreplace").decode(),
        style="\n".join(asset(f"{name}.css") for name in _STYLES),
        script=script,
        # The page's policy lets this one script run, and nothing load.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in the JSON, no text in it can close its script element.
        data=json.dumps(document, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )
