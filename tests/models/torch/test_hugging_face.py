"""Tiny models with the architectures of ResNet, DistilBERT and GPT-2, against plain hooks."""

import numpy as np
import pytest
import torch
import transformers as hf

from nialg import AssumptionWarning, InputError, capture
from tests.models.hooks import POOLS, expected_words, hooked
from tests.models.test_sites import MASK as MIXED
from tests.models.test_sites import TOKENS

MASK = MIXED.sort(descending=True).values  # padded on the right
BATCH = hf.BatchEncoding({"input_ids": TOKENS, "attention_mask": MASK})


def distilbert(kind=hf.DistilBertForSequenceClassification):
    torch.manual_seed(0)
    return kind(hf.DistilBertConfig(vocab_size=9, dim=8, n_layers=2, n_heads=2, hidden_dim=12))


def gpt2():
    sizes = {"vocab_size": 9, "n_positions": 5, "n_embd": 8, "n_layer": 2, "n_head": 2}
    return hf.GPT2LMHeadModel(hf.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0))


def resnet():
    sizes = {"embedding_size": 4, "hidden_sizes": [4, 8], "depths": [1, 1], "num_labels": 5}
    return hf.ResNetForImageClassification(hf.ResNetConfig(**sizes, layer_type="basic"))


@pytest.mark.parametrize(
    ("build", "site", "inputs", "axis"),
    [
        (distilbert, "distilbert.transformer.layer.1.ffn.activation", BATCH, 2),
        (gpt2, "transformer.h.1.mlp.act", BATCH, 2),
        (resnet, "resnet.encoder.stages.1.layers.0.activation", torch.randn(3, 3, 24, 16), 1),
    ],
)
def test_words_equal_those_of_plain_hooks(build, site, inputs, axis):
    model = build()
    found = {pool: capture(model, inputs, at=site, pool=pool) for pool in POOLS}
    (values,), result = hooked(model.eval(), model.get_submodule(site), inputs, before=True)
    for pool, seen in found.items():
        mask = MASK if inputs is BATCH else None
        assert np.array_equal(seen.words, expected_words(values, pool, axis, mask)), pool
    if build is gpt2:  # it scores each position, and not each input
        assert np.array_equal(found["each"].predicted, result.logits.argmax(2)[MASK > 0])
        assert found["max"].predicted is None
    else:
        assert np.array_equal(found["max"].predicted, result.logits.argmax(1))


def test_padding_on_the_left_changes_no_word():
    model, site = gpt2(), "transformer.h.1.mlp.act"
    padded = {"input_ids": TOKENS, "attention_mask": MIXED}
    alone = [tokens[mask > 0][None] for tokens, mask in zip(TOKENS, MIXED, strict=True)]
    values = [hooked(model.eval(), model.get_submodule(site), x, before=True)[0][0] for x in alone]
    for size in 1, 5:
        seen = capture(model, padded, at=site, pool="each", batch_size=size)
        assert np.array_equal(seen.words, torch.hstack(values)[0] >= 0)
    with pytest.raises(InputError, match="pad on the right"):  # it classifies by the first position
        capture(distilbert(), padded, at="*.1.ffn.activation")


def test_an_encoder_has_no_classes_and_defaults_to_its_last_activation():
    model = distilbert(hf.DistilBertModel)
    with pytest.warns(AssumptionWarning, match="at 'transformer.layer.1.ffn.activation'"):
        seen = capture(model, {**BATCH, "labels": torch.tensor([3, 1, 3, 3, 1])})
    assert (seen.width, seen.predicted, seen.classes) == (12, None, (1, 3))


def test_a_language_models_labels_are_not_taken_for_tokens():
    model, options = gpt2(), {"at": "*.1.mlp.act", "pool": "each"}
    assert capture(model, {**BATCH, "labels": TOKENS}, **options) == capture(
        model, BATCH, **options
    )
    seen = capture(model, BATCH, [0, 1, 0, 1, 1], **options)
    assert (seen.classes, seen.predicted, seen.labels.sum()) == ((0, 1), None, 7)
