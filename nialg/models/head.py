"""A model's last dense layer, for the checks that prove a class from its input."""

import numpy as np

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.models.adapters import as_model
from nialg.models.batches import Inputs, blank_batch
from nialg.models.capture import readings
from nialg.models.options import Options
from nialg.models.protocol import AnyModel, Head
from nialg.networks.capture import Capture, provenance
from nialg.networks.grading import HEAD
from nialg.networks.provenance import check_same_model


def head_of(model: AnyModel, seen: Capture) -> Head:
    """Return the head whose input a capture holds. Refuse another site, or another model."""
    if not seen.at_head:
        raise InputError(
            'these words are not those of the head: capture them with at="@head" and levels= '
            "(--at @head --levels 16)"
        )
    adapter = as_model(model)
    head = adapter.head(None if seen._batch_form is None else blank_batch(seen._batch_form))
    ours = {
        "fingerprint": adapter.fingerprint(),
        "earlier_fingerprints": adapter.earlier_fingerprints(),
    }
    check_same_model(provenance(seen), ours)
    return head


def head_values(model: AnyModel, inputs: Inputs, *, batch_size: int | None = None) -> Floats:
    """Return the head's input, as inputs x neurons.

    Given a `Model`, its `head()` can be asked for afterwards. The last digits of a Network's
    values may depend on the batch: only `capture` settles a comparison with them exactly.
    """
    options = Options(at=HEAD, levels=1, batch_size=batch_size).checked()
    found = readings(as_model(model), inputs, None, options)
    return np.concatenate([reading.layers[0].values for reading in found], dtype=np.float64)
