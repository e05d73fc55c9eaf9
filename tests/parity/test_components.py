"""tokenizer.json against `tokenizers`. PARITY_SEEDS=FIRST:END tries other combinations."""

import os
import random

import pytest
import support

from parity import components, harness, references, texts

SEEDS = range(*map(int, os.environ.get("PARITY_SEEDS", "0:200").split(":")))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_components(seed):
    rng = random.Random(seed)
    spec = components.random_spec(rng)
    reference, records = harness.reference(spec), texts.random_texts(seed, 300)
    adds_ids, reference.encode_special_tokens = rng.random() < 0.8, rng.random() < 0.2
    flags = ["--no-special-tokens"] * (not adds_ids) + ["--specials-as-text"] * reference.encode_special_tokens
    want = harness.encode(reference, records, add_special_tokens=adds_ids)
    harness.assert_ids(records, want, harness.save(spec), *flags)

    pairs = list(zip(records[:20], records[20:], strict=False))
    harness.compile_rows([{"text": a, "b": b} for a, b in pairs], "tokenizer.json", "--text-pair", "b", *flags)
    encodings = reference.encode_batch(pairs, add_special_tokens=adds_ids)
    assert support.records("out") == [{"input_ids": e.ids, "token_type_ids": e.type_ids} for e in encodings]


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_only_what_stems_from_the_first_character_is_marked(seed):
    """Metaspace's "first" looks at alignments, which every step before it shifts in its own way."""
    rng = random.Random(seed)
    spec = components.random_spec(rng)
    mark_first = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": True}
    each_character = {"type": "Split", "pattern": {"Regex": r"[\s\S]"}, "behavior": "Isolated", "invert": False}
    before = [part for part in [spec["pre_tokenizer"], rng.choice([None, each_character])] if part]
    spec["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [*before, mark_first]}
    spec["model"] = {"type": "BPE", "vocab": {"<unk>": 0, "▁": 1}, "merges": [], "unk_token": "<unk>"}
    records = texts.random_texts(seed, 1000, most_parts=4)
    harness.assert_ids(records, harness.encode(harness.reference(spec), records), harness.save(spec))


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_unigram_is_cut_at_seams_between_marks(seed):
    """T5's layout, where a sum restarts at each mark. Few distinct scores make ties, which its rounding decides."""
    rng = random.Random(seed)
    spec = components.random_spec(rng)
    scheme = rng.choice(["always", "first", "never"])
    spec["pre_tokenizer"] = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": True}
    parts = ["▁", "▁a", "a", "aa", "aaa", "b", "ab", ".", "..", "▁.", "/", "//", "0", "00", "中", "é"]
    scores = [-rng.uniform(1, 12) for _ in range(4)]
    vocab = [[part, rng.choice(scores)] for part in ["<unk>", *rng.sample(parts, 14)]]
    spec |= {"model": {"type": "Unigram", "unk_id": 0, "vocab": vocab}, "added_tokens": [], "post_processor": None}
    records = ["".join(rng.choices([*parts, *"   {<", "<unk>"], k=rng.randrange(60))) for _ in range(1000)]
    harness.assert_ids(records, harness.encode(harness.reference(spec), records), harness.save(spec))


DEEPSEEK = [
    r"\p{N}{1,3}",
    "[一-龥\u3040-ゟ゠-ヿ]+",
    "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+"
    "| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
]
SPLITS = {name: [regex] for name, regex in references.PATTERNS.items()} | {
    "deepseek": DEEPSEEK,
    "deepseek's last": DEEPSEEK[2:],
    "no scanner": [references.PATTERNS["o200k"].replace("{1,3}", "{1,2}")],
}


def marked_words_spec(regexes):
    """Every word starts with the id of ▁, so that any wrong split shows."""
    splits = [{"type": "Split", "pattern": {"Regex": r}, "behavior": "Isolated", "invert": False} for r in regexes]
    as_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    mark = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": False}
    model = {"type": "BPE", "vocab": {"<unk>": 0, "▁": 1}, "merges": [], "unk_token": "<unk>"}
    return {"pre_tokenizer": {"type": "Sequence", "pretokenizers": [*splits, as_bytes, mark]}, "model": model}


@pytest.mark.parametrize("name", SPLITS)
def test_split_patterns(name):
    spec = marked_words_spec(SPLITS[name])
    records = texts.random_texts(SEEDS[0], 30 * len(SEEDS)) + list(texts.scalar_texts("a@'s @1", stride=97))
    harness.assert_ids(records, harness.encode(harness.reference(spec), records), harness.save(spec))


@pytest.mark.parametrize("name", [name for name in components.NORMALIZERS if name != "Replace"])
def test_normalizers_on_a_sweep_of_unicode(name):
    spec = harness.unsplit_byte_bpe()
    spec["normalizer"] = {"type": name, **components.NORMALIZERS[name](random.Random(4))}
    spec["model"]["merges"] = []
    records = list(texts.scalar_texts("e@\u0323 @", stride=53)) + texts.random_texts(2, 1000)
    harness.assert_ids(records, harness.encode(harness.reference(spec), records), harness.save(spec))
