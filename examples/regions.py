"""Draw the regions of a two-input network, by word and by class, beside its true ideals.

Run as: python examples/regions.py [regions.png]
Needs the extras: pip install ".[prove,plot]"
"""

import sys

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

import nialg
from nialg import verify

network = nialg.Network(
    [
        ([[1, 0], [0, 1], [-1, -1]], [0, 0, 0]),  # three lines through the origin
        ([[1, -2, 1], [1, 1, -1]], [-1, -1]),
        ([[0, 0], [2, 0], [0, 1]], [0.25, 0, 0]),
    ]
)
box = nialg.Box([-2, -2], [2, 2])

code = nialg.reachable_code(network, box)
lines = []
for y in None, *network.classes:
    words = nialg.reachable_code(network, box, predicted=y)
    lines.append(f"{'All inputs' if y is None else f'Class {y}'}: {len(words)} words")
    relations = [str(p) for p in nialg.neural_ideal(words).canonical_form()]
    lines += ["  " + ", ".join(relations[k : k + 3]) for k in range(0, len(relations), 3)]
print(*lines, sep="\n")

# The centres of the pixels, like any sample, miss a word that lives on a point or a line.
ticks = np.linspace(-2, 2, 601)[1:] - 1 / 300
pixels = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
seen = nialg.capture(network, pixels)
print(verify.coverage(network, box, seen.words), verify.purity(network, box), sep="\n")

figure = Figure(figsize=(15, 5.5), layout="constrained")
by_word, by_class, text = figure.subplots(1, 3)
place = 2 ** np.arange(code.neurons)[::-1]
numbers = np.searchsorted(code.to_array() @ place, seen.words @ place)
for axes, values, palette, title in [
    (by_word, numbers, colormaps["tab20"].colors, "Words, each at its witness"),
    (by_class, seen.predicted, colormaps["Pastel1"].colors, "Classes, with the same regions"),
]:
    image = values.reshape(len(ticks), -1)
    colours = ListedColormap(palette[: image.max() + 1])
    axes.imshow(image, colours, origin="lower", extent=(-2, 2, -2, 2), interpolation="nearest")
    axes.set(title=title, xlabel="input 0", ylabel="input 1")
for word, witness in code.witnesses.items():
    by_word.plot(*witness.input, "k.", clip_on=False)
    side = {-1: "left", 0: "center", 1: "right"}[int(witness.input[0] / 1.6)]
    by_word.annotate(word, witness.input, (0, 3), textcoords="offset points", ha=side, size=7)
for number in range(len(code)):
    region = (numbers == number).reshape(len(ticks), -1)
    if region.any():
        by_class.contour(ticks, ticks, region, [0.5], colors="grey", linewidths=0.5)
for y in network.classes:
    by_class.plot([], [], "s", color=colormaps["Pastel1"].colors[y], label=f"class {y}")
by_class.legend(loc="upper left")
text.set_title("Canonical forms of the true ideals")
text.text(0, 1, "\n".join(lines), va="top", family="monospace", fontsize=9)
text.axis("off")

path = sys.argv[1] if len(sys.argv) > 1 else "regions.png"
figure.savefig(path)
print(f"Wrote {path}")
