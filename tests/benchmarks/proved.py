"""Decided words and proved rules: how many held-out inputs they cover, and in what CPU time.

Run as: python -m tests.benchmarks.proved [mnist] [observed] [distilbert] [resnet] [onnx] [cancer]

The part resnet needs timm.
Thresholds and rules come from the training inputs alone. A large model runs only once: what its
last layer takes is kept in the temporary folder, and that layer then stands for the model.
tests/verify/test_decision.py has more attacks, and tests/cli/test_rules.py the one command.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import nialg
from nialg import verify
from tests.benchmarks.measure import SHARED

DATA = SHARED / "data"
KEPT = Path(tempfile.gettempdir(), "nialg-benchmarks")
BERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def timed(call, *arguments, **options):
    start = time.process_time()
    result = call(*arguments, **options)
    return result, f"{time.process_time() - start:.2f} s"


def report(model, inputs, levels, max_rules=None):
    """Grade the first inputs, decide the second, and prove rules if a number is given."""
    train = nialg.capture(model, inputs[0], at="@head", levels=levels)
    test = nialg.capture(model, inputs[1], like=train)
    decision, seconds = timed(verify.decision, model, test)
    print(f"  {levels} levels decide {decision.decided.mean():.1%} of {len(test):,} in {seconds}")
    if not (max_rules and decision.holds):
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof.zip")
        options = {"max_rules": max_rules, "held_out": test, "certificate": path}
        rules, seconds = timed(nialg.prove_rules, model, train, **options)
        checked, checking = timed(nialg.check_certificate, path, model=model)
    print(f"    {max_rules} a class, in {seconds}: {rules.held_out}")
    print(f"    the certificate {checked.status}, in {checking}")
    return rules


def attack(model, layer, inputs, rules):
    """Force the head's input to each rule's worst corner against each rival, by a hook."""
    import torch

    weights = layer.weight.detach().numpy()
    thresholds = rules.origin.thresholds
    bits = [(j, t) for j, own in enumerate(thresholds) for t in own]
    corners, expected = [], []
    for rule in rules:
        low = np.zeros(len(thresholds), np.float32)
        high = np.full(len(thresholds), 1e20, np.float32)
        for j, t in (bits[i - 1] for i in rule.on):
            low[j] = t if float(np.float32(t)) >= t else np.nextafter(np.float32(t), np.inf)
        for j, t in (bits[i - 1] for i in rule.off):
            high[j] = t if float(np.float32(t)) < t else np.nextafter(np.float32(t), -np.inf)
        corners += [*np.where(weights[rule.predicted] >= weights, low, high)]
        expected += [rule.predicted] * len(weights)
    hook = layer.register_forward_pre_hook(lambda *_: (torch.tensor(np.array(corners)),))
    with torch.no_grad():
        broken = (model(inputs).argmax(1).numpy() != expected).sum()
    hook.remove()
    print(f"    {broken} of {len(corners):,} corners that a hook forces break a rule")


def images():
    names = "train", "t10k"
    read = (nialg.read_data(DATA / "mnist" / f"{n}-images-idx3-ubyte.gz", scale=1) for n in names)
    return [data.inputs.astype(np.float32) / 255 for data in read]


def paper_network():
    return nialg.load_network(DATA / "networks" / "mnist_64_16.pt", activation="relu")


def mnist():
    import torch

    print("mnist_64_16.pt, as a float32 torch module")
    model = paper_network().to_torch().float()
    inputs = [torch.tensor(part).flatten(1) for part in images()]
    for levels in 16, 32, 64:
        rules = report(model, inputs, levels, max_rules=10)
        attack(model, model[-1], inputs[1][:1], rules)


def observed():
    from sklearn.tree import DecisionTreeClassifier

    print("mnist_64_16.pt, observed rules on 16 levels at the head")
    network = paper_network()
    inputs = images()
    train = nialg.capture(network, inputs[0], at="@head", levels=16)
    test = nialg.capture(network, inputs[1], like=train)
    for options in {}, {"max_rules": 5}, {"max_rules": 5, "max_length": 4}:
        rules, seconds = timed(nialg.find_rules, train, held_out=test, **options)
        print(f"  {options}: {len(rules):,} rules in {seconds}; {rules.held_out}")
    values = [np.maximum(network.pre_activations(part)[-1], 0) for part in inputs]
    for leaves in None, 50:
        tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves, random_state=0)
        _, seconds = timed(tree.fit, values[0], train.predicted)
        right = tree.score(values[1], test.predicted)
        print(f"  a tree on the values, {tree.get_n_leaves():,} leaves in {seconds}: {right:.1%}")


def last_layer(name, model, layer, batches):
    """Return a model's last layer behind a ReLU, and its inputs for two sets of batches."""
    import torch

    path = KEPT / f"{name}.npz"
    if not path.exists():
        parts = []
        hook = layer.register_forward_pre_hook(lambda _, taken: parts[-1].append(taken[0].numpy()))
        for part in batches:
            parts.append([])
            for batch in part:
                with torch.no_grad():
                    model.eval()(**batch)
        hook.remove()
        KEPT.mkdir(exist_ok=True)
        np.savez(path, *map(np.concatenate, parts))
    return torch.nn.Sequential(torch.nn.ReLU(), layer), [*map(torch.tensor, np.load(path).values())]


