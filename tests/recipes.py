"""Follows a section of docs/recipes.md, block by block, on data that is made up here."""

import json
import os
import pickle
import re
import subprocess

import pyarrow as pa
from support import ROOT, VOCAB, VOCABC, write, write_jsonl
from tokenizers import Tokenizer
from weights_files import table, write_zip_checkpoint

END, N_TOKENS = "<|endoftext|>", 768  # of VOCAB
WORD_CLASSES = {3: 1, 6: 2, 9: 3, 10: 3, 150: 95268}
TINY = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
BERT = {
    "model_type": "bert",
    "architectures": ["BertModel"],
    "max_position_embeddings": 64,
    "type_vocab_size": 2,
    **TINY,
}


def write_model(config, added=(), folder="model", **tokenizer_config):
    tokenizer = Tokenizer.from_file(str(VOCAB))
    tokenizer.add_special_tokens(list(added))
    write(f"{folder}/config.json", json.dumps({"vocab_size": N_TOKENS, **config}))
    write(f"{folder}/tokenizer.json", tokenizer.to_str())
    declared = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": END, "eos_token": END}
    write(f"{folder}/tokenizer_config.json", json.dumps({**declared, **tokenizer_config}))


def write_dataset(folder, **columns):
    """As datasets' save_to_disk does."""
    rows = pa.table(columns)
    unset = dict.fromkeys(["_format_columns", "_format_type", "_split"])
    state = {"_fingerprint": "0", "_format_kwargs": {}, "_output_all_columns": False, **unset}
    write(f"{folder}/state.json", json.dumps({"_data_files": [{"filename": "data.arrow"}], **state}))
    write(f"{folder}/dataset_info.json", "{}")
    with pa.ipc.new_stream(f"{folder}/data.arrow", rows.schema) as writer:
        writer.write_table(rows)


def setfit():
    write_model(BERT)
    write("intents.csv", "text,label,label_text\n" + "".join(f'"Hi, {i}",{i % 30 + 1},x\n' for i in range(60)))


def plbert():
    """The classes run to 95268, and the word 150 alone has that one."""
    write("symbols.json", json.dumps(list("$ U'aɪðə'")))
    write("config.yml", "dataset_params:\n  word_separator: 3\nmodel_params:\n  vocab_size: 9\n")
    write("token_maps.pkl", pickle.dumps({word: {"word": "w", "token": to} for word, to in WORD_CLASSES.items()}))
    write_zip_checkpoint("step_5000.t7", {"net": {"module.word_predictor.weight": table(95268)}, "step": 5000})
    write_dataset("wiki", input_ids=[[6, 150 if i == 7 else 9] for i in range(10)], phonemes=[["aɪ", "ðə?"]] * 10)


def keyphrase():
    write_zip_checkpoint("vocab.pt", {"word2idx": {"<pad>": 0, "<unk>": 1, "deep": 2, "nets": 49999, "rare": 50000}})
    write("train_src.txt", "deep rare nets\n" + "deep " * 3000 + "\n")
    write("train_trg.txt", "deep nets\nnew\n")


def vec2text():
    shape = {
        "vocab_size": 32128,
        "d_model": 8,
        "d_ff": 8,
        "d_kv": 8,
        "num_heads": 1,
        "num_layers": 1,
        "decoder_start_token_id": 0,
    }
    write_model(
        {"model_type": "t5", "architectures": ["T5ForConditionalGeneration"], "is_encoder_decoder": True, **shape}
    )
    write("embedder/config.json", '{"vocab_size": 2000}')
    labels = [[5, 32128 if i == 17 else 1, -100] for i in range(20)]
    write_dataset("cache/train", input_ids=[[5, 1, 0]] * 20, labels=labels, embedder_input_ids=[[1999, 7]] * 20)
    write("cache/dataset_dict.json", '{"splits": ["train"]}')


def tagging():
    write_model(BERT)
    long = {"tokens": ["Ada", "Byron", "saw", "New", "York"], "tags": ["B-PER", "I-PER", "O", "B-LOC", "I-LOC"]}
    write_jsonl([long, {"tokens": ["Yes"], "tags": ["O"]}], "ner.jsonl")


def chat():
    template = (
        "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{{ eos_token }}{% endfor %}"
        "{% if add_generation_prompt %}<|assistant|>{% endif %}"
    )
    config = {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "max_position_embeddings": 64, **TINY}
    write_model(config, ["<|user|>", "<|assistant|>"], chat_template=template)
    turns = [("Was it good?", "Very."), ("And the end?", "It was far too long.")]
    chats = [[{"role": "user", "content": asked}, {"role": "assistant", "content": said}] for asked, said in turns]
    write_jsonl([{"messages": messages} for messages in chats], "chats.jsonl")


DATA = {
    "SetFit": setfit,
    "PL-BERT": plbert,
    "A keyphrase model": keyphrase,
    "vec2text": vec2text,
    "Tagging": tagging,
    "Chat templates": chat,
}


def sections():
    """The text under each heading."""
    parts = re.split(r"^## (.*)\n", (ROOT / "docs/recipes.md").read_text(encoding="utf-8"), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def run_session(session):
    """Each line that the page shows must start a line of the output, and the first tells the exit status."""
    for entry in session.replace("\\\n", "").split("$ vocabc")[1:]:
        arguments, *shown = entry.splitlines()
        command = f'"$VOCABC"{arguments} 2>&1'
        env = {**os.environ, "VOCABC": str(VOCABC)}
        done = subprocess.run(command, shell=True, env=env, stdout=subprocess.PIPE, text=True, check=False)
        first = shown[0] if shown else ""
        status = 1 if first.startswith("error[") else 2 if first.startswith("error:") else 0
        assert done.returncode == status, f"vocabc{arguments}\n{done.stdout}"
        for line in shown:
            assert f"\n{line.removesuffix(' …')}" in f"\n{done.stdout}", f"vocabc{arguments}\n{done.stdout}"


def follow(title, with_python):
    """Gives what the Python defined. Without Python, it stops at the first such block."""
    defined = {}
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", sections()[title], flags=re.M | re.S):
        if language == "yaml":
            write("plan.yaml", text)
        elif language == "console":
            run_session(text)
        elif with_python:
            exec(text, defined)
        else:
            break
    return defined
