"""Small, sound files of each format, made from testdata/. Each function gives the contents of a case's files."""

import base64
import collections
import gzip
import json
import lzma
import pickle
import random
import re
import struct
from pathlib import Path

import numpy as np
import support
import weights_files
import zstandard
from cli import sample_folders, shard_reader, token_files
from parity import components, harness, references, texts
from weights_files import table

ROWS = support.reviews()[:3]
TEXT = "\n".join([ROWS[0]["text"][:60], *texts.random_texts(seed=3, count=12, most_parts=12)])
RECORDS = [[1, 2, 3], [], [70, 5]]


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def contents(*names):
    return [Path(name).read_bytes() for name in names]


# ---- Vocabs ----


def small_bpe():
    """The sample vocab, cut down to its first merges."""
    merges = harness.sample_spec()["model"]["merges"][:10]
    tokens = [*components.SPECIALS, *"Ġ▁ abcdehilnorst.", "<0xC3>", "<0xA9>", *(p for pair in merges for p in pair)]
    return {"type": "BPE", "vocab": components.numbered(tokens + ["".join(pair) for pair in merges]), "merges": merges}


def small_charsmap():
    support.write("rules.tsv", "41\t61\n65 301\tE9\nFB01\t66 69\n9\t20\n")
    model = harness.sentencepiece_model(model_type="char", normalization_rule_tsv="rules.tsv")
    return harness.editable(model).normalizer_spec.precompiled_charsmap


def tokenizer_jsons():
    rng, bpe, charsmap = random.Random(0), small_bpe(), base64.b64encode(small_charsmap()).decode()
    tokens = list(bpe["vocab"])
    models = [
        bpe | {"unk_token": "<unk>", "fuse_unk": True, "byte_fallback": True, "ignore_merges": False},
        bpe | {"merges": [" ".join(pair) for pair in bpe["merges"]], "end_of_word_suffix": "", "dropout": None},
        {"type": "Unigram", "unk_id": 0, "byte_fallback": True, "vocab": [[t, -1.5 - len(t)] for t in tokens]},
        {"type": "WordLevel", "unk_token": "<unk>", "vocab": bpe["vocab"]},
        {"type": "WordPiece", "unk_token": "<unk>", "continuing_subword_prefix": "Ġ", "vocab": bpe["vocab"]}
        | {"max_input_chars_per_word": 9},
    ]
    normalizers = components.NORMALIZERS | {"Precompiled": lambda rng: {"precompiled_charsmap": charsmap}}
    for i in range(60):
        spec = {
            "normalizer": components.sequence(rng, normalizers, "normalizers", "Replace"),
            "pre_tokenizer": components.sequence(rng, components.PRE_TOKENIZERS, "pretokenizers", "Split"),
            "post_processor": components.post_processor(rng),
            "added_tokens": components.added_tokens(rng, None),
            "model": models[i % len(models)],
        }
        yield compact(spec), TEXT
    for pattern in references.PATTERNS.values():
        split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}
        steps = [split, {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}]
        yield compact({"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}, "model": bpe}), TEXT


def side_files():
    decoder = {"40": {"content": "<x>", "special": True, "lstrip": True}}
    config = {"eos_token": "</s>", "pad_token": {"content": "<x>"}, "added_tokens_decoder": decoder}
    config |= {"do_lower_case": True, "add_bos_token": True, "add_prefix_space": False}
    return compact(config), compact({"additional_special_tokens": ["<s>"]}), compact({"<y>": 41})


def vocab_and_merges():
    bpe = small_bpe()
    return compact(bpe["vocab"]), "#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in bpe["merges"])


def vocab_txt():
    return "[UNK]\n[CLS]\n[SEP]\n[PAD]\n</s>\na\nthe\n##s\n##e\nt\n.\né\n"


def tiktoken():
    tokens = [*(bytes([byte]) for byte in range(256)), b"th", b"the", b" the", b"  ", "é".encode()]
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens))


def sentencepiece_models():
    for kind, more in [("unigram", {}), ("bpe", {"user_defined_symbols": "<x>"}), ("char", {})]:
        model = harness.editable(harness.sentencepiece_model(model_type=kind, vocab_size=400, **more))
        del model.pieces[40:]
        model.normalizer_spec.precompiled_charsmap = b""
        yield model.SerializeToString(), TEXT
        model.normalizer_spec.precompiled_charsmap = small_charsmap()
        model.normalizer_spec.add_dummy_prefix = model.normalizer_spec.remove_extra_whitespaces = False
        yield model.SerializeToString(), TEXT
        model.trainer_spec.byte_fallback = True
        for byte in range(256):
            model.pieces.add(piece=f"<0x{byte:02X}>", type="BYTE")
        yield model.SerializeToString(), TEXT


# ---- Corpora ----


def tables(delimiter):
    rows = [["id", "text", "label"], *([str(i), f'"{r["text"][:30]}"', str(r["label"])] for i, r in enumerate(ROWS))]
    plain = "".join(delimiter.join(row) + "\n" for row in rows)
    odd = '\ufeffA title\r\n\r\n Text @LABEL\r\n"a ""b""\r\nc"@"3,0"\r\n@\r\nd@"[0, 2]"'.replace("@", delimiter)
    return [(plain,), (odd,), (plain.replace("\n", "\r"),), (plain.encode("utf-16"),)]


