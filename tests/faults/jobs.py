"""Tiny jobs that between them use every reader and writer. Each writes only below the folder `w`."""

import gzip
import json
import lzma
import os
import pickle
import shutil
from typing import NamedTuple

import chat_models
import pyarrow as pa
import pyarrow.parquet as pq
import weights_files
import zstandard
from chat_models import assistant, chat_model, user
from cli import sample_folders, token_files
from fuzz import seeds, targets
from support import write, write_jsonl


class Job(NamedTuple):
    command: str
    earlier: tuple[str, ...] = ()  # the commands that come before it
    status: int = 0
    recovery: str = ""  # the flag with which the command mends what a fault has left
    later: str = ""  # a command that follows that
    killed_at_rename: int = 0  # at which the command itself was killed, before


WORDS = "--vocab words.txt --embedding-size 12"
LABELLED = f"{WORDS} --label label --head-size 3"
COMPILE = f"compile corpus {LABELLED} --shard-size 1 -o w/a/out"
EXPORT = "export compiled --field input_ids -o w/a/out --format"
CHATS = "compile chats.jsonl --model chat --drop-bad -o w/a/out"
MIX = "mix compiled:2 compiled:1 --tokens 30 --shard-size 48 -o w/a/out"
SPLIT = "mix text text --dedup --validation 40% --pack 4 --shard-size 8 -o w/a/out"

JOBS = {
    "compile": Job(COMPILE, recovery="--resume"),
    "resume a killed run": Job(f"{COMPILE} --resume", recovery="--resume", killed_at_rename=3),
    "resume a finished run": Job(f"{COMPILE} --resume", earlier=(f"{COMPILE} --resume",), recovery="--resume"),
    "a part": Job(
        f"{COMPILE} --part 1/2", earlier=(f"{COMPILE} --part 0/2",), recovery="--resume", later="merge w/a/out"
    ),
    "merge": Job("merge w/a/out", earlier=(f"{COMPILE} --part 0/2", f"{COMPILE} --part 1/2"), recovery="--resume"),
    "compile over an earlier output": Job(
        f"{COMPILE} --force", earlier=(f"compile corpus/0.jsonl {WORDS} -o w/a/out",), recovery="--force"
    ),
    "compile with repairs": Job(
        f"compile bad.jsonl {LABELLED} --drop-bad --max-length 5 --truncate --level small -o w/out", recovery="--force"
    ),
    "a refusal": Job(
        "check bad.jsonl --vocab words.txt --embedding-size 7 --label label --head-size 2 --max-length 5 --json"
        " --html w/page.html --bad-records w/bad.jsonl",
        status=1,
    ),
    "mix": Job(MIX, recovery="--resume"),
    "resume a killed mix": Job(f"{MIX} --resume", recovery="--resume", killed_at_rename=2),
    "mix into two folders": Job(SPLIT, recovery="--resume"),
    "mix over two earlier folders": Job(f"{SPLIT} --force", earlier=(f"{SPLIT} --seed 1",), recovery="--force"),
    "a part of a mix": Job(
        f"{SPLIT} --part 1/2", earlier=(f"{SPLIT} --part 0/2",), recovery="--resume", later="merge w/a/out"
    ),
    "merge of a mix": Job("merge w/a/out", earlier=(f"{SPLIT} --part 0/2", f"{SPLIT} --part 1/2"), recovery="--resume"),
    "export one file": Job(f"{EXPORT} npy", recovery="--force"),
    "export two files over earlier ones": Job(
        f"{EXPORT} megatron --force", earlier=(f"{EXPORT} megatron --dtype int32",), recovery="--force"
    ),
    "export to MDS over an earlier one": Job(
        f"{EXPORT} mds --shard-size 100 --force", earlier=(f"{EXPORT} mds --shard-size 60",), recovery="--force"
    ),
    "verify": Job("verify compiled --vocab words.txt --json"),
    "dump": Job("dump compiled --decode"),
    "dump as text": Job("dump compiled --show --limit 2"),
    "inspect": Job("inspect compiled"),
    "diff": Job("diff model/tokenizer.json compiled --json", status=1),
    "explain": Job("explain id-range"),
    "a model folder": Job("compile corpus/0.jsonl --model model --text-pair text --json -o w/out"),
    "checkpoints": Job(
        "check --vocab words.txt --model torch/old.pt --head-size torch/new.pt#word_embeddings.weight --json"
    ),
    "a plan": Job("compile reviews.jsonl --plan plan.yaml -o w/out"),
    "a plan of parallel files": Job("check --plan parallel.yaml --json"),
    "SentencePiece": Job("compile a.csv --vocab a.model --embedding-size sizes.yaml#rows -o w/out"),
    "tiktoken": Job("compile a.txt --vocab a.tiktoken --pattern [a-z]+|. --embedding-size sizes.pkl#rows -o w/out"),
    "vocab and merges": Job("compile a.json --vocab merges --embedding-size 99 -o w/out"),
    "compressed text": Job(f"check a.jsonl.gz a.jsonl.xz a.jsonl.zst {WORDS} --json"),
    "another encoding": Job(f"check wide.csv --encoding utf-16 {LABELLED} --classes 0,1 --json"),
    "tagged words": Job(f"check tagged.jsonl --words words {LABELLED} --json"),
    "a tokenizer class": Job("check a.txt --model class --json"),
    "a rebuilt tokenizer": Job("check a.txt --model rebuilt --json"),
    "an adapter": Job("check corpus/0.jsonl --model adapter --json"),
    "nested columns": Job("check nested.jsonl --model model --json"),
    "pictures": Job("check pictures.jsonl --model vit --json"),
    "CoNLL": Job(f"check a.conll {WORDS} --head-size 2 --classes O,B --json"),
    "SQuAD": Job(f"check squad.json {WORDS} --json"),
    "a dataset's splits": Job(f"check splits --split train {WORDS} --json"),
    "choices": Job("compile choices.jsonl --embedding-size 9 --json -o w/out"),
    "chats": Job(f"{CHATS} --template-var mood=[1] --stop-token <|end|> --json", recovery="--force"),
    "a part of chats": Job(
        f"{CHATS} --part 1/2 --resume", earlier=(f"{CHATS} --part 0/2",), recovery="--resume", later="merge w/a/out"
    ),
    "chats whose next turn stops them": Job("check chats.jsonl --model stopless --json"),
    "splits that load together": Job("check splits --model model --json"),
    "chats with generation tags": Job("check chats.jsonl --model chat --chat-template tagged.jinja --train-on last"),
    "preference pairs": Job("check pairs.jsonl --model chat --max-length 14 --truncate --json"),
    "a page of chats": Job("check chats.jsonl --model chat --html w/page.html"),
    "pairs of strings": Job("check string-pairs.jsonl --model chat --json"),
    "token files": Job("verify a.bin a.ds a.npy --embedding-size 99 --json"),
    "MDS and litdata": Job("verify mds lit --embedding-size 99 --json"),
}

