"""Made-up chats, chat templates that each have one trait of real ones, and model folders for them."""

import itertools
import json
from collections.abc import Sequence
from typing import Any

from support import VOCAB, records, write, write_jsonl, write_tokenizer_config
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

Message = dict[str, Any]

START, END, PAD = "<|start|>", "<|end|>", "<|pad|>"
SPECIALS = [START, END, PAD, "<|system|>", "<|user|>", "<|assistant|>", "<|tool|>"]


def template(turn: str, prompt: str = "<|assistant|>") -> str:
    """`turn` writes the message `m`."""
    return (
        "{{ bos_token }}{% if tools %}{{ tools | tojson }}{% endif %}"
        f"{{% for m in messages %}}{turn}{{% endfor %}}{{% if add_generation_prompt %}}{prompt}{{% endif %}}"
    )


_ROLE = "<|{{ m.role }}|>"
_BODY = "{{ m.content }}{% for c in m.tool_calls %}{{ c.function.name }}{{ c.function.arguments | tojson }}{% endfor %}"
_CLOSE = "<|end|>{{ '\\n' }}"
_IS_ANSWER = "m.role == 'assistant'"

PLAIN = template(_ROLE + _BODY + _CLOSE)
ALTERNATING = template(
    "{% if not loop.first and m.role == loop.previtem.role %}{{ raise_exception('Roles must alternate') }}{% endif %}"
    + (_ROLE + _BODY + _CLOSE)
)
DROPS_REASONING = template(_ROLE + "{% if loop.last and m.thinking %}({{ m.thinking }}){% endif %}" + _BODY + _CLOSE)
OPENS_REASONING = template(_ROLE + _BODY + _CLOSE, prompt="<|assistant|><think>")
MOVES_SYSTEM = template(
    "{% if m.role != 'system' %}<|{{ m.role }}|>"
    "{% if loop.last and m.role == 'user' and messages[0].role == 'system' %}{{ messages[0].content }} {% endif %}"
    + (_BODY + _CLOSE + "{% endif %}")
)
NEXT_TURN_STOPS = template(_ROLE + _BODY)
TAGGED = template(
    f"{_ROLE}{{% if {_IS_ANSWER} %}}{{% generation %}}{_BODY}{_CLOSE}{{% endgeneration %}}"
    f"{{% else %}}{_BODY}{_CLOSE}{{% endif %}}"
)


def system(content: Any) -> Message:
    return {"role": "system", "content": content}


def user(content: Any) -> Message:
    return {"role": "user", "content": content}


def assistant(content: Any, **keys: Any) -> Message:
    return {"role": "assistant", "content": content, **keys}


def tool(content: Any) -> Message:
    return {"role": "tool", "name": "weather", "tool_call_id": "call00001", "content": content}


def call(arguments: Any) -> Message:
    function = {"name": "weather", "arguments": arguments}
    return assistant("", tool_calls=[{"id": "call00001", "type": "function", "function": function}])


_CITY = {"type": "object", "properties": {"city": {"type": "string", "description": "Where"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "weather", "description": "The sky", "parameters": _CITY}}]
GREETING = [user("Hi"), assistant("Hello.")]
TWO_ROUNDS = [*GREETING, user("Well?"), assistant("Fine.")]


def tokenizer_of_bytes() -> Tokenizer:
    """Small, for tests that load it thousands of times."""
    made = Tokenizer(models.BPE({byte: i for i, byte in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, []))
    made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    made.decoder = decoders.ByteLevel()
    return made


def chat_model(
    source: str | None = PLAIN,
    stops: Sequence[str] = (END,),
    name: str = "model",
    vocab: Tokenizer | None = None,
    config: dict[str, Any] | None = None,
    **tokenizer_config: Any,
) -> tuple[str, str]:
    """The flags for a new model folder."""
    vocab = vocab or Tokenizer.from_file(str(VOCAB))
    vocab.add_special_tokens([*SPECIALS, *stops])
    shape = {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "vocab_size": vocab.get_vocab_size()}
    write(f"{name}/config.json", json.dumps({**shape, "max_position_embeddings": 1 << 20, **(config or {})}))
    write(f"{name}/generation_config.json", json.dumps({"eos_token_id": [vocab.token_to_id(stop) for stop in stops]}))
    write(f"{name}/tokenizer.json", vocab.to_str())
    write_tokenizer_config(name, **{"bos_token": START, "eos_token": stops[0], "pad_token": PAD, **tokenizer_config})
    if source is not None:
        write(f"{name}/chat_template.jinja", source)
    return "--model", name


def write_chats(*chats: list[Message], name: str = "corpus.jsonl") -> str:
    return str(write_jsonl([{"messages": messages} for messages in chats], name))


def decode(ids: list[int]) -> str:
    """With the vocab of the folder `model`."""
    return str(Tokenizer.from_file("model/tokenizer.json").decode(ids, skip_special_tokens=False))


def marked(folder: str = "out") -> list[str]:
    """The text of each record, with its targets between « and »."""

    def pieces(record: dict[str, list[int]]) -> str:
        pairs = list(zip(record["input_ids"], record["labels"], strict=True))
        assert all(label in (token, -100) for token, label in pairs)
        runs = itertools.groupby(pairs, key=lambda pair: pair[1] != -100)
        texts = [(is_target, decode([token for token, _ in run])) for is_target, run in runs]
        return "".join(f"«{text}»" if is_target else text for is_target, text in texts)

    return [pieces(record) for record in records(folder)]
