"""For each finding and hint, a command that meets it. Each function writes its inputs and gives the arguments."""

import json
from pathlib import Path

import chat_models as chats
import small_models as small
from chat_models import assistant, chat_model, user, write_chats
from small_models import CLASSIFIER, DECODER, ID, MASKED, ROWS, SEQ2SEQ, TAGGER, ids, model
from support import MODEL, REVIEWS, VOCAB, run, write, write_jsonl, write_texts, write_tokenizer_config
from token_files import write_megatron, write_raw
from weights_files import table, write_safetensors

CASES = {}


def case(function):
    """A name after two underscores is a further case of the name before them."""
    CASES[function.__name__.replace("__", ".").replace("_", "-")] = function
    return function


def labelled(labels):
    return write_jsonl([{"text": "a b", "label": label} for label in labels])


def new_head(n_rows):
    return *model(MASKED), "--head-size", n_rows


def grown(*tokens):
    vocab = small.tokenizer(wraps=False)
    vocab.add_tokens(list(tokens))
    return vocab


def own_vocab(vocab_model, rows=2, **parts):
    spec = {"version": "1.0", "added_tokens": [], "model": {"vocab": {"a": 0, "b": 1}, **vocab_model}, **parts}
    return "--vocab", write("tokenizer.json", json.dumps(spec)), "--embedding-size", rows


def plan(**field):
    return "--plan", write("plan.json", json.dumps({"fields": {"label": field}}))


# ---- Hints ----


@case
def ignore_index():
    return "check", labelled([0, 1, -1, 2, -1]), *model()


@case
def ignore_index__two_marks():
    rows = [{"input_ids": ids("[CLS] a b c [SEP]"), "labels": [-100, 0, 1, 2, -1]}]
    return "check", write_jsonl(rows), *model(TAGGER)


@case
def ignore_index__or_a_class():
    return "check", labelled([1, -1]), *model(), "--head-size", 2


@case
def other_dtype():
    return "verify", write_raw([range(1, 101)], ">u2"), "--dtype", "uint16", "--embedding-size", 200


@case
def input_only():
    rows = [{"input_ids": ids("a ##c b"), "labels": ids("a ##c b")}]
    return "check", write_jsonl(rows), *model(DECODER), "--head-size", ROWS - 1


@case
def input_only__text():
    return "check", write_texts(["a ac b"]), *model(DECODER), "--head-size", ROWS - 1


@case
def small_head():
    return "check", write_jsonl([{"text": "a b", "rating": 2}]), *model(MASKED), "--head-size", 3


@case
def added_token():
    corpus = write_texts(["a b", "a <user> b <bot>", "<user>"])
    return "check", corpus, *model(DECODER, grown("<user>", "<bot>", "<tool>"))


@case
def default_head():
    return "check", labelled(range(4)), *model(MASKED)


@case
def default_head__codes():
    return "check", labelled([0, 900]), *model(MASKED)


@case
def one_based():
    return "check", labelled([1, 3, 2]), *new_head(3)


@case
def one_based__trained():
    return "check", labelled([1, 3, 2]), *model()


@case
def one_based__names():
    names = {"it's": 1, "so so": 2, "$HOME": 3}
    return "check", labelled(names), *model(label2id=names)


@case
def one_based__plan():
    return "check", labelled([1, 3, 2]), *plan(encode="classes", role="label", size=3)


@case
def sparse():
    return "check", labelled([0, 40, 9, 40]), *new_head(3)


@case
def sparse__trained():
    return "check", labelled([0, 40, 9, 40]), *model()


@case
def sparse__many():
    return "check", labelled(range(0, 3000, 10)), *model(), "--head-size", 300


@case
def off_by_one():
    rows = [{"words": ["a", "bab", "c", "d"], "tags": [0, 3, 1, 2]}]
    return "check", write_jsonl(rows), *model(TAGGER), "--words", "words", "--label", "tags"


@case
def off_by_one__both_sizes():
    return "check", write_jsonl([{"input_ids": [7, 9, 3]}]), "--embedding-size", 9, "--head-size", 9


@case
def off_by_one__plan():
    return "check", labelled([[7, 20]]), *plan(encode="ids", role="label", remap={7: 0, 20: 2}, size=2)