PARQUET = f"compile a.parquet {LABELLED} --shard-size 1 -o w/a/out"

COLUMNAR_JOBS = {
    "Parquet": Job(PARQUET, recovery="--resume"),
    "a part of Parquet": Job(
        f"{PARQUET} --part 1/2", earlier=(f"{PARQUET} --part 0/2",), recovery="--resume", later="merge w/a/out"
    ),
    "merge of Parquet": Job(
        "merge w/a/out", earlier=(f"{PARQUET} --part 0/2", f"{PARQUET} --part 1/2"), recovery="--resume"
    ),
    "Arrow": Job(f"compile a.feather a.arrows {LABELLED} -o w/a/out", recovery="--force"),
    "chats in Parquet": Job("check chats.parquet --model chat --json"),
    "export to Arrow": Job("export compiled -o w/a/out --format arrow", recovery="--force"),
    "Parquet files that load together": Job("check a.parquet a.parquet --model model --json"),
    "export to Parquet": Job("export compiled -o w/a/out --format parquet", recovery="--force"),
}

ROWS = [{"text": "the a.", "label": 0}, {"text": "é thes <y>", "label": 1}]


def write_corpora():
    for i in range(3):
        write_jsonl([*ROWS, {"text": "a " * i, "label": 2}], f"corpus/{i}.jsonl")
    lines = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
    write("bad.jsonl", lines + b'{"text": "a a a a a a [SEP]", "label": 2}\n{"text": "a", "label": 7}\n{"text"\n\xff\n')
    for suffix, pack in {"gz": gzip.compress, "xz": lzma.compress, "zst": zstandard.compress}.items():
        write(f"a.jsonl.{suffix}", pack(lines))
    write("a.json", json.dumps(ROWS))
    write("a.txt", "the a.\nthes é\n" * 2)
    table = 'text,label\n"the ""a""",0\né thes,1\nthe the,1\n'
    write("a.csv", table)
    write("wide.csv", table.encode("utf-16"))
    write_jsonl([{"words": ["thes", "a"], "label": [0, 2]}], "tagged.jsonl")
    write_jsonl([{"input_ids": [[1, 2], [3]], "label": 1, "idx": 0}], "choices.jsonl")
    write_jsonl([row | {"meta": {"tags": [{"name": "a"}]}} for row in ROWS], "nested.jsonl")
    write_jsonl([{"pixel_values": [[[0.5]]], "label": 0}], "pictures.jsonl")
    write("vit/config.json", json.dumps({"model_type": "vit", "num_labels": 2, "num_channels": 1, "image_size": 1}))
    write("a.conll", "the O\nthes B\n\na O\n")
    question = {"id": "1", "question": "the", "answers": [{"text": "a", "answer_start": 4}]}
    write("squad.json", json.dumps({"data": [{"paragraphs": [{"context": "the a.", "qas": [question]}]}]}))
    for split in ("train", "test"):
        write_jsonl(ROWS, f"splits/data/{split}.jsonl")
    write("splits/README.md", "---\nconfigs:\n- data_files:\n  - {split: train, path: data/train*}\n---\n")
    token_files.write_megatron(seeds.RECORDS, "uint16")
    token_files.write_datatrove(seeds.RECORDS, "uint16")
    token_files.write_npy(seeds.RECORDS, "int32")
    sample_folders.write_mds_tokens([seeds.RECORDS] * 2, compress=True, hashed=True)
    sample_folders.write_litdata([seeds.RECORDS], loader="PyTreeLoader", level="batch")


