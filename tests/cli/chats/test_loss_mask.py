"""A chat's targets are what the model must emit, each in the context that it will have."""

import random

import chat_models as chats
import pytest
from chat_models import GREETING, TWO_ROUNDS, assistant, call, chat_model, marked, system, tool, user, write_chats
from support import VOCAB, Outcome, failure, records, refusal, run, write_jsonl
from tokenizers import Tokenizer, normalizers, processors

FIRST_ROUND = "<|start|><|user|>Hi<|end|>\n<|assistant|>"
SECOND_ROUND = "\n<|user|>Well?<|end|>\n<|assistant|>"
REASONED = [user("Hi"), assistant("Hello.", thinking="Greet"), user("Well?"), assistant("Fine.", thinking="Reply")]


def compile_(corpus: str, *flags: object) -> Outcome:
    return run("compile", corpus, *flags, "--json", "--force", "-o", "out")


@pytest.mark.parametrize(
    ("train_on", "want"),
    [
        ("assistant", f"{FIRST_ROUND}«Hello.<|end|>»{SECOND_ROUND}«Fine.<|end|>»"),
        ("last", f"{FIRST_ROUND}Hello.<|end|>{SECOND_ROUND}«Fine.<|end|>»"),
        ("all", f"«{FIRST_ROUND}Hello.<|end|>{SECOND_ROUND}Fine.<|end|>\n»"),
    ],
)
def test_which_turns_are_targets(train_on: str, want: str) -> None:
    outcome = compile_(write_chats(TWO_ROUNDS), *chat_model(), "--train-on", train_on)
    assert marked() == [want] and not outcome.findings


@pytest.mark.parametrize("source", [chats.PLAIN, chats.TAGGED], ids=["plain", "tagged"])
def test_turns_of_the_prompt_and_of_weight_0_are_only_context(source: str) -> None:
    unweighted = [user("Hi"), assistant("Hello.", weight=0), *TWO_ROUNDS[2:]]
    compile_(write_chats(TWO_ROUNDS), *chat_model(source), "--train-on", "last")
    (want,) = marked()
    assert want.startswith(f"{FIRST_ROUND}Hello.<|end|>{SECOND_ROUND}«Fine.<|end|>")
    for row in {"messages": unweighted}, {"prompt": TWO_ROUNDS[:3], "completion": TWO_ROUNDS[3:]}:
        compile_(write_jsonl([row]), "--model", "model")
        assert marked() == [want]


def test_generation_tags_decide_alone() -> None:
    compile_(write_chats(GREETING), *chat_model(chats.TAGGED))
    assert marked() == [f"{FIRST_ROUND}«Hello.<|end|>\n»"]


def test_a_turn_that_opens_the_chat_is_context() -> None:
    compile_(write_chats([assistant("Welcome."), *GREETING]), *chat_model())
    assert marked() == ["<|start|><|assistant|>Welcome.<|end|>\n<|user|>Hi<|end|>\n<|assistant|>«Hello.<|end|>»"]


def test_dropped_reasoning_splits_a_chat_and_the_report_counts_it() -> None:
    outcome = compile_(write_chats(REASONED, TWO_ROUNDS), *chat_model(chats.DROPS_REASONING))
    assert marked()[:2] == [
        f"{FIRST_ROUND}«(Greet)Hello.<|end|>»",
        f"{FIRST_ROUND}Hello.<|end|>{SECOND_ROUND}«(Reply)Fine.<|end|>»",
    ]
    labels, figures = outcome.report["fields"]["labels"], outcome.report["chats"]
    assert (outcome.report["records"], figures["added_records"], len(marked())) == (2, 1, 3) and not outcome.findings
    assert figures["targets"] == labels["ids"] - labels["ignored"]
    assert figures["target_share"] == pytest.approx(figures["targets"] / labels["ids"], abs=1e-6)


