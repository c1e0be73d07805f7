"""Reading a page in a Playwright tab, and the document inside a page."""

import base64
import json
import re
import zlib

import numpy as np

# Opens every kind of panel from inside the page, which is quick, and returns what looks wrong.
TOUR = r"""() => {
  const faults = [];
  const all = (selector) => [...document.querySelectorAll(selector)];
  const open = (button) => {
    button.click();
    const text = document.body.innerText.replace(/^undefined$/gm, "");
    const title = document.querySelector("#panel h2").textContent;
    if (/NaN|undefined|Infinity|null|false|\[object|\b0 of \d+ ·/.test(text)) faults.push(text);
    if (document.documentElement.scrollWidth > innerWidth) faults.push(`${title} is wide`);
    if (all("img, bdi *, h1 *").length) faults.push(`${title} has markup`);
  };
  const rows = ["relation", "rule", "proved"].map((kind) => `[data-kind=${kind}]`);
  const nodes = [...all("button.node.neuron").slice(-2), ...all("button.node.class").slice(-2)];
  const opened = new Set();
  const isNew = (selector) => {
    const [link] = all(selector);
    const name = link && link.title + link.textContent;
    return link && !opened.has(name) && opened.add(name);
  };
  for (const button of [...nodes, ...all("#tabs button")]) {
    open(button);
    const first = all("#panel h2")[0];
    for (const next of [...rows, "button.thumbnail", ".flips button"].filter(isNew)) {
      if (!first.isConnected) button.click();
      if (all(next).length) open(all(next)[0]);
    }
  }
  return faults;
}"""


def document(html):
    def unpack(value):
        if "$array" not in value:
            return value
        kind = np.dtype(value["$array"])
        planes = np.frombuffer(zlib.decompress(base64.b64decode(value["data"])), np.uint8)
        return np.frombuffer(planes.reshape(kind.itemsize, -1).T.tobytes(), kind)

    return json.loads(re.search('id="data">(.*?)</script>', html)[1], object_hook=unpack)


def pictures(packed):
    codes = packed["codes"].reshape(len(packed["low"]), -1)
    return packed["low"][:, None] + packed["step"][:, None] * codes


def heading(tab):
    return tab.locator("#panel h2").text_content()


def section(tab, title):
    return tab.locator("#panel section").filter(has=tab.get_by_role("heading", name=title))


def texts(locator):
    return [text.replace("\u200b", "") for text in locator.all_text_contents()]


def numbers(locator):
    return [float(text.strip("%").replace("−", "-")) for text in locator.all_text_contents()]


def pixels(canvas):
    read = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"
    return np.reshape(canvas.evaluate(read), (-1, 4))


def jump(tab, index):
    tab.get_by_label("Index").fill(str(index))
    tab.keyboard.press("Enter")


def go(tab, address):
    """Edit the address of the open page."""
    tab.evaluate(
        """(hash) => new Promise((done) => {
          addEventListener("hashchange", () => done(), { once: true });
          location.hash = hash;
        })""",
        address,
    )


def address(tab):
    return tab.evaluate("location.hash")
