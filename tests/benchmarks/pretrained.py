"""Capture at sites of pretrained models: its words against plain hooks, its time and its memory.

Needs timm and transformers, and downloads three models. Run as:
python -m tests.benchmarks.pretrained [resnet] [distilbert] [gpt2]
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
import torch

from nialg import capture, limits
from tests.models.hooks import POOLS, expected_words, hooked

SENTENCE = "a long and rather dull film, which the fine acting does not quite save at all"


def resnet():
    import timm
    from sklearn.datasets import load_sample_images

    photos = torch.tensor(np.array(load_sample_images().images)).permute(0, 3, 1, 2) / 64 - 2
    crops = [photos[k % 2, :, 6 * k : 6 * k + 224, 12 * k : 12 * k + 224] for k in range(16)]
    model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True)
    return model, "layer4.1.act2", torch.stack(crops), 1


def language(kind, name, site):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    if tokenizer.pad_token is None:  # GPT-2, which is padded on the left to generate text
        tokenizer.pad_token, tokenizer.padding_side = tokenizer.eos_token, "left"
    texts = [" ".join(SENTENCE.split()[k // 2 :]) + "!" * (k % 2) for k in range(16)]
    tokens = dict(tokenizer(texts, padding=True, return_tensors="pt"))
    return getattr(transformers, kind).from_pretrained(name), site, tokens, 2


MODELS = {
    "resnet": resnet,
    "distilbert": lambda: language(
        "AutoModelForSequenceClassification",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "distilbert.transformer.layer.5.ffn.activation",
    ),
    "gpt2": lambda: language(
        "AutoModelForCausalLM", "openai-community/gpt2", "transformer.h.11.mlp.act"
    ),
}


def first(inputs, count):
    return inputs[:count] if torch.is_tensor(inputs) else {k: v[:count] for k, v in inputs.items()}


def compare_words(model, site, inputs, axis):
    """Capture in other batches than the hook's, so that rounding differs."""
    mask = None if torch.is_tensor(inputs) else inputs["attention_mask"]
    told = inputs
    if mask is not None and not mask[:, 0].all():  # or positions are numbered from the padding
        told = inputs | {"position_ids": (mask.cumsum(1) - 1).clamp(min=0)}
    (values,), _ = hooked(model, model.get_submodule(site), told, before=True)
    for pool in POOLS:
        seen = capture(model, inputs, at=site, pool=pool, batch_size=3)
        differ = (seen.words != expected_words(values, pool, axis, mask).numpy()).any(axis=1)
        print(
            f"  {pool:5} {len(seen):4} words of {seen.width:6,} bits: {differ.sum()} differ from "
            f"the hook's, {seen.near_ties} near-ties"
        )
        assert seen[differ].near_ties == differ.sum()


def compare_times(model, site, inputs, repeats, pool="max"):
    """Alternate the two calls, so that both meet the same load."""

    def forward():
        with torch.no_grad():
            model(inputs) if torch.is_tensor(inputs) else model(**inputs)

    times = []
    for call in [forward, lambda: capture(model, inputs, at=site, pool=pool)] * repeats:
        start = np.array([time.process_time(), time.perf_counter()])
        call()
        times.append(1000 * ([time.process_time(), time.perf_counter()] - start))
    plain, ours = (np.median(times[k::2], axis=0) for k in (0, 1))
    count = len(inputs if torch.is_tensor(inputs) else inputs["input_ids"])
    print(
        f"  {count:2} inputs, {pool:4}: forward {plain[0]:.0f} ms CPU, {plain[1]:.0f} wall; "
        f"capture {ours[0]:.0f} CPU, {ours[1]:.0f} wall; {ours[0] / plain[0]:.2f} x the CPU"
    )


def compare_memory(model, site, inputs):
    for batches in 2, 20:
        Path("/proc/self/clear_refs").write_text("5")  # Linux's way to reset the peak
        seen = capture(model, (first(inputs, 4) for _ in range(batches)), at=site)
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
        print(f"  {len(seen):2} inputs in batches of 4: the process peaks at {peak / 1024:.0f} MB")


if __name__ == "__main__":
    limits.MAX_NEURONS = 1 << 17  # for pool="none"
    for name in sys.argv[1:] or MODELS:
        model, site, inputs, axis = MODELS[name]()
        print(name, capture(model.eval(), first(inputs, 1), at=site), flush=True)
        compare_words(model, site, inputs, axis)
        compare_times(model, site, first(inputs, 1), 9)
        for pool in "max", "each":
            compare_times(model, site, inputs, 3, pool)
        compare_memory(model, site, inputs)
