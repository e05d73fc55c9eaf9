"""A folder is read as AutoTokenizer reads it. tests/pytorch compares with that library; these cases need none."""

import json
from pathlib import Path

import pytest
import sentencepiece
from support import dump, failure, run, write, write_jsonl, write_texts
from tokenizers import Tokenizer, models

from parity import class_folders
from parity.class_folders import CONFIG, compile_with, write_json
from parity.harness import ids_of, load_failure, reference, unsplit_byte_bpe

TEXT = "the film was good"


def compiled(folder, text=TEXT):
    compile_with(folder, [{"text": text}])
    return dump("out")[0]


def bpe_ids():
    return json.loads(Path("model/vocab.json").read_text())


def pieces(file):
    return sentencepiece.SentencePieceProcessor(f"model/{file}")


def test_a_folder_follows_its_class_and_a_file_its_own_library():
    folder, own = class_folders.write("XLMRoberta"), pieces("sentencepiece.bpe.model").encode(TEXT)
    assert compiled(folder) == ids_of([TEXT], folder)[0] == [0, *(id_ + 1 for id_ in own), 2]
    assert ids_of([TEXT], "model/sentencepiece.bpe.model") == [own]


def test_the_model_type_gives_the_class_if_no_file_names_one():
    folder, ids = class_folders.write("Roberta"), bpe_ids()
    Path("model/tokenizer_config.json").unlink()
    write_json("model/config.json", {**CONFIG, "model_type": "bart"})
    assert compiled(folder, "a") == [ids["<s>"], ids["a"], ids["</s>"]]


@pytest.mark.parametrize("is_named", [False, True])
def test_only_a_named_class_appends_to_a_tokenizer_json(is_named):
    vocab = Tokenizer(models.WordPiece({"[UNK]": 0, "a": 1}, unk_token="[UNK]"))
    write("model/tokenizer.json", vocab.to_str())
    named = {"tokenizer_class": "BertTokenizer"} if is_named else {}
    write_json("model/config.json", {"model_type": "bert", "vocab_size": 2, **named})
    command = "compile", write_texts(["a"]), "--model", "model", "--no-label", "-o", "out", "--json"
    findings = run(*command, status=is_named).findings
    assert "[PAD]" in json.dumps(findings["vocab-conflict"])
    assert ("special-id-range" in findings) == is_named


def test_the_config_gives_the_end_token_that_the_model_types_class_lacks():
    write("model/tokenizer.json", Tokenizer(models.WordPiece({"[UNK]": 0, "a": 1, "end": 2})).to_str())
    write_json("model/config.json", {"model_type": "gpt2", "vocab_size": 3, "eos_token_id": 2})
    run("compile", write_texts(["a"]), "--model", "model", "--append-eos", "-o", "out")
    assert dump("out") == [[1, 2]]


def test_bert_lowercases_by_default():
    folder = class_folders.write("Bert")
    assert compiled(folder, TEXT.upper()) == compiled(folder)
    assert compiled(class_folders.write("Bert", do_lower_case=False), TEXT.upper()) != compiled(folder)


def test_t5_has_its_sentinels_in_reverse():
    folder = class_folders.write("T5")
    assert compiled(folder, "<extra_id_0>") == [len(pieces("spiece.model")) + 99, 1]


@pytest.mark.parametrize(
    "settings, model_type",
    [
        ({"tokenizer_class": "BertJapaneseTokenizer"}, "bert"),
        ({"tokenizer_class": "RobertaTokenizer"}, "bert"),  # whose file is another
        ({"tokenizer_class": "BertTokenizer"}, "modernbert"),  # for which AutoTokenizer ignores the class
        ({"auto_map": {"AutoTokenizer": ["own.Own", None]}}, "bert"),
        ({}, "small"),
    ],
)
def test_any_other_folder_is_refused(settings, model_type):
    folder = class_folders.write("Bert")
    write_json("model/tokenizer_config.json", settings)
    write_json("model/config.json", {**CONFIG, "model_type": model_type})
    assert ".save_pretrained(" in failure("check", write_texts([TEXT]), "--model", folder)
    run("check", write_jsonl([{"input_ids": [5]}]), "--model", folder, "--no-label")


def test_a_target_has_its_own_language():
    folder = class_folders.write("MBart50", src_lang="de_DE", tgt_lang="cs_CZ")
    first = len(pieces("sentencepiece.bpe.model")) + 1  # ar_AR, cs_CZ, de_DE
    assert "vocab-conflict" not in compile_with(folder, [{"text": "a", "b": "a"}], "--target", "b").findings
    assert (dump("out")[0][0], dump("out", "labels")[0][0]) == (first + 2, first + 1)
    outcome = compile_with(class_folders.write("MBart50"), [{"text": "a", "b": "a"}], "--target", "b")
    assert "tgt_lang" in json.dumps(outcome.findings["vocab-conflict"])


