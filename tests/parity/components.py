"""Random tokenizer.json files, drawn from every component and option that vocabc implements."""

import collections
import json

from tokenizers import models, trainers

from parity import harness, references, texts

BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
STRINGS = [" ", " ", "▁", "a", "aa", "'s", "\n", "é", ".", ""]
REGEXES = [
    *[
        " {2,}",
        r"\p{N}{1,3}",
        "[一-龥\u3040-ゟ゠-ヿ]+",
        r"\s+",
        r"\s*",
        r"\d",
        r"(?i)a|'s",
        r"^.",
        r".$",
        r"(?=\p{Lu})",
    ],
    *[r"[\p{P}\p{S}]+", r"\P{L}", r"[^\p{Ll}\s]+", r"\p{^M}\p{M}*", r"(?<=a)b*", r"(?i:\p{Lu})|[\p{Sc}]"],
    *[pattern for name, pattern in references.PATTERNS.items() if name != "cl100k"],
]
SPECIALS = ["<unk>", "<s>", "</s>"]


def flags(rng, *names):
    return {name: rng.random() < 0.5 for name in names}


def pattern(rng):
    return {"String": rng.choice(STRINGS)} if rng.random() < 0.4 else {"Regex": rng.choice(REGEXES)}


def replacement(rng):
    """Never on an empty match: that can make the reference panic later on."""
    sought = rng.choice([{"String": " "}, {"String": "aa"}, {"Regex": " {2,}"}, {"Regex": r"\s+"}, {"Regex": r"\p{M}"}])
    return {"pattern": sought, "content": rng.choice(["▁", " ", "", "x y"])}


NORMALIZERS = {
    **dict.fromkeys(["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"], lambda rng: {}),
    "BertNormalizer": lambda rng: (
        flags(rng, "clean_text", "handle_chinese_chars", "lowercase")
        | {"strip_accents": rng.choice([None, True, False])}
    ),
    "Strip": lambda rng: flags(rng, "strip_left", "strip_right"),
    "Replace": replacement,
    "Prepend": lambda rng: {"prepend": rng.choice(["▁", " ", "a "])},
    "Precompiled": lambda rng: {"precompiled_charsmap": harness.charsmap(rng.choice(["nmt_nfkc", "nfkc_cf"]))},
}
PRE_TOKENIZERS = {
    **dict.fromkeys(["BertPreTokenizer", "Whitespace", "WhitespaceSplit"], lambda rng: {}),
    "ByteLevel": lambda rng: flags(rng, "add_prefix_space", "trim_offsets", "use_regex"),
    "Split": lambda rng: {"pattern": pattern(rng), "behavior": rng.choice(BEHAVIORS)} | flags(rng, "invert"),
    "Metaspace": lambda rng: (
        {"replacement": rng.choice("▁▁▁_"), "prepend_scheme": rng.choice(["always", "first", "first", "never"])}
        | flags(rng, "split")
    ),
    "Punctuation": lambda rng: {"behavior": rng.choice(BEHAVIORS)},
    "Digits": lambda rng: flags(rng, "individual_digits"),
    "CharDelimiterSplit": lambda rng: {"delimiter": rng.choice(" a中")},
}


def sequence(rng, makers, key, favoured):
    names = rng.choices([*makers, favoured, favoured], k=rng.choice([0, 1, 1, 2, 3]))
    parts = [{"type": name, **makers[name](rng)} for name in names]
    return {"type": "Sequence", key: parts} if len(parts) > 1 else next(iter(parts), None)


def trained_bpe(rng, tokenizer):
    affixes = rng.choice([{}, {}, {}, {"continuing_subword_prefix": "##"}, {"end_of_word_suffix": "</w>"}])
    tokenizer.model = models.BPE(**affixes)
    trainer = trainers.BpeTrainer(vocab_size=900, special_tokens=SPECIALS, show_progress=False, **affixes)
    tokenizer.train_from_iterator(rng.sample(harness.TRAINING, 80), trainer)
    model = json.loads(tokenizer.to_str())["model"] | flags(rng, "fuse_unk", "byte_fallback")
    first_byte = len(model["vocab"])
    byte_tokens = [token for token in some_bytes(rng) if token not in model["vocab"]]
    model["vocab"] |= {token: first_byte + i for i, token in enumerate(byte_tokens)}
    if rng.random() < 0.3:
        rng.shuffle(model["merges"])
    return model | {"unk_token": rng.choice(["<unk>", "<unk>", None]), "ignore_merges": rng.random() < 0.2}


