"""Size, build time and opening time of the MNIST page and of a ResNet page, and the demo's time.

Run as: python -m tests.benchmarks.explorer [demo] [mnist] [resnet] [--keep FOLDER]

The ResNet needs timm, which downloads ResNet-18's ImageNet weights. Its images are random 64 x 64
crops of scikit-learn's two photographs: 8,000 to make the codes from, and 2,000 to test.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.measure import SHARED


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(name, build, page):
    before, start = cpu_seconds(), time.perf_counter()
    build()
    wall, cpu = time.perf_counter() - start, cpu_seconds() - before
    size = page.stat().st_size / 1e6
    print(f"{name:18} {wall:6.1f} s wall {cpu:6.1f} s CPU {size:6.2f} MB; {opening(page)}")


def opening(page):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        times = []
        for _ in range(3):
            tab.goto("about:blank")
            start = time.perf_counter()
            tab.goto(page.absolute().as_uri())
            tab.locator("#panel h2").wait_for()
            times.append(time.perf_counter() - start)
        return f"opens in {times[0]:.2f} s, and at best in {min(times):.2f} s"


def command(*arguments, **environment):
    line = [sys.executable, "-m", "nialg", *map(str, arguments)]
    return lambda: subprocess.run(
        line, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment
    )


def demo(page):
    with tempfile.TemporaryDirectory() as cache:
        measure("demo, cold cache", command("demo", "-o", page, NUMBA_CACHE_DIR=cache), page)


def mnist(page):
    data = SHARED / "data" / "mnist"
    arguments = (
        *("explore", SHARED / "data/networks/mnist_64_16.pt", data / "train-images-idx3-ubyte.gz"),
        *("--labels", data / "train-labels-idx1-ubyte.gz", "--scale", 255, "--activation", "relu"),
        *("--test", data / "t10k-images-idx3-ubyte.gz"),
        *("--test-labels", data / "t10k-labels-idx1-ubyte.gz", "-o", page),
    )
    measure("MNIST, first run", command(*arguments), page)  # which may compile kernels
    measure("MNIST, no inputs", command(*arguments), page)
    measure("MNIST", command(*arguments, "--show-inputs"), page)
    graded = "--show-inputs", "--at", "@head", "--levels", 16
    measure("MNIST, proved", command(*arguments, *graded), page)


def resnet(page):
    import timm
    import torch
    from sklearn.datasets import load_sample_images

    from nialg.explorer import explore

    model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True)
    photos = [torch.tensor(p).permute(2, 0, 1)[None] / 255 for p in load_sample_images().images]
    generator, images = np.random.default_rng(0), torch.empty(10_000, 3, 64, 64)
    for image in images:
        side = generator.integers(96, 400)
        top, left = generator.integers([427 - side, 640 - side])
        crop = photos[generator.integers(2)][..., top : top + side, left : left + side]
        image[:] = torch.nn.functional.interpolate(crop, 64, mode="area")[0]
    images -= torch.tensor([0.485, 0.456, 0.406])[:, None, None]
    images /= torch.tensor([0.229, 0.224, 0.225])[:, None, None]
    options = {"test": images[8000:], "at": "layer4.1.act2", "title": "ResNet-18"}
    options["show_inputs"] = True
    measure("ResNet-18", lambda: explore(model, images[:8000], **options).save(page), page)


def main():
    pages = {"demo": demo, "mnist": mnist, "resnet": resnet}
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=pages)
    parser.add_argument("--keep", help="a folder in which to leave the pages")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.names:
            pages[name](Path(arguments.keep or folder, f"{name}.html"))


if __name__ == "__main__":
    main()