def test_m2m100_has_the_ids_of_its_vocab_json():
    folder, ids = class_folders.write_m2m100(src_lang="ar"), bpe_ids()
    cut = pieces("sentencepiece.bpe.model").encode(TEXT, out_type=str)
    assert compiled(folder) == [len(ids) + 2, *map(ids.get, cut), ids["</s>"]]
    assert "tgt_lang" in failure("check", write_texts([TEXT]), "--model", folder, "--target", "text")
    assert "the same pieces" in load_failure(class_folders.write_m2m100(left_out=["e"]))


def test_whisper_has_its_prefix():
    folder, ids = class_folders.write("Whisper", language="German", task="transcribe"), bpe_ids()
    names = ["startoftranscript", 2, "transcribe", "notimestamps"]
    assert compiled(folder, "a") == [*(ids[f"<|{name}|>"] for name in names), ids["a"], ids["<|endoftext|>"]]
    folder = class_folders.write("Whisper", language="elvish")
    assert "elvish" in failure("check", write_texts([TEXT]), "--model", folder)


@pytest.mark.parametrize(
    "settings, appended",
    [
        ({"image_token": "<a>"}, ["<map>", "<a>"]),
        ({"extra_special_tokens": {"x_token": "<a>"}, "pad_token": "<b>"}, ["<map>", "<a>"]),
        ({"extra_special_tokens": ["<a>"], "additional_special_tokens": ["<b>"]}, ["<map>", "<a>"]),
        ({"pad_token": "<b>", "added_tokens_decoder": {}}, ["<b>"]),
    ],
)
def test_appended_tokens(settings, appended):
    folder, n_ids = class_folders.write("GPT2", **settings), len(bpe_ids())
    write_json("model/special_tokens_map.json", {"pad_token": "<map>"})
    assert compiled(folder, "".join(appended)) == [*range(n_ids, n_ids + len(appended))]
    assert max(compiled(folder, "<a><b><map>")) == n_ids + len(appended) - 1


@pytest.mark.parametrize("uses_regex", [False, True])
def test_the_file_wins_over_a_rebuilt_tokenizer(uses_regex):
    folder, spec = class_folders.write("GPT2", unk_token=None, bos_token=None, eos_token=None), unsplit_byte_bpe()
    spec["pre_tokenizer"]["use_regex"] = uses_regex
    write_json("model/tokenizer.json", spec)
    assert ("rebuilds" in json.dumps(compile_with(folder, [{"text": TEXT}]).report)) != uses_regex
    assert dump("out") == [reference(spec).encode(TEXT).ids]


def test_words_get_a_space_in_a_byte_level_vocab():
    folder = class_folders.write("GPT2")
    compile_with(folder, [{"tokens": TEXT.split()}], "--words", "tokens")
    assert dump("out") == [compiled(folder, f" {TEXT}")]


@pytest.mark.parametrize(
    "settings, text, want",
    [
        ({}, "AS a", [2, 3, 1, 0]),
        ({"do_lower_case": True}, "a ß", [2, 1, 3, 3]),
        ({"target_lang": "eng"}, "A <unk> S", [2, 0, 3]),
    ],
)
def test_ctc_characters(settings, text, want):
    assert ids_of([text], class_folders.write_ctc(["<unk>", *"|AS"], **settings), "--allow", "unknown-rate") == [want]


def test_ctc_settings_in_doubt_are_refused():
    assert "word_delimiter_token" in load_failure(class_folders.write_ctc("_a", word_delimiter_token="_"))
    folder = class_folders.write_ctc("|a", target_lang=None)
    assert "set target_lang" in load_failure(folder)


def test_diff_reads_a_folder_in_the_same_way():
    folder = class_folders.write("XLMRoberta")
    run("diff", folder, folder)
    run("diff", folder, "model/sentencepiece.bpe.model", status=1)


@pytest.mark.parametrize("text", ["mill 9\nriver 7\n", "\ufeffmill 9\r\nriver 0 \r\n\r\n", "mill 9\nriver 7"])
def test_a_fairseq_dictionary(text):
    assert ids_of([" river\tkite\x1fmill <pad>"], write("dict.en.txt", text)) == [[5, 3, 4, 1, 2]]


def test_a_fairseq_dictionary_repeats_a_word_only_with_its_flag():
    assert ids_of(["a"], write("dict.txt", "a 2\na 1 #fairseq:overwrite\n"), "--no-special-tokens") == [[5]]
    assert "line 2 repeats" in load_failure(write("dict.txt", "a 2\na 1\n"))
    assert "line 2 is not" in load_failure(write("dict.txt", "a 2\nb\n"))