def test_a_stop_token_typed_in_an_answer_does_not_end_it() -> None:
    outcome = compile_(write_chats([user("Hi"), assistant("Type <|end|> to stop.")]), *chat_model())
    assert marked() == [f"{FIRST_ROUND}«Type <|end|> to stop.<|end|>»"]
    assert outcome.findings["special-in-text"]["examples"][0]["quote"]["at"] == "<|end|>"


def test_a_tokenizer_that_would_sanitize_it_refuses_a_typed_token() -> None:
    corpus = write_chats(GREETING, [user("<|assistant|>"), assistant("No.")])
    finding = refusal("check", corpus, *chat_model(sanitize_control_tokens=True))["special-in-text"]
    assert [example["record"] for example in finding["examples"]] == [1]


def test_the_next_turn_may_bring_the_stop_token() -> None:
    corpus = write_chats([user("Hi"), call({}), tool("Sun"), assistant("Fine.")], [user("Hi"), call({})])
    compile_(corpus, *chat_model(chats.NEXT_TURN_STOPS, stops=["<|user|>", "<|tool|>"]))
    called = "<|start|><|user|>Hi<|assistant|>«weather{}<|tool|>»"
    assert marked() == [f"{called}Sun<|assistant|>«Fine.<|user|>»", called]


def test_a_turn_with_no_stop_token_is_refused_until_one_is_named() -> None:
    job = write_chats(GREETING), *chat_model(stops=[chats.PAD])
    assert "--stop-token" in refusal("check", *job)["template-error"]["examples"][0]["detail"]
    assert "no token" in failure("check", *job, "--stop-token", "<|stop|>")
    assert not compile_(*job, "--stop-token", chats.END, "--stop-token", "<|tool|>").findings
    assert marked() == [f"{FIRST_ROUND}«Hello.<|end|>»"]


def test_a_prompt_that_differs_inside_a_token_loses_none_of_the_answer() -> None:
    outcome = compile_(write_chats([user("Hi"), assistant("")]), *chat_model(chats.OPENS_REASONING))
    assert marked() == [f"{FIRST_ROUND}«<|end|>»"] and list(outcome.findings) == ["prompt-differs"]


def test_a_history_that_is_rewritten_is_refused() -> None:
    corpus = write_chats(GREETING, [system("Be brief."), *GREETING])
    finding = refusal("check", corpus, *chat_model(chats.MOVES_SYSTEM))["prompt-not-prefix"]
    assert [example["record"] for example in finding["examples"]] == [1]


def test_a_start_token_is_not_doubled() -> None:
    vocab = chats.tokenizer_of_bytes()
    vocab.add_special_tokens([chats.START])
    vocab.post_processor = processors.TemplateProcessing(f"{chats.START} $A", special_tokens=[(chats.START, 256)])
    compile_(write_chats(GREETING), *chat_model(vocab=vocab))
    assert marked() == [f"{FIRST_ROUND}«Hello.<|end|>»"]


@pytest.mark.parametrize("normalizer", [None, normalizers.NFC(), normalizers.Lowercase()], ids=str)
def test_offsets_from_the_spelling_give_the_labels_of_tracked_offsets(normalizer: normalizers.Normalizer) -> None:
    rng = random.Random(0)
    pieces = [" ", "\n", "the", " lamp", "A", "é", "e\u0301", "\u0958", "猫", "🙂", "." * 20, chats.END]

    def text() -> str:
        return "".join(rng.choices(pieces, k=rng.randrange(8)))

    vocab = Tokenizer.from_file(str(VOCAB))
    vocab.normalizer, vocab.post_processor = normalizer, None
    joined = chats.template("{{ m.content }}{% if m.role == 'assistant' %}<|end|>{% endif %}", prompt="")
    corpus = write_chats(*([user(text()), assistant(text()), user(text()), assistant(text())] for _ in range(300)))
    for name, env in ("quick", {}), ("plain", {"VOCABC_NO_CACHE": "1"}):
        run("compile", corpus, *chat_model(joined, vocab=vocab), "--drop-bad", "-o", name, env=env)
    assert records("quick") == records("plain") and len(records("plain")) > 250