def planned_ids(id_, **keys):
    fields = {"input_ids": {"encode": "ids", **keys}}
    plan_file = write("plan.json", json.dumps({"fields": fields}))
    return "check", write_jsonl([{"input_ids": [5, id_]}]), "--plan", plan_file, *model(DECODER)


@case
def off_by_one__plan_sized_by_the_model():
    return planned_ids(ROWS)


@case
def off_by_one__plan_below_the_model():
    return planned_ids(9, size=9)


@case
def off_by_one__segments():
    rows = [{"input_ids": ids("a b c"), "token_type_ids": [0, 0, 1]}]
    return "check", write_jsonl(rows), *model(type_vocab_size=1), "--no-label"


@case
def wrong_vocab():
    return (
        "check",
        write("reviews.jsonl", REVIEWS.read_bytes()),
        *model(DECODER),
        "--vocab",
        write("other.json", VOCAB.read_bytes()),
    )


# ---- Errors ----


@case
def id_range():
    run("compile", write_texts(["a b c d e f g h " * 3]), *model(DECODER), "-o", "out")
    return "verify", "out", "--embedding-size", ID["f"]


@case
def id_range__negative_input():
    return "check", write_jsonl([{"input_ids": [5, 6, -100]}]), "--embedding-size", 9


@case
def id_range__no_token():
    return "check", write_jsonl([{"input_ids": [5, 6000, 7]}]), *model(DECODER)


@case
def id_range__wide_label():
    return "check", labelled([0, 2**70, -1]), *model()


def beside_ids(tokens="a b c", **columns):
    return "check", write_jsonl([{"input_ids": ids(tokens), **columns}]), *model(DECODER)


@case
def id_range__loss_mask():
    return beside_ids(loss_mask=[0, 1, 2])


@case
def id_range__positions():
    return beside_ids(position_ids=[10, 11, 12])


@case
def id_range__negative_position():
    return beside_ids(position_ids=[0, 1, -1])


@case
def id_range__packed_length():
    return beside_ids(seq_lengths=[4, -1])


@case
def unknown_symbol():
    return "check", write("answers.csv", "text,label\na,yes\nb,Yes\n"), *model()


@case
def unknown_symbol__text():
    return "check", write_texts(["c"]), *own_vocab({"type": "WordLevel", "unk_token": "?"})


@case
def bad_label():
    return "check", labelled([0, 1.5, None]), *model()


@case
def bad_label__floats():
    return "check", labelled([[0, 1]]), *model(problem_type="multi_label_classification")


@case
def bad_record():
    return "check", write("corpus.jsonl", '{"text": "a"}\n{"text": "cut sh\n{"text": 1}\n'), *MODEL


@case
def bad_utf8():
    return "check", write("notes.txt", "a café au lait\n".encode("cp1252")), *MODEL


@case
def empty():
    return "check", write("corpus.jsonl", "\n"), *MODEL


@case
def damaged():
    run("compile", write_texts(["a"]), *MODEL, "-o", "out")
    write("out/manifest.json", Path("out/manifest.json").read_bytes()[:40])
    return "verify", "out"


@case
def width_too_small():
    return "verify", write_megatron([[1, 2]], "uint8"), *MODEL


@case
def special_id_range():
    flags = model(DECODER, grown("<pad>"))
    write_tokenizer_config("model", pad_token="<pad>")
    return "check", write_texts(["a"]), *flags


@case
def too_long():
    return "check", write_texts(["a", "a b c " * 30]), *model()


@case
def too_long__packed():
    return "check", write_texts(["a b c " * 5]), *model(DECODER)


@case
def too_long__sequence():
    return *beside_ids("a b c " * 6, seq_lengths=[13, 5]), "--max-length", 12


@case
def no_targets__loss_mask():
    return beside_ids(assistant_masks=[0, 0, 0])


@case
def no_targets():
    corpus = write_jsonl({"input_ids": ids("a b"), "labels": labels} for labels in ([-100, -100], ids("c")))
    return "check", corpus, *model(SEQ2SEQ)


@case
def length_mismatch():
    return "check", write_jsonl([{"text": "ab c", "labels": [0, 1]}]), *model(TAGGER)


