"""The real trainers take compiled chats and pairs, and learn from just the ids that vocabc made targets."""

import copy
from typing import Any

import chat_models as chats
import datasets
import pytest
import torch
import transformers
import trl
import vocabc
from chat_models import TOOLS, assistant, call, chat_model, marked, tool, user
from recipes import TINY
from support import VOCAB, records, run, write, write_jsonl
from tokenizers import Tokenizer, processors
from trainer_setups import ARGUMENTS, TRL_ARGUMENTS, TokenizedDPOTrainer

ROWS: list[dict[str, Any]] = [
    {"messages": [user("Hi"), assistant("Hello.", thinking="Greet"), user("Well?"), assistant("Fine.")]},
    {"messages": [user("Sky?"), call({"city": "Oslo", "days": 1.0}), tool("Sun"), assistant("Sunny.")], "tools": TOOLS},
    {"messages": [user("Sea?"), call({"rain": None, "city": "Bergen"})], "tools": TOOLS},
]


def load(model_class: Any = transformers.AutoModelForCausalLM) -> tuple[Any, Any]:
    """A new model for the folder `model`, and its tokenizer."""
    torch.manual_seed(0)
    model = model_class.from_config(transformers.AutoConfig.from_pretrained("model"))
    return model, transformers.AutoTokenizer.from_pretrained("model")


def exported(rows: list[dict[str, Any]]) -> Any:
    run("compile", write_jsonl(rows), "--model", "model", "-o", "out")
    run("export", "out", "--format", "arrow", "-o", "train")
    return datasets.load_from_disk("train")


def plain_trainer(model: Any, tokenizer: Any, dataset: Any, **arguments: Any) -> Any:
    collator = transformers.DataCollatorForSeq2Seq(tokenizer)
    return transformers.Trainer(model, transformers.TrainingArguments(**ARGUMENTS | arguments), collator, dataset)


def sft_trainer(model: Any, tokenizer: Any, dataset: Any) -> Any:
    return trl.SFTTrainer(model, trl.SFTConfig(**TRL_ARGUMENTS), train_dataset=dataset, processing_class=tokenizer)


@pytest.mark.parametrize("make_trainer", [plain_trainer, sft_trainer])
def test_the_loss_of_a_step_is_that_of_our_targets(make_trainer: Any) -> None:
    chat_model(chats.DROPS_REASONING, config=TINY, pad_token=chats.END)  # so masking pads by id would hide the stops
    model, tokenizer = load()
    trainer = make_trainer(model, tokenizer, exported(ROWS))
    (batch,) = trainer.get_train_dataloader()
    seen = [labels[mask == 1].tolist() for labels, mask in zip(batch["labels"], batch["attention_mask"], strict=True)]
    assert sorted(seen) == sorted(record["labels"] for record in records("out"))
    assert (batch["labels"][batch["attention_mask"] == 0] == -100).all()
    losses = []
    for record in records("out"):
        logits, labels = model(torch.tensor([record["input_ids"]])).logits[0, :-1], torch.tensor(record["labels"][1:])
        losses += torch.nn.functional.cross_entropy(logits, labels, reduction="none")[labels != -100].tolist()
    assert trainer.train().training_loss == pytest.approx(sum(losses) / len(losses), rel=1e-5)


def test_a_tiny_model_learns_to_answer_and_stop() -> None:
    answers = {"Was it good?": "Very.", "And the end?": "It was far too long."}
    chat_model(config={**TINY, "hidden_size": 32, "intermediate_size": 32})
    model, tokenizer = load()

    def reply(question: str) -> str:
        prompt = tokenizer.apply_chat_template([user(question)], add_generation_prompt=True, return_tensors="pt")
        made = model.generate(**prompt, max_new_tokens=20, do_sample=False, eos_token_id=tokenizer.eos_token_id)
        return str(tokenizer.decode(made[0, prompt["input_ids"].shape[1] :]))

    assert not reply("Was it good?").endswith(chats.END)
    dataset = exported([{"messages": [user(asked), assistant(said)]} for asked, said in answers.items()])
    plain_trainer(model, tokenizer, dataset, max_steps=100, learning_rate=0.02, optim="adamw_torch").train()
    assert {asked: reply(asked) for asked in answers} == {asked: said + chats.END for asked, said in answers.items()}