def distilbert():
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    print("DistilBERT, graded on SST-2's test sentences and tried on its development sentences")
    model = AutoModelForSequenceClassification.from_pretrained(BERT)
    tokenizer = AutoTokenizer.from_pretrained(BERT)

    def batches(part):
        lines = (DATA / "text" / f"sst2_{part}.tsv").read_text().splitlines()
        for start in range(0, len(lines), 64):
            texts = [line.partition("\t")[0] for line in lines[start : start + 64]]
            yield tokenizer(texts, padding=True, return_tensors="pt")

    head, inputs = last_layer("distilbert", model, model.classifier, map(batches, ["test", "dev"]))
    for levels in 8, 16:
        rules = report(head, inputs, levels, max_rules=1)
        one = tokenizer("any sentence will do", return_tensors="pt")
        attack(lambda x: model(**x).logits, model.classifier, one, rules)


def resnet():
    import timm
    import torch
    from sklearn.datasets import load_sample_images

    print("ResNet-18, on random crops of scikit-learn's two photographs")
    model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True)
    photos = torch.tensor(np.array(load_sample_images().images)).permute(0, 3, 1, 2) / 64 - 2
    random = np.random.default_rng(0)

    def batches(count):
        for _ in range(count // 20):
            places = random.integers([2, 200, 400], size=(20, 3))
            yield {"x": torch.stack([photos[k, :, y : y + 224, x : x + 224] for k, y, x in places])}

    head, inputs = last_layer("resnet", model, model.fc, map(batches, [200, 100]))
    for levels in 8, 16, 32:
        report(head, inputs, levels, max_rules=1 if levels == 32 else None)


def onnx():
    digits = [part[:count] for part, count in zip(images(), (5000, 1000), strict=True)]
    noise = np.random.default_rng(0).random((600, 32, 32, 3), np.float32)
    models = {
        "cnn_max_mninst2.onnx": [part.reshape(-1, 28, 28, 1) for part in digits],
        "self-attention-mnist-pgd-medium-sim.onnx": [p.reshape(-1, 28, 28, 1) for p in digits],
        "traffic-classifier64.onnx": np.split(noise, [400]),  # no road signs are at hand
    }
    for name, inputs in models.items():
        print(name)
        try:
            for levels in 16, 32:
                report(DATA / "onnx" / name, inputs, levels)
        except nialg.NialgError as error:
            print(f"  refused: {error}")


def cancer():
    from sklearn.datasets import load_breast_cancer
    from sklearn.model_selection import train_test_split
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table, labels = load_breast_cancer(return_X_y=True, as_frame=True)
    old, new, old_labels, _ = train_test_split(table, labels, random_state=0)
    box = nialg.Box(table.min(), table.max())
    print("Breast cancer, rules on the data's box")
    for hidden in (16,), (8, 8), (16, 8), (16, 16), (10, 10, 10):
        pipeline = make_pipeline(StandardScaler(), MLPClassifier(hidden, random_state=0))
        with warnings.catch_warnings(action="ignore"):  # that 200 epochs do not converge
            network = nialg.load_network(pipeline.fit(old, old_labels))
        print(f"  hidden layers {hidden}")
        for kind, options in ("columns, 6 levels", {"layers": [0], "levels": 6}), ("on/off", {}):
            train = nialg.capture(network, old, **options)
            test = nialg.capture(network, new, like=train)
            rules, seconds = timed(nialg.prove_rules, network, train, box=box, held_out=test)
            print(f"    {kind}: {len(rules)} rules in {seconds}; {rules.held_out}", flush=True)
        words = [
            nialg.Rule(
                *(tuple(np.flatnonzero(bits) + 1) for bits in (word, ~word)), y, rules.origin
            )
            for word, y in zip(test.words, test.predicted, strict=True)
        ]
        pure = len(verify.rule(network, box, words).proved) / len(test)
        print(f"    no on/off rules can match more than the {pure:.1%} whose word fixes the class")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (mnist, observed, distilbert, resnet, onnx, cancer)}
    for name in sys.argv[1:] or parts:
        parts[name]()
