"""Train the paper's 784-64-16-10 network on a folder of MNIST's IDX files, and check it."""

import argparse
from pathlib import Path

import torch
from torch import nn

import nialg
from nialg import verify


def read(folder: Path, part: str, count: int | None) -> tuple[torch.Tensor, torch.Tensor]:
    """The first `count` images, scaled to [0, 1], and labels of "train" or "t10k"."""
    files = [min(folder.glob(f"{part}-{kind}*"), default=None) for kind in ("images", "labels")]
    if None in files:
        raise SystemExit(f"{folder} lacks the files {part}-images* and {part}-labels*")
    data = nialg.read_data(files[0], labels=files[1], scale=255)
    return torch.tensor(data.inputs[:count]).float(), torch.tensor(data.labels[:count]).long()


def train(images: torch.Tensor, labels: torch.Tensor, epochs: int) -> nn.Module:
    torch.manual_seed(0)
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--images", type=int, help="use only the first so many")
    options = parser.parse_args()

    training, testing = (read(options.folder, part, options.images) for part in ("train", "t10k"))
    model = train(*training, options.epochs)
    seen, unseen = nialg.capture(model, *training), nialg.capture(model, *testing)
    print(f"Test accuracy: {unseen.accuracy:.2%}")
    print(verify.network(seen, unseen))
