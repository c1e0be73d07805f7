"""What capturing an ONNX graph costs beside plain onnxruntime, and its memory.

Both sides start from the file, so each includes the making of a session.

Run as: python -m tests.benchmarks.onnx_graphs [MODEL.onnx SITE]
"""

import sys
import tempfile
import time
import tracemalloc
from functools import partial

import numpy as np
import onnx
import onnxruntime

from nialg import capture

RANDOM = np.random.default_rng(0)


def write_cnn(path):
    """Three strided convolutions on 64 x 64 images, and a dense layer."""
    model = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["" : 17]> g (float[N, 3, 64, 64] x) => (float[N, 10] y) {
        c1 = Conv <strides = [2, 2]> (x, K1)  r1 = Relu(c1)  c2 = Conv(r1, K2)  r2 = Relu(c2)
        c3 = Conv <strides = [2, 2]> (r2, K3)  r3 = Relu(c3)
        p = GlobalAveragePool(r3)  f = Flatten(p)  y = MatMul(f, W) }"""
    )
    shapes = {"K1": (32, 3, 3, 3), "K2": (64, 32, 3, 3), "K3": (128, 64, 3, 3), "W": (128, 10)}
    for name, shape in shapes.items():
        weights = RANDOM.normal(size=shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    onnx.save(model, path)
    return path


def plain(path, images):
    session = onnxruntime.InferenceSession(path)
    for start in range(0, len(images), 64):
        session.run(None, {session.get_inputs()[0].name: images[start : start + 64]})


def timed(call):
    """The least CPU and wall seconds of three calls."""
    times = []
    for _ in range(3):
        cpu, wall = time.process_time(), time.perf_counter()
        call()
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    return np.min(times, axis=0)


def main(path, site):
    axes = onnx.load(path).graph.input[0].type.tensor_type.shape.dim
    image = RANDOM.normal(size=[axis.dim_value for axis in axes[1:]]).astype(np.float32)
    many = max(128, 2**23 // image.size // 64 * 64)
    images = np.broadcast_to(image, (10 * many, *image.shape))
    for count in 1, many:
        batch = RANDOM.permuted(images[:count], axis=-1)
        theirs = timed(partial(plain, path, batch))
        ours = timed(partial(capture, path, batch, at=site))
        for clock, a, b in zip(("CPU", "wall"), theirs, ours, strict=True):
            print(f"{count:5} inputs, {clock:4}: plain {a:.3f} s, capture {b:.3f} s, {b / a:.2f} x")
    for count in many // 2, 5 * many:
        varied = RANDOM.permuted(images[:count], axis=-1)
        tracemalloc.start()
        capture(path, varied, at=site)
        print(f"{count:5} inputs: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB in Python")
        tracemalloc.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(*sys.argv[1:] or (write_cnn(f"{folder}/cnn.onnx"), "c3"))