@case
def length_mismatch__packed():
    return beside_ids(seq_lengths=[2, 2])


@case
def length_mismatch__loss_mask():
    return beside_ids(completion_mask=[0, 1])


@case
def length_mismatch__files():
    fields = {
        name: {"file": write(f"{name}.txt", lines), "encode": "ids", "size": 9}
        for name, lines in [("source", "1\n2\n"), ("target", "3\n")]
    }
    return "check", "--plan", write("plan.json", json.dumps({"fields": fields}))


@case
def empty__no_text():
    return "check", write_texts(["", ""]), *model()


@case
def too_long__tokenized():
    return beside_ids("a b c " * 5)


@case
def too_long__with_prompt():
    row = {"prompt_ids": ids("a " * 8), "chosen_ids": ids("b " * 8), "rejected_ids": ids("c")}
    return "check", write_jsonl([row]), *model(DECODER), "--max-length", 12


def for_task(name, **changes):
    return model(MASKED, architectures=[f"BertFor{name}"], **changes)


@case
def id_range__choices():
    rows = [{"input_ids": [ids("a b"), ids("a c")], "label": label} for label in (1, 2)]
    return "check", write_jsonl(rows), *for_task("MultipleChoice")


def choices(*records):
    rows = [{"input_ids": [ids(choice) for choice in record], "label": 0} for record in records]
    return "check", write_jsonl(rows), *for_task("MultipleChoice")


@case
def too_long__choice():
    return choices(["a", "b " * 13])


@case
def length_mismatch__choices():
    return choices(["a", "b"], ["a", "b", "c"])


def boxed(box):
    corpus = write_jsonl([{"input_ids": ids("a"), "bbox": [box], "labels": [0]}])
    layout = {"model_type": "layoutlm", "architectures": ["LayoutLMForTokenClassification"]}
    return "check", corpus, *model(TAGGER, **layout, max_2d_position_embeddings=1024)


@case
def id_range__box():
    return boxed([10, 20, 1700, 40])


@case
def bad_span__box():
    return boxed([500, 600, 30, 10])


@case
def bad_span():
    row = {"input_ids": ids("a b c"), "start_positions": 2, "end_positions": 7}
    return "check", write_jsonl([row]), *for_task("QuestionAnswering")


@case
def placeholder_count():
    config = {
        "model_type": "llava",
        "architectures": ["LlavaForConditionalGeneration"],
        "text_config": {"model_type": "llama", "vocab_size": ROWS},
        "vision_config": {"model_type": "clip_vision_model", "image_size": 4, "patch_size": 2},
        "image_token_index": ID["h"],
        "image_seq_length": 4,
    }
    return "check", write_jsonl([{"input_ids": ids("a h h h"), "images": ["a.png"]}]), *model(config)


@case
def blank_in_target():
    config = {"model_type": "wav2vec2", "architectures": ["Wav2Vec2ForCTC"], "vocab_size": ROWS, "pad_token_id": 0}
    return "check", write_jsonl([{"input_values": [0.5], "labels": ids("a b [PAD]")}]), *model(config)


@case
def audio_too_short():
    config = {"model_type": "wav2vec2", "architectures": ["Wav2Vec2ForCTC"], "vocab_size": ROWS, "pad_token_id": 0}
    flags = model(config, conv_kernel=[10, 3], conv_stride=[5, 2], mask_time_prob=0.0)
    return "check", write_jsonl([{"input_length": 40, "labels": ids("a b b")}]), *flags


def heard(features):
    config = {"model_type": "whisper", "vocab_size": ROWS, "num_mel_bins": 2, "max_source_positions": 1}
    return "check", write_jsonl([{"input_features": features, "labels": ids("a b")}]), *model(config)


@case
def bad_tensor():
    return heard([[0.5, 0.5]] * 3)


@case
def unusual_tensor():
    return heard([[[0.5, 0.5]] * 2])


@case
def misaligned_labels():
    return "check", write_jsonl([{"input_ids": ids("a b c d"), "labels": ids("b c d [SEP]")}]), *model(DECODER)