def write_columnar():
    table = pa.Table.from_pylist([{"unread": [1.5], **row} for row in ROWS] * 4)
    pq.write_table(table, "a.parquet", row_group_size=2, compression={"text": "zstd", "label": "gzip"})
    for name, new_writer, codec in [("a.feather", pa.ipc.new_file, "lz4"), ("a.arrows", pa.ipc.new_stream, "zstd")]:
        with new_writer(name, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
            writer.write_table(table, max_chunksize=4)


def write_vocabs():
    write("a.tiktoken", seeds.tiktoken())
    write("a.model", list(seeds.sentencepiece_models())[1][0])
    for name, content in zip(("vocab.json", "merges.txt"), seeds.vocab_and_merges(), strict=True):
        write(f"merges/{name}", content)
    replace = {"type": "Replace", "pattern": {"Regex": " +"}, "content": " "}
    spec = {
        "normalizer": {"type": "Sequence", "normalizers": [{"type": "NFKC"}, replace]},
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"},
        "added_tokens": [{"id": 2, "content": "</s>", "special": True}],
        "model": seeds.small_bpe() | {"unk_token": "<unk>"},
    }
    write("model/tokenizer.json", json.dumps(spec))
    write("model/added_tokens.json", json.dumps({"<y>": len(spec["model"]["vocab"])}))
    write("model/tokenizer_config.json", '{"eos_token": "</s>"}')


def write_models():
    tensors = seeds.TENSORS | {
        "bert.embeddings.word_embeddings.weight": weights_files.table(99),
        "bert.embeddings.position_embeddings.weight": weights_files.table(64),
    }
    config = json.loads(seeds.configs()[0]) | {"vocab_size": 99, "max_position_embeddings": 64}
    write("model/config.json", json.dumps(config))
    write("model/model.safetensors.index.json", seeds.weights_index())
    weights_files.write_safetensors("model/a.safetensors", tensors)
    write("adapter/adapter_config.json", '{"base_model_name_or_path": "model"}')
    weights_files.write_safetensors("adapter/adapter_model.safetensors", {"classifier.weight": weights_files.table(3)})
    write("class/vocab.txt", seeds.vocab_txt())
    shutil.copytree("model", "rebuilt", ignore=shutil.ignore_patterns("*.safetensors*"))
    write("rebuilt/tokenizer_config.json", '{"tokenizer_class": "LlamaTokenizer"}')
    for folder, model_type in [("class", "bert"), ("rebuilt", "llama")]:
        write(f"{folder}/config.json", json.dumps({"model_type": model_type, "vocab_size": 99}))
    os.mkdir("torch")
    weights_files.write_legacy_checkpoint("torch/old.pt", tensors)
    weights_files.write_zip_checkpoint("torch/new.pt", tensors)
    write("sizes.yaml", "base: &a {n: 1}\nother: *a\nrows: 300000\n")
    write("sizes.pkl", pickle.dumps({"rows": 300}))


def write_chat_inputs():
    vocab = chat_models.tokenizer_of_bytes()
    dated = "{{ strftime_now('%Y') and mood }}"
    chat_model(dated + chat_models.DROPS_REASONING, name="chat", vocab=vocab)
    chat_model(chat_models.NEXT_TURN_STOPS, stops=["<|user|>", "<|tool|>"], name="stopless", vocab=vocab)
    write("tagged.jinja", chat_models.TAGGED)
    parts = user([{"type": "text", "text": "a"}])
    turns = [parts, chat_models.call('{"n": 1.5}'), chat_models.tool('"b"'), assistant("c<|end|>", thinking="d")]
    turns += [user("e"), assistant("f", tool_calls=[])]
    write_jsonl([{"messages": turns, "tools": json.dumps(chat_models.TOOLS)}], "chats.jsonl")
    as_json = pa.array(map(json.dumps, turns), pa.json_())
    pq.write_table(pa.table({"messages": pa.ListArray.from_arrays([0, len(turns)], as_json)}), "chats.parquet")
    write_jsonl([{"chosen": [parts, assistant("b" * 20)], "rejected": [parts, assistant("c")]}], "pairs.jsonl")
    write_jsonl([{"prompt": "a", "chosen": "b", "rejected": "c"}], "string-pairs.jsonl")


def write_inputs():
    for name, content in targets.FIXED_FILES.items():
        write(name, content)
    write("plan.yaml", targets.PLAN)
    write("parallel.yaml", targets.PARALLEL_PLAN)
    write("entries", "a\nthe\n" * 6)
    write_corpora()
    write_columnar()
    write_vocabs()
    write_models()
    write_chat_inputs()
