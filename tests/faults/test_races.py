"""Jobs of several units on several threads give what one gives. `make test-races` runs them under ThreadSanitizer."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
from cli import token_files
from support import MODEL, VOCABC, reviews, run, snapshot, write, write_jsonl

from faults import rig

MODELLED = " ".join(map(str, MODEL))
LABELLED = f"{MODELLED} --label label --head-size 3"
COMMANDS = {
    "shards": f"compile data {LABELLED} --shard-size 40K -o w",
    "a stream": f"compile a.csv.gz {LABELLED} -o w",
    "several streams": f"compile a.csv.gz data/0.jsonl a.csv.gz a.csv.gz {LABELLED} --part 0/1 -o w",
    "a stream to decode": f"compile a.csv.gz a.csv.gz {LABELLED} --encoding latin1 -o w",
    "streams left unread": f"check a.csv.gz a.csv.gz a.csv.gz {MODELLED} --label label --head-size 2 --fail-fast",
    "large files in step": "compile large.csv --plan large.json --encoding latin1 --drop-bad -o w",
    "large files left unread": "check large.csv --plan large.json --fail-fast",
    "repairs": f"compile data {MODELLED} --label label --head-size 2 --drop-bad --max-length 30 --truncate -o w",
    "a refusal": f"check data {LABELLED} --embedding-size 300 --bad-records w/bad.jsonl",
    "failing fast": f"check data {LABELLED} --embedding-size 300 --fail-fast",
    "a part": f"compile data {LABELLED} --shard-size 40K --part 1/2 -o w",
    "a plan": "compile --plan plan.json -o w",
    "token files": "compile a.bin --embedding-size 70000 -o w",
    "a mix": "mix compiled compiled --dedup --validation 10% --tokens 3M -o w",
    "verify": "verify compiled",
    "export": "export compiled --field input_ids --format megatron -o w/a",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("races"))
        for i in range(12):
            write_jsonl(
                [row | {"text": f"{row['text']} w{i}x{k}"} for k, row in enumerate(reviews())], f"data/{i}.jsonl"
            )
        rows = "".join(f"the lamp {i} is fine,{i % 3},{'x' * 1000}\n" for i in range(4000))
        write("a.csv.gz", gzip.compress(f"text,label,more\n{rows}".encode(), 1))
        write("large.csv", f"text,label,more\n{rows * 3}")
        write("lines.txt", rows)
        field = {"file": "lines.txt", "encode": "words", "vocab": ["the", "lamp"], "unknown": 0, "size": 2}
        write("plan.json", json.dumps({"fields": {"source": field, "target": field}}))
        fields = {"text": field | {"file": write("large.txt", rows * 3)}, "label": {"encode": "classes", "size": 2}}
        write("large.json", json.dumps({"fields": fields}))
        token_files.write_megatron([range(i, i + 1000) for i in range(1000)], "int32")
        run("compile", "data", *LABELLED.split(), "--shard-size", "40K", "-o", "compiled")
        return Path.cwd()


@pytest.mark.parametrize("name", COMMANDS)
def test_several_threads(name, folder, monkeypatch):
    def outcome(program, n_threads):
        rig.restore({})
        command = [program, *COMMANDS[name].split(), "--json", "--threads", str(n_threads)]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        assert process.returncode in (0, 1) and "Sanitizer" not in process.stderr, process.stderr
        published = {
            name: content for name, content in snapshot("w").items() if not name.endswith(("journal", "report"))
        }
        return process.returncode, process.stdout, published

    monkeypatch.chdir(folder)
    assert outcome(rig.FAULTY, 8 if "large" in name else 4) == outcome(VOCABC, 1)
