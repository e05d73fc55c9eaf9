"""Corpora that several test files share."""

import functools
import json
import random

from support import reference_ids, reviews

MIB = 1 << 20  # the size of a unit of work
LABELS = ("--label", "label", "--head-size", 3)


def review_texts():
    return [row["text"] for row in reviews()]


@functools.cache
def long_texts():
    """A little over three units of text that does not repeat itself."""
    rng = random.Random(7)
    words = " ".join(review_texts()).split()
    return [" ".join(rng.choices(words, k=rng.randint(0, 1200))) for _ in range(1000)]


@functools.cache
def long_ids():
    return reference_ids(long_texts())


def padded_line(text, n_bytes):
    """A JSON line of exactly n_bytes, which is quick to tokenize since most of it is another column."""
    bare = json.dumps({"text": text, "pad": ""}) + "\n"
    return bare.replace('""}', '"' + "x" * (n_bytes - len(bare)) + '"}')