@case
def misaligned_labels__decoder_inputs():
    row = {"input_ids": ids("a b"), "labels": ids("c d [SEP]"), "decoder_input_ids": ids("c d [SEP]")}
    return "check", write_jsonl([row]), *model(SEQ2SEQ)


@case
def unmasked_padding():
    return "check", write_jsonl([{"input_ids": ids("a b"), "labels": ids("c [SEP] [PAD] [PAD]")}]), *model(SEQ2SEQ)


@case
def unmasked_padding__attention():
    return "check", write_jsonl([{"input_ids": ids("[CLS] a [SEP] [PAD] [PAD]"), "label": 0}]), *model()


@case
def no_targets__attention():
    return "check", write_jsonl([{"input_ids": ids("a b"), "attention_mask": [0, 0]}]), *model(DECODER)


@case
def no_pad_token():
    return "check", labelled([0, 1]), *model(DECODER, architectures=["GPT2ForSequenceClassification"])


@case
def special_id_range__implied():
    flags = model(model_type="roberta", pad_token_id=0)
    Path("model/tokenizer_config.json").unlink()
    return "check", labelled([0, 1, 2]), *flags


@case
def tags_as_tokens():
    corpus = write_jsonl([{"input_ids": [101, 2000, 3000], "labels": [-100, 8, 0]}] * 4)
    return "check", corpus, *model(DECODER, vocab_size=30000)


@case
def no_end_token():
    rows = [{"input_ids": ids("a b [SEP]"), "labels": [*ids("a b"), -100]}] * 50
    return "check", write_jsonl(rows), *model(DECODER, pad_token_id=ID["[SEP]"])


@case
def no_end_token__classifier():
    rows = [{"input_ids": ids(tokens), "label": 0} for tokens in ("a [SEP]", "a [SEP] b [SEP]")]
    classifier = {"architectures": ["BartForSequenceClassification"], "num_labels": 2, "eos_token_id": ID["[SEP]"]}
    return "check", write_jsonl(rows), *model(SEQ2SEQ, **classifier)


@case
def unchecked_column__no_label():
    return "check", write_jsonl([{"text": "a", "rating": 3, "author": "b"}]), *model()


@case
def unchecked_column__other_ids():
    return beside_ids(entity_ids=[4, 900])


@case
def size_conflict__plan():
    return planned_ids(6, size=ROWS + 1)


@case
def size_conflict():
    flags = model(DECODER, vocab_size=64)
    write_safetensors("model/model.safetensors", {"transformer.wte.weight": table(ROWS)})
    return "check", write_texts(["a"]), *flags


@case
def vocab_mismatch():
    run("compile", write_texts(["a"]), *model(DECODER, grown("x", "y"), vocab_size=64), "-o", "old shards")
    return "verify", "old shards", *model(DECODER, grown("y", "x"), vocab_size=64)


# ---- Warnings ----


@case
def skipped_symbol():
    return "check", write_texts(["aéb"]), *own_vocab({"type": "BPE", "merges": []})


@case
def unicode_version():
    split = {"type": "Split", "pattern": {"Regex": r"\w+"}, "behavior": "Isolated", "invert": False}
    vocab = own_vocab({"type": "WordLevel", "unk_token": "b"}, pre_tokenizer=split)
    return "check", write("corpus.jsonl", json.dumps({"text": "a\U000105d2"})), *vocab


@case
def vocab_conflict():
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    added = [{"id": 7, "content": "c", **flags}]
    return "check", write_texts(["a"]), *own_vocab({"type": "BPE", "merges": []}, 8, added_tokens=added)


@case
def wider_dtype():
    return "verify", write_raw([range(100)], "uint32"), "--dtype", "uint16", "--embedding-size", 200


@case
def no_separator():
    run("compile", write_texts(["a", "b"]), *model(DECODER), "-o", "out")
    return "export", "out", "--format", "bin", "-o", "train.bin"


@case
def vocab_exceeds_table():
    return "check", write_texts(["a"]), *model(DECODER, grown("<user>", "<bot>"))


@case
def vocab_exceeds_table__no_corpus():
    return "check", *model(DECODER, grown("<user>"))


@case
def vocab_duplicate():
    return "check", "--vocab", write("vocab.txt", "[UNK]\n[CLS]\n[SEP]\nA\nb\nA\n"), "--embedding-size", 6