def test_a_live_tokenizer_and_a_loaded_dataset_give_what_the_files_do(tmp_path: Any) -> None:
    chat_model(chats.DROPS_REASONING, config=TINY)
    run("compile", write_jsonl(ROWS), "--model", "model", "-o", "files")
    chat_model("not this one", config=TINY)
    model, tokenizer = load()
    tokenizer.chat_template, tokenizer.eos_token = chats.DROPS_REASONING, chats.PAD
    model.generation_config.eos_token_id = [tokenizer.convert_tokens_to_ids(chats.END)]  # which alone knows of it
    dataset = datasets.Dataset.from_json("corpus.jsonl", cache_dir=tmp_path / "cache")
    vocabc.compile(dataset, "live", model=model, vocab=tokenizer)
    dataset.to_parquet("a.parquet")
    run("compile", "a.parquet", "--model", "model", "--chat-template", write("t", chats.DROPS_REASONING), "-o", "saved")
    assert marked("live") == marked("saved") == marked("files")


_SIDES = {"chosen": [assistant("Hello.")], "rejected": [call({"city": "Oslo"})]}
PAIRS: dict[str, list[dict[str, Any]]] = {
    "chats": [{"prompt": [user("Hi")], **_SIDES, "tools": TOOLS}],
    "chats that share a prompt": [{"chosen": chats.TWO_ROUNDS, "rejected": [*chats.TWO_ROUNDS[:3], assistant("No.")]}],
    "strings": [
        {"prompt": "The lamp is", "chosen": " good.", "rejected": " bad.<|end|>"},
        {"prompt": "The lamp is ", "chosen": "good.", "rejected": "\nbad."},
    ],
    "strings that share a prompt": [
        {"chosen": "The lamp is good.", "rejected": "The lamp is bad."},
        {"chosen": "The lamp works.", "rejected": "The lamp wobbles."},
        {"chosen": "Thé lamp é", "rejected": "Thé lamp è"},
        {"chosen": "The lamp", "rejected": "The lamp broke."},
    ],
}


def pair_model(**config: Any) -> None:
    """Its tokenizer adds a start token, which strings get and chats must not get twice."""
    vocab = Tokenizer.from_file(str(VOCAB))
    vocab.add_special_tokens([chats.START])
    start = chats.START, vocab.token_to_id(chats.START)
    vocab.post_processor = processors.TemplateProcessing(f"{chats.START} $A", special_tokens=[start])
    chat_model(vocab=vocab, config=TINY | config)


def ids_in(trainer: Any) -> list[dict[str, list[int]]]:
    return [{key: ids for key, ids in row.items() if key.endswith("_ids")} for row in trainer.train_dataset]


@pytest.mark.parametrize("name", PAIRS)
def test_pairs_have_the_ids_of_the_dpo_trainer_and_train(name: str) -> None:
    pair_model()
    model, tokenizer = load()
    options = {"args": trl.DPOConfig(**TRL_ARGUMENTS), "processing_class": tokenizer, "ref_model": copy.deepcopy(model)}
    theirs = trl.DPOTrainer(model, train_dataset=datasets.Dataset.from_list(PAIRS[name]), **options)
    ours = TokenizedDPOTrainer(model, train_dataset=exported(PAIRS[name]), **options)
    assert records("out") == ids_in(theirs)
    assert ours.train().training_loss == pytest.approx(0.693, abs=0.001)  # log 2, while the model is its reference


@pytest.mark.parametrize("name", ["chats", "strings"])
def test_pairs_for_a_classifier_have_the_ids_of_the_reward_trainer(name: str) -> None:
    pair_model(architectures=["LlamaForSequenceClassification"], num_labels=1)
    model, tokenizer = load(transformers.AutoModelForSequenceClassification)
    dataset = datasets.Dataset.from_list(PAIRS[name])
    theirs = trl.RewardTrainer(
        model, trl.RewardConfig(**TRL_ARGUMENTS), train_dataset=dataset, processing_class=tokenizer
    )
    assert list(exported(PAIRS[name])) == ids_in(theirs)
