"""Times one other tokenizer, in a process of its own: after its imports, from loading the vocab to ids in memory.

Each is given its texts in memory, in the form that it takes fastest, and adds no special token.
"""

import argparse
import importlib
import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

BATCH_BYTES = 8_000_000  # keeps every core busy; a whole corpus of Encoding objects would take gigabytes

Encode = Callable[[Any], Any]


class Peer(NamedTuple):
    modules: list[str]
    load: Callable[[Path], Encode]
    to_lists: Callable[[Any], Iterable[list[int]]] = list
    prepare: Callable[[list[str]], Any] = list
    is_slow: bool = True  # and so may be timed on the start of a corpus; the others gain from a long run
    is_flat: bool = False  # returns arrays, and so takes a whole corpus in one call


def tokenizers_from_tiktoken(vocab: Path) -> Any:
    import tokenizers
    from parity import references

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


def load_tokenizers(vocab: Path) -> Encode:
    """For NAME.model it takes the NAME.json beside it."""
    from parity import references

    is_tiktoken = vocab.suffix == ".tiktoken"
    tokenizer = tokenizers_from_tiktoken(vocab) if is_tiktoken else references.hugging_face(vocab.with_suffix(".json"))
    return lambda texts: tokenizer.encode_batch_fast(texts, add_special_tokens=False)


def load_tokenizers_1(vocab: Path) -> Encode:
    tokenizer = importlib.import_module("tokenizers").Tokenizer.from_file(vocab).compile()
    return lambda texts: tokenizer.encode_batch(texts, add_special_tokens=False, padding=None, truncation=None)


def load_sentencepiece(vocab: Path) -> Encode:
    processor = importlib.import_module("sentencepiece").SentencePieceProcessor(str(vocab))
    return lambda texts: processor.encode(texts)


def load_tiktoken(vocab: Path) -> Encode:
    from parity import references

    encoding = references.tiktoken_encoding(vocab, references.PATTERNS[vocab.stem.removesuffix("_base")])
    return lambda texts: encoding.encode_ordinary_batch(texts)


def load_gigatoken(vocab: Path) -> Encode:
    kind = importlib.import_module("gigatoken").Tokenizer
    tokenizer = {".model": kind.from_sentencepiece, ".tiktoken": kind.from_tiktoken}.get(vocab.suffix, kind)(str(vocab))
    return lambda texts: tokenizer.encode_batch(texts)


def load_tokie(vocab: Path) -> Encode:
    tokenizer = importlib.import_module("tokie").Tokenizer.from_json(str(vocab))
    return lambda texts: tokenizer.encode_batch_flat(texts, add_special_tokens=False)


def ids_of_encodings(encodings: list[Any]) -> Iterator[list[int]]:
    return (encoding.ids for encoding in encodings)


def ids_by_lengths(flat: tuple[Any, Any]) -> Iterator[list[int]]:
    ids, lengths = flat
    return (ids[start:end].tolist() for start, end in itertools.pairwise([0, *lengths.cumsum().tolist()]))


def as_bytes(texts: list[str]) -> list[bytes]:
    return [text.encode() for text in texts]


PEERS = {
    "tokenizers": Peer(["parity.references"], load_tokenizers, ids_of_encodings),
    "tokenizers-1": Peer(["tokenizers"], load_tokenizers_1, ids_of_encodings, is_slow=False),
    "sentencepiece": Peer(["sentencepiece"], load_sentencepiece),
    "tiktoken": Peer(["parity.references"], load_tiktoken),
    "gigatoken": Peer(
        ["gigatoken", "awkward"], load_gigatoken, lambda rows: (row.tolist() for row in rows), as_bytes, False, True
    ),
    "tokie": Peer(["tokie", "numpy"], load_tokie, ids_by_lengths, is_slow=False, is_flat=True),
}


def batches(corpus: Path, n_batch_bytes: int) -> Iterator[tuple[list[str], int]]:
    with corpus.open("rb") as file:
        while lines := file.readlines(n_batch_bytes):
            yield [json.loads(line)["text"] for line in lines], sum(map(len, lines))


def measure(name: str, vocab: Path, corpus: Path, most_bytes: float, our_ids: Path) -> dict[str, float]:
    """The seconds for a corpus of which only the start was taken are in proportion."""
    peer, n_corpus_bytes = PEERS[name], corpus.stat().st_size
    for module in peer.modules:
        importlib.import_module(module)
    ours = [json.loads(line)["input_ids"] for line in our_ids.read_bytes().splitlines()]
    parts = batches(corpus, n_corpus_bytes if peer.is_flat else int(min(BATCH_BYTES, most_bytes)))
    start = time.perf_counter()
    encode = peer.load(vocab)
    loading, seconds, n_bytes, same = time.perf_counter() - start, 0.0, 0, list[bool]()
    for texts, n_part_bytes in parts:
        given = peer.prepare(texts)
        start = time.perf_counter()
        result = encode(given)
        seconds += time.perf_counter() - start
        same += [a == b for a, b in zip(ours[len(same) :], peer.to_lists(result), strict=False)]
        del result  # freed outside the timing
        n_bytes += n_part_bytes
        if peer.is_slow and n_bytes >= most_bytes:
            break
    seconds *= n_corpus_bytes / n_bytes
    return {"loading": loading, "seconds": seconds, "n_compared": len(same), "n_differing": same.count(False)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument, kind in [("name", str), ("vocab", Path), ("corpus", Path), ("most_bytes", float), ("our_ids", Path)]:
        parser.add_argument(argument, type=kind)
    print(json.dumps(measure(**vars(parser.parse_args()))))
