"""Other tokenizers, timed from texts in memory to ids in memory. Loading the vocab and the corpus is not timed."""

import argparse
import itertools
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import gigatoken
import sentencepiece
import tokenizers
import tokie
from parity import references

BATCH_BYTES = 8_000_000  # keeps every core busy; a whole corpus of Encoding objects would take gigabytes

Run = Callable[[list[str]], object]


def tokenizers_from_tiktoken(vocab: Path) -> tokenizers.Tokenizer:
    hidden = [byte for byte in range(256) if not (33 <= byte <= 126 or (byte >= 161 and byte != 173))]
    letters = {byte: 256 + i for i, byte in enumerate(hidden)}
    ranks = {
        token.decode("latin-1").translate(letters): rank for token, rank in references.tiktoken_ranks(vocab).items()
    }
    halves = ((token[:i], token[i:]) for token in ranks for i in range(1, len(token)))
    merges = [(left, right) for left, right in halves if left in ranks and right in ranks]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(ranks, merges, ignore_merges=True))
    pattern = references.PATTERNS[vocab.stem.removesuffix("_base").replace("cl100k", "llama3")]
    split = tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")
    as_bytes = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Sequence([split, as_bytes])
    return tokenizer


def load_tokenizers(vocab: Path) -> Run:
    """For NAME.model it takes the NAME.json beside it."""
    is_tiktoken = vocab.suffix == ".tiktoken"
    tokenizer = tokenizers_from_tiktoken(vocab) if is_tiktoken else references.hugging_face(vocab.with_suffix(".json"))
    return lambda texts: tokenizer.encode_batch_fast(texts)


def load_sentencepiece(vocab: Path) -> Run:
    processor = sentencepiece.SentencePieceProcessor(str(vocab))
    return lambda texts: processor.encode(texts)


def load_tiktoken(vocab: Path) -> Run:
    encoding = references.tiktoken_encoding(vocab, references.PATTERNS[vocab.stem.removesuffix("_base")])
    return lambda texts: encoding.encode_ordinary_batch(texts)


def load_gigatoken(vocab: Path) -> Run:
    loaders: dict[str, Callable[[str], gigatoken.Tokenizer]] = {
        ".model": gigatoken.Tokenizer.from_sentencepiece,
        ".tiktoken": gigatoken.Tokenizer.from_tiktoken,
    }
    tokenizer = loaders.get(vocab.suffix, gigatoken.Tokenizer)(str(vocab))
    return lambda texts: tokenizer.encode_batch(texts)


def load_tokie(vocab: Path) -> Run:
    tokenizer = tokie.Tokenizer.from_json(str(vocab))
    return lambda texts: tokenizer.encode_batch_flat(texts)  # type: ignore[attr-defined, unused-ignore]


PEERS = {
    "tokenizers": load_tokenizers,
    "sentencepiece": load_sentencepiece,
    "tiktoken": load_tiktoken,
    "gigatoken": load_gigatoken,
    "tokie": load_tokie,
}


def batches(corpus: Path, n_batch_bytes: float) -> Iterator[tuple[list[str], int]]:
    with corpus.open("rb") as file:
        while lines := file.readlines(int(n_batch_bytes)):
            yield [json.loads(line)["text"] for line in lines], sum(map(len, lines))


def bytes_per_second(peer: str, vocab: Path, corpus: Path, most_bytes: float) -> float:
    run = PEERS[peer](vocab)
    if peer == "gigatoken":  # it returns flat arrays, and is quick enough to take the whole corpus in one call
        parts: Iterator[tuple[list[str], int]] = batches(corpus, corpus.stat().st_size)
    else:
        parts = itertools.islice(batches(corpus, BATCH_BYTES), int(most_bytes // BATCH_BYTES) or 1)
    seconds, n_bytes = 0.0, 0
    for texts, n_part_bytes in parts:
        start = time.perf_counter()
        result = run(texts)
        seconds += time.perf_counter() - start
        n_bytes += n_part_bytes
        del result  # freed outside the timing
    return n_bytes / seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prints one peer's bytes per second, in a process of its own.")
    for name, kind in [("peer", str), ("vocab", Path), ("corpus", Path), ("most_bytes", float)]:
        parser.add_argument(name, type=kind)
    print(bytes_per_second(**vars(parser.parse_args())))