def json_lines():
    rows = [*ROWS, {"text": "é\U0001f600\n\0", "label": 1.0, "more": {"a": [None, True, float("nan"), -1e99]}}]
    return "".join(json.dumps(row) + "\n" for row in rows)


def tokenized_lines():
    rows = [{"input_ids": ids, "labels": [-100, *ids][: len(ids)], "attention_mask": [1] * len(ids)} for ids in RECORDS]
    return "".join(json.dumps(row) + "\n" for row in rows)


def compressed(text):
    return [(pack(text.encode()),) for pack in (bytes, gzip.compress, lzma.compress, zstandard.compress)]


def token_file(write, dtype, *names):
    write(RECORDS, dtype)
    return contents(*names)


def npy_rows():
    np.save("a.npy", np.asfortranarray(np.arange(6, dtype=">i4").reshape(2, 3)))
    yield contents("a.npy")
    np.save("a.npy", np.arange(6, dtype="<u2").reshape(2, 3))
    yield contents("a.npy")
    yield from (token_file(token_files.write_npy, dtype, "a.npy") for dtype in ("uint8", "int64"))


def mds_folders():
    """Writes each in turn to the folder `a`."""
    yield sample_folders.write_mds_tokens([RECORDS], folder="a")
    cells = [b"\x10" + sample_folders.ndarray([1, 2], "<u2"), bytes(8), b"text"]
    columns = {"input_ids": ("ndarray", None), "label": ("int", 8), "text": ("str", None)}
    yield sample_folders.write_mds([[cells]], columns, "a")


# ---- Models ----

TENSORS = {
    "bert.embeddings.word_embeddings.weight": table(20),
    "bert.embeddings.position_embeddings.weight": table(8),
    "classifier.weight": table(3),
}


def pickles():
    shared = ["é", b"\xff", 2**70, -1.5, None, True, {1}, frozenset([2]), (), np.int64(3), np.arange(2)]
    value = {"model": collections.OrderedDict(size=20, a=shared, b=shared), "n": collections.Counter("ab")}
    return [(pickle.dumps(value | {"args": Exception(1)}, protocol),) for protocol in range(6)]


def checkpoints():
    for write in (weights_files.write_legacy_checkpoint, weights_files.write_zip_checkpoint):
        write("a.pt", {"model": {"size": 20, **TENSORS}})
        yield contents("a.pt")


def safetensors():
    weights_files.write_safetensors("a", TENSORS)
    return Path("a").read_bytes()


def configs():
    bert = {"model_type": "bert", "architectures": ["BertForSequenceClassification"], "vocab_size": 20}
    bert |= {"max_position_embeddings": 8, "id2label": {"0": "a", "1": "b", "2": "c"}, "label2id": {"a": 0}}
    gpt2 = {"model_type": "gpt2", "vocab_size": 20, "n_positions": 8, "eos_token_id": [1, 2], "pad_token_id": 0}
    nested = {"model_type": "encoder-decoder", "is_encoder_decoder": True, "encoder": bert, "decoder": gpt2}
    return [compact(config) for config in (bert, gpt2, nested, {"model_type": "roberta", "text_config": bert})]


def weights_index():
    return compact({"metadata": {}, "weight_map": dict.fromkeys(TENSORS, "a.safetensors")})


# ---- Compiled folders ----


def stored_frame(content):
    """A zstd frame that is not compressed, so that a change of one byte changes one byte."""
    header = struct.pack("<IBI", 0xFD2FB528, 0xA0, len(content))
    return header + (len(content) << 3 | 1).to_bytes(3, "little") + content


def without_checksums(folder):
    """The files of a compiled folder, by name, as if every XXH3-64 were 0."""
    manifest, files = shard_reader.read_manifest(folder), {}
    for entry in manifest["shards"]:
        shard = shard_reader.Shard(folder, entry)
        end = len(shard.data) - (8 * len(shard.blocks) + 33)
        data = shard.data[: end - 16] + bytes(16) + shard.data[end:]
        for block in shard.blocks:
            data = data.replace(struct.pack("<Q", block.checksum), bytes(8))
        files[entry["file"]] = data
    for entry in [*manifest["vocabs"], *(field["histogram"] for field in manifest["fields"] if "histogram" in field)]:
        content = shard_reader.read_attachment(folder, entry)
        files[entry["file"]] = (
            stored_frame(content) if len(content) < 1000 else Path(folder, entry["file"]).read_bytes()
        )
        entry["bytes"] = len(files[entry["file"]])
    manifest["checksum"] = "0" * 16
    text = '{\n  "format": "vocabc",\n' + compact(manifest)[1:-1] + "\n}\n"
    files = {"manifest.json": re.sub(r"-[0-9a-f]{16}\.", f"-{0:016}.", text), **files}
    return {re.sub(r"-[0-9a-f]{16}\.", f"-{0:016}.", name): data for name, data in files.items()}


CONLL = "-DOCSTART- -X- O\n\n# id = 1\nthe DT 0\na DT 2\n\n# # 1\n"


def squad() -> str:
    question = {"id": "1", "question": "the", "answers": [{"text": "a", "answer_start": 4}]}
    article = {"title": "a", "paragraphs": [{"context": "the a", "qas": [question, question]}]}
    return json.dumps({"data": [article, article], "version": "1.1"})
