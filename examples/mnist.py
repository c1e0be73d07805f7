"""Section 4.3 of the paper: train its 784-64-16-10 network on MNIST, and draw its figures.

Run as: python examples/mnist.py [FOLDER]
Needs the extras: pip install ".[torch,plot,demo]"
"""

import argparse
from pathlib import Path

import torch
from matplotlib.figure import Figure
from torch import nn

import nialg
from nialg import explorer

FIGURE_2_NEURONS = 8, 9, 10  # of the last hidden layer, which is the one that the paper numbers


def download():
    """Return the images and labels for training, and those for testing."""
    from sklearn.datasets import fetch_openml

    # The default parser needs pandas.
    images, labels = fetch_openml(
        "mnist_784", version=1, return_X_y=True, as_frame=False, parser="liac-arff"
    )
    images = images.reshape(-1, 28, 28) / 255
    labels = labels.astype(int)
    cut = len(images) * 6 // 7  # the last 10,000 of the 70,000 are the test images
    return [(images[:cut], labels[:cut]), (images[cut:], labels[cut:])]


def read(folder):
    """Return the same from MNIST's four IDX files, which may be gzipped."""
    parts = []
    for part in "train", "t10k":
        images = min(folder.glob(f"{part}-images*"), default=None)
        labels = min(folder.glob(f"{part}-labels*"), default=None)
        if not images or not labels:
            raise SystemExit(f"{folder} lacks the files {part}-images* and {part}-labels*")
        data = nialg.read_data(images, labels=labels, scale=255)
        parts.append((data.inputs, data.labels))
    return parts


def train(images, labels, epochs):
    torch.manual_seed(0)
    images = torch.tensor(images).float()
    labels = torch.tensor(labels).long()
    model = nn.Sequential(
        nn.Flatten(), nn.Linear(784, 64), nn.ReLU(), nn.Linear(64, 16), nn.ReLU(), nn.Linear(16, 10)
    )
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(epochs):
        for batch in torch.randperm(len(images)).split(64):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
            optimizer.step()
    return model


def draw(model, images, folder):
    """Draw the paper's Figures 2a, 2b and 4."""
    maps = nialg.feature_maps(model, images, layers=[2])

    figure = Figure(figsize=(7.5, 9), layout="constrained")
    for ax, neuron in zip(figure.subplots(3), FIGURE_2_NEURONS, strict=True):
        explorer.draw_features(maps.of_neuron(neuron), ax=ax)
    figure.savefig(folder / "figure-2a-features.png")

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    explorer.draw_weights(model, layers=[2], ax=figure.subplots())
    figure.savefig(folder / "figure-2b-weights.png")

    figure = Figure(figsize=(10, 5), layout="constrained")
    explorer.draw_balance_maps(maps, ax=figure.subplots())
    figure.savefig(folder / "figure-4-balance-maps.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "folder", type=Path, nargs="?", help="holds the IDX files. Default: download from OpenML"
    )
    parser.add_argument("--epochs", type=int, default=10, help="default: 10, as in the paper")
    parser.add_argument("--images", type=int, help="use only the first so many")
    parser.add_argument(
        "--output", type=Path, default=Path("mnist-results"), help="default: mnist-results"
    )
    options = parser.parse_args()

    training, testing = read(options.folder) if options.folder else download()
    images, labels = (array[: options.images] for array in training)
    test_images, test_labels = (array[: options.images] for array in testing)
    options.output.mkdir(parents=True, exist_ok=True)

    model = train(images, labels, options.epochs)
    print(f"Test accuracy: {nialg.capture(model, test_images, test_labels).accuracy:.2%}")
    draw(model, images, options.output)

    # The page is the paper's Figure 3. Making it computes each digit's ideal, and checks it.
    page = explorer.explore(
        model,
        images,
        labels,
        test=test_images,
        test_labels=test_labels,
        title="MNIST, 784-64-16-10",
        show_inputs=True,
    )
    page.save(options.output / "figure-3-explorer.html")
    print(page.report)
    print(f"The figures and the page are in {options.output}")


if __name__ == "__main__":
    main()
