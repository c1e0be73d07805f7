import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from nialg import Network, capture
from nialg.explorer import explore

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def case():
    """4 x 5 images through 5 and 3 neurons, of which x4 is dead and x5 always on."""
    generator = np.random.default_rng(8)
    second = generator.normal(size=(3, 5)) * [1, 1, 1, 1, 0.001]
    layers = [
        (generator.normal(size=(5, 20)), [0.25, 0, -0.5, -99, 99]),
        (second, generator.normal(size=3)),
        (generator.normal(size=(3, 3)), None),
    ]
    network = Network(layers, activation="tanh")
    images, labels = generator.normal(size=(100, 4, 5)), generator.integers(3, size=100)
    seen = capture(network, images, labels)
    return SimpleNamespace(
        network=network,
        images=images,
        train=seen[:40],
        test=seen[40:],
        arguments=(network, images[:40], labels[:40]),
        held_out={"test": images[40:], "test_labels": labels[40:]},
    )


@pytest.fixture(scope="session")
def xor():
    network = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
    return network, [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.fixture(scope="session")
def page(case):
    return explore(*case.arguments, **case.held_out, show_inputs=True)


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no browser: install Debian's chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser.new_page(reduced_motion="reduce")
        browser.close()


@pytest.fixture
def visit(tab, tmp_path):
    """Open a page in Chromium. The test fails on any console message or request."""
    files, faults = [], []
    listeners = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(error.stack),
        "request": lambda request: request.url in files or faults.append(request.url),
    }

    def load(html, *, width=1366, height=800, address=""):
        file = tmp_path / f"{len(files)}.html"
        file.write_text(html, encoding="utf-8")
        files.append(file.as_uri())
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(file.as_uri() + address)
        tab.frames[-1].locator("#panel h2").wait_for()
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield load
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


@pytest.fixture(scope="session")
def reviews():
    """A small text model, and sentences of four tokens, among them markup and an emoji."""
    import torch
    from torch import nn

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.embedding = nn.Embedding(8, 6)
            self.act = nn.ReLU()
            self.scores = nn.Linear(6, 2, bias=False)

        def forward(self, input_ids, attention_mask=None):
            values = self.act(self.embedding(input_ids)) - 0.4
            return self.scores((values * (input_ids > 0)[..., None]).sum(1))

    torch.manual_seed(0)
    vocabulary = ["[PAD]", "dull", "🎬", "</script>", "<img src=a>", "&amp;", "fun", "so" * 30]
    ids = np.random.default_rng(0).integers(1, 8, (24, 4))
    tokens = [[vocabulary[k] for k in row] for row in ids]
    return SimpleNamespace(
        model=Model(),
        vocabulary=vocabulary,
        inputs={"input_ids": ids, "attention_mask": np.ones_like(ids)},
        tokens=tokens,
        sentences=[" ".join(row) for row in tokens],
    )