def some_bytes(rng):
    return [f"<0x{byte:02X}>" for byte in range(rng.choice([256, 256, 0xE4, 0]))]


def words_seen(rng, tokenizer):
    for text in rng.sample(harness.TRAINING, 80):
        text = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
        split = tokenizer.pre_tokenizer.pre_tokenize_str(text) if tokenizer.pre_tokenizer else [(text, None)]
        yield from (word for word, _ in split)


def common_parts(rng, tokenizer):
    words = words_seen(rng, tokenizer)
    counts = collections.Counter(w[i : i + n] for w in words for n in range(1, 6) for i in range(len(w) - n + 1))
    return [part for part, _ in counts.most_common(900) if part not in SPECIALS]


def numbered(tokens):
    return {token: i for i, token in enumerate(dict.fromkeys(tokens))}


def counted_unigram(rng, tokenizer):
    """With few distinct scores, so that ties are common."""
    scores = [-rng.uniform(1, 12) for _ in range(rng.choice([3, 1000]))]
    tokens = SPECIALS + common_parts(rng, tokenizer) + some_bytes(rng)
    vocab = [[token, rng.choice(scores)] for token in tokens]
    return {"type": "Unigram", "unk_id": 0, "vocab": vocab} | flags(rng, "byte_fallback")


def counted_wordpiece(rng, tokenizer):
    prefix, parts = rng.choice(["##", "##", "", "é"]), common_parts(rng, tokenizer)
    vocab = numbered(SPECIALS + parts + [prefix + part for part in parts[:500]])
    options = {"continuing_subword_prefix": prefix, "max_input_chars_per_word": rng.choice([5, 100])}
    return {"type": "WordPiece", "unk_token": "<unk>", "vocab": vocab, **options}


def counted_word_level(rng, tokenizer):
    return {"type": "WordLevel", "unk_token": "<unk>", "vocab": numbered([*SPECIALS, *words_seen(rng, tokenizer)])}


def template(rng):
    def pieces(names):
        kinds = ["Sequence" if name in "AB" else "SpecialToken" for name in names]
        return [{kind: {"id": name, "type_id": rng.randrange(3)}} for kind, name in zip(kinds, names, strict=True)]

    specials = {"x": {"id": "x", "ids": [1], "tokens": ["<s>"]}, "y": {"id": "y", "ids": [2, 1], "tokens": ["", ""]}}
    single, pair = rng.choice(["A", "xA", "xAy", "AyA"]), rng.choice(["AB", "xAyBy", "ByA"])
    return {"type": "TemplateProcessing", "single": pieces(single), "pair": pieces(pair), "special_tokens": specials}


def post_processor(rng):
    ends, offsets = {"sep": ["</s>", 2], "cls": ["<s>", 1]}, {"trim_offsets": False, "add_prefix_space": False}
    bert, roberta = {"type": "BertProcessing", **ends}, {"type": "RobertaProcessing", **ends, **offsets}
    byte_level = {"type": "ByteLevel", "use_regex": True, **offsets}
    chains = [[byte_level, template(rng)], [template(rng), bert], [roberta, template(rng)], [bert, roberta]]
    return rng.choice([None, bert, roberta, template(rng), {"type": "Sequence", "processors": rng.choice(chains)}])


def added_tokens(rng, normalizer):
    """No two are equal once normalized, and none is white space: the reference's result would be arbitrary."""
    by_spelling = {}
    for content in rng.sample([*texts.MARKUP, "the", "Cat", "a b", "ab", "É", "中", "12"], rng.choice([0, 2, 6])):
        token = {"id": 0, "content": content} | flags(rng, "single_word", "lstrip", "rstrip", "normalized", "special")
        spelling = normalizer.normalize_str(content) if normalizer and token["normalized"] else content
        if spelling.strip() == spelling != "":
            by_spelling[spelling] = token
    return list(by_spelling.values())


def random_spec(rng):
    spec = {
        "normalizer": sequence(rng, NORMALIZERS, "normalizers", favoured="Replace"),
        "pre_tokenizer": sequence(rng, PRE_TOKENIZERS, "pretokenizers", favoured=rng.choice(["Metaspace", "Split"])),
        "model": {"type": "BPE", "vocab": {}, "merges": []},
    }
    tokenizer = harness.reference(spec)
    make_model = rng.choice(
        [trained_bpe, trained_bpe, counted_unigram, counted_unigram, counted_wordpiece, counted_word_level]
    )
    spec |= {"model": make_model(rng, tokenizer), "post_processor": post_processor(rng)}
    return spec | {"added_tokens": added_tokens(rng, tokenizer.normalizer)}