@case
def vocab_holes():
    return "check", write_texts(["a"]), *own_vocab({"type": "BPE", "merges": [], "vocab": {"a": 0, "b": 3}}, 4)


@case
def special_in_text():
    return "check", write_texts(["a b", "a [SEP] b"]), *model()


@case
def double_bos():
    return "check", write_texts(["[CLS] a b"]), *model()


@case
def unknown_rate():
    return "check", write_texts(["a 猫 b", "a zebra"]), *model()


@case
def unused_class():
    return "check", labelled(["no", "yes"]), *model()


def folder_of(name, texts):
    run("compile", write_texts(texts), *MODEL, "-o", name)
    return name


@case
def unused_source():
    return "mix", folder_of("web", ["a b"] * 9) + ":99", folder_of("books", ["a long book"]) + ":1", "-o", "out"


@case
def many_epochs():
    return "mix", folder_of("web", ["a b", "c"]), "--tokens", "1K", "-o", "out"


@case
def empty__mix():
    return "mix", folder_of("web", ["a b", "c"]), "--validation", "0.1%", "-o", "out"


@case
def vocab_mismatch__mix():
    run("compile", write_jsonl([{"input_ids": [1, 2]}]), *MODEL[2:], "-o", "ids")
    return "mix", folder_of("web", ["a b"]), "ids", "-o", "out"


@case
def too_long__mix():
    run("compile", write_jsonl([{"input_ids": [1, 2, 3], "loss_mask": [0, 1, 1]}]), *MODEL[2:], "-o", "sft")
    return "mix", "sft", "--pack", 2, "-o", "out"


@case
def unchecked_column():
    return "check", write_jsonl([{"text": "a", "topic_ids": [1]}]), *model(MASKED)


@case
def dropped():
    return "compile", labelled([0, 7, 1, None, 2]), *model(), "--drop-bad", "-o", "out"


@case
def dropped__too_many():
    return "check", labelled([0, 7, 1, 2]), *model(), "--drop-bad", "--max-dropped", "10%"


@case
def truncated():
    return "compile", write_texts(["a b c " * 5]), *model(CLASSIFIER), "--truncate", "-o", "out"


@case
def fits_only_compiled():
    return "check", labelled([1, 2, 3]), *model(), "--classes", "1,2,3"


@case
def replaced():
    return "check", labelled(["a b z"]), *plan(encode="words", vocab=["a", "b", "?"], unknown="?", size=3)


@case
def untrained_rows():
    flags = model(DECODER, grown("<user>"), vocab_size=ROWS + 1)
    write_safetensors("model/model.safetensors", {"wte.weight": table(ROWS + 1)})
    return "check", write_texts(["<user> a b"]), *flags


# ---- Chats ----


@case
def template_error():
    return "check", write_chats([user("Hi"), user("Hello?"), assistant("Yes.")]), *chat_model(chats.ALTERNATING)


@case
def template_error__no_stop_token():
    return "check", write_chats(chats.GREETING), *chat_model(stops=[chats.PAD])


@case
def prompt_not_prefix():
    return "check", write_chats([chats.system("Be brief."), *chats.GREETING]), *chat_model(chats.MOVES_SYSTEM)


@case
def prompt_differs():
    return "check", write_chats(chats.GREETING), *chat_model(chats.OPENS_REASONING)


@case
def dropped_content():
    return "check", write_chats([user("Hi"), assistant("Hello.", reasoning_content="A greeting.")]), *chat_model()


@case
def special_in_text__in_a_message():
    return "check", write_chats([user("What is <|end|> for?"), assistant("Stopping.")]), *chat_model()


@case
def no_targets__no_answer():
    return "check", write_chats(chats.GREETING, [user("Hi")]), *chat_model()


@case
def stop_token_cut():
    corpus = write_chats([user("Hi"), assistant("Well, " * 20)])
    return "compile", corpus, *chat_model(), "--max-length", 20, "--truncate", "-o", "out"


@case
def same_pair():
    return "check", write_jsonl([{"prompt": "It is", "chosen": " good.", "rejected": " good."}]), *chat_model()
