"""Prove why DistilBERT finds your sentences positive or negative. Needs transformers.

Give a text file with one sentence a line; anything after a tab is ignored. Two thirds of them
choose the thresholds and the rules, and the others test them. A few hundred make a good start.
"""

import argparse
from pathlib import Path

from transformers import AutoModelForSequenceClassification, AutoTokenizer

import nialg

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BATCH = 32

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--certificate", type=Path, help="write the rules' proofs to this file")
    options = parser.parse_args()
    lines = options.sentences.read_text("utf-8-sig").splitlines()
    sentences = [line.partition("\t")[0] for line in lines if line.strip()]
    if len(sentences) < 3:
        parser.error("give at least three sentences")
    old = [text for k, text in enumerate(sentences) if k % 3]
    new = sentences[::3]

    model = AutoModelForSequenceClassification.from_pretrained(NAME)
    tokenizer = AutoTokenizer.from_pretrained(NAME)

    def batches(texts):
        for start in range(0, len(texts), BATCH):
            part = texts[start : start + BATCH]
            yield tokenizer(part, padding=True, truncation=True, return_tensors="pt")

    classes = ["negative", "positive"]
    train = nialg.capture(model, batches(old), at="@head", levels=16, classes=classes)
    test = nialg.capture(model, batches(new), like=train)
    rules = nialg.prove_rules(
        model, train, max_rules=1, held_out=test, certificate=options.certificate
    )
    print(rules, end="\n\n")

    # A sentence that matches neither rule may still have a proved rule of its own.
    report = nialg.verify.decision(model, test)
    print(report, end="\n\n")
    for index, text in enumerate(new[:10]):
        rule = report.rule(index)
        reason = f"{len(rule.on + rule.off)} bounds, {rule.standing}" if rule else "undecided"
        print(f"{test.predicted[index]} ({reason}): {text!r}")