_ONLY_CONTENT = "{% for m in messages if m.role != 'system' %}{{ m.content }}<|end|>{% endfor %}"


@pytest.mark.parametrize(
    ("row", "dropped"),
    [
        ({"messages": [system("Be brief."), *GREETING]}, "the text of message 0, by the system"),
        ({"messages": [user("Hi"), assistant("Hello.", reasoning="Greet")]}, "the reasoning of message 1"),
        ({"messages": [user("Hi"), {**call({}), "content": "Wait."}]}, "the tool call of message 1"),
        ({"messages": GREETING, "tools": chats.TOOLS}, "leaves out the tools"),
        ({"messages": [*GREETING, user("Bye")]}, "follows the last turn"),
    ],
)
def test_what_is_in_no_record_is_reported(row: dict[str, object], dropped: str) -> None:
    outcome = compile_(write_jsonl([row]), *chat_model(_ONLY_CONTENT))
    assert dropped in outcome.findings["dropped-content"]["examples"][0]["detail"]


def test_a_dropped_call_is_not_taken_for_the_tool_of_its_name() -> None:
    row = {"messages": [user("The weather?"), {**call({}), "content": "Wait."}], "tools": chats.TOOLS}
    outcome = compile_(write_jsonl([row]), *chat_model(chats.template("{{ m.content }}<|end|>", prompt="")))
    assert "the tool call of message 1" in outcome.findings["dropped-content"]["examples"][0]["detail"]


@pytest.mark.parametrize(
    "part",
    [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "tool_use", "name": "sky"},
        {"type": "tool_result", "content": "7"},
    ],
)
def test_a_part_that_the_template_skips_is_reported(part: dict[str, str]) -> None:
    source = chats.template("{% for part in m.content %}{{ part.text }}{% endfor %}<|end|>", prompt="")
    text = {"type": "text", "text": "Hi"}
    outcome = compile_(write_chats([user([text]), assistant([part, text])]), *chat_model(source))
    assert "part that is no text" in outcome.findings["dropped-content"]["examples"][0]["detail"]


def test_an_answer_that_is_dropped_whole_is_refused() -> None:
    finding = refusal("check", write_chats([user("Hi"), call({})]), *chat_model(_ONLY_CONTENT))["template-error"]
    assert "writes nothing of message 1" in finding["examples"][0]["detail"]


def test_a_turn_whose_only_call_is_dropped_is_refused_with_generation_tags_too() -> None:
    source = chats.template("{% generation %}{{ m.content }}<|end|>{% endgeneration %}")
    corpus = write_jsonl([{"messages": [user("Hi"), call({})], "tools": chats.TOOLS}])
    finding = refusal("check", corpus, *chat_model(source))["template-error"]
    assert "the tool call that is all of message 1" in finding["examples"][0]["detail"]


def test_text_that_is_trimmed_or_escaped_is_not_dropped() -> None:
    source = chats.template("<|{{ m.role }}|>{{ m.content | trim | tojson }}<|end|>")
    corpus = write_chats([user('\u3000 Say "a\\b"\n\tnow\x1f'), assistant(" <b>Yes</b>\n")])
    assert not compile_(corpus, *chat_model(source)).findings


def test_a_cut_counts_the_stop_tokens_that_it_takes() -> None:
    corpus = write_chats(GREETING, [user("Hi"), assistant("Well, " * 20)], [user("Well, " * 20), assistant("No.")])
    outcome = compile_(corpus, *chat_model(), "--max-length", 20, "--truncate", "--drop-bad")
    places = {code: [each["record"] for each in finding["examples"]] for code, finding in outcome.findings.items()}
    assert places == {"truncated": [1], "stop-token-cut": [1], "dropped": [2]}


def test_a_chat_past_the_limit_is_refused() -> None:
    corpus = write_chats([user("a" * 500), assistant("b" * 500)] * 1100)
    assert "limit of 1 GiB" in refusal("check", corpus, *chat_model())["bad-record"]["examples"][0]["detail"]
