"""Times clean runs under --model beside another build, such as the last release, to show what new checks cost."""

import argparse
import csv
import json
from pathlib import Path

import pyarrow.json
import pyarrow.parquet
from tokenizers import Tokenizer

from bench.warning_cost import N_CLASSES, compare, main, read_texts, write_corpus, write_vocab


def write_model(folder: Path, texts: list[str]) -> Path:
    folder.mkdir()
    config = {"model_type": "bert", "architectures": ["BertForSequenceClassification"], "num_labels": N_CLASSES}
    sizes = {"vocab_size": 32768, "max_position_embeddings": 2**16, "type_vocab_size": 2}
    (folder / "config.json").write_text(json.dumps(config | sizes))
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "PreTrainedTokenizerFast"}))
    write_vocab(folder / "tokenizer.json", texts)
    return folder


def rewrite(corpus: Path, model: Path) -> dict[str, Path]:
    """The same records in the other forms that trainers are given."""
    rows = [json.loads(line) for line in corpus.read_text().splitlines()]
    table, tokenized, columnar = (corpus.with_suffix(suffix) for suffix in (".csv", ".ids.jsonl", ".parquet"))
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    encodings = Tokenizer.from_file(str(model / "tokenizer.json")).encode_batch_fast([row["text"] for row in rows])
    with tokenized.open("w") as file:
        for row, made in zip(rows, encodings, strict=True):
            file.write(
                json.dumps({"input_ids": made.ids, "attention_mask": made.attention_mask, "label": row["label"]})
            )
            file.write("\n")
    pyarrow.parquet.write_table(pyarrow.json.read_json(tokenized), columnar)
    return {"JSONL": corpus, "CSV": table, "ids in JSONL": tokenized, "ids in Parquet": columnar}


def compare_all(arguments: argparse.Namespace, folder: Path) -> None:
    texts = read_texts(arguments.corpus)
    model = write_model(folder / "model", texts)
    words = [word for text in texts for word in text.split()]
    print("| clean check | CPU seconds | × the other build | quartiles |\n|---|---|---|---|")
    for name, most_words in ("documents", 1000), ("short records", 20):
        corpus = write_corpus(folder / "corpus.jsonl", words, most_words, arguments.bytes)
        for form, path in rewrite(corpus, model).items():
            compare(f"{name}, {form}", ["check", str(path), "--model", str(model)], arguments)


if __name__ == "__main__":
    main(__doc__, compare_all, 40_000_000)
