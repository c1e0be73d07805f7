"""Arrays as compressed text inside the page's JSON; assets/data.js unpacks them."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.explorer.layout import Layout


def packed(values: ArrayLike, kind: str) -> dict[str, str]:
    """Flatten and compress an array. `kind` is its numpy type: u1, i2, i4, f4 or f8."""
    octets = np.asarray(values).astype(f"<{kind}").tobytes()
    return {"$array": kind, "data": base64.b64encode(zlib.compress(octets)).decode()}


def pictures(inputs: NDArray[Any], layout: Layout) -> dict[str, Any]:
    """Pack inputs or maps. Bars stay exact, and an image keeps 256 levels, as low + step * code."""
    if layout.names is not None:
        return {"codes": packed(inputs, "f8")}
    rows = layout.images(inputs).astype(np.float64, order="C").reshape(len(inputs), -1)
    low = rows.min(axis=1)
    step = np.ptp(rows, axis=1) / 255
    rows -= low[:, None]
    rows /= np.where(step > 0, step, 1)[:, None]
    return {
        "low": packed(low, "f8"),
        "step": packed(step, "f8"),
        "codes": packed(rows.round(out=rows), "u1"),
    }
