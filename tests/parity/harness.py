"""Small vocabs trained on the spot, and the comparison of a compiled corpus with a reference's ids."""

import base64
import functools
import io
import json
import shutil

import sentencepiece
import support
from sentencepiece import sentencepiece_model_pb2
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from parity import texts

PLAIN = {"VOCABC_NO_CACHE": "1", "VOCABC_NO_SIMD": "1"}
TRAINING = [row["text"] for row in support.reviews()[:60]] + texts.random_texts(seed=1, count=400)


def compile_rows(rows, vocab, *flags, env=None):
    shutil.rmtree("out", ignore_errors=True)
    arguments = ["--vocab", vocab, "--embedding-size", 100_000, "-o", "out", "--json", *flags]
    return support.run("compile", support.write_jsonl(rows), *arguments, env=env)


def ids_of(records, vocab, *flags, env=None):
    compile_rows([{"text": text} for text in records], vocab, *flags, env=env)
    return support.dump("out")


def assert_same(records, got, want):
    differing = [row for row in zip(records, got, want, strict=True) if row[1] != row[2]]
    if differing:
        text, got, want = min(differing, key=lambda row: len(row[0]))
        raise AssertionError(f"{len(differing)} differ; {text!a:.300} gives {got[:60]}, not {want[:60]}")


def assert_ids(records, want, vocab, *flags):
    """On the fast path, on that of other CPUs, and on the plain one that defines both."""
    for env in (None, {"VOCABC_NO_SIMD": "1"}, PLAIN):
        assert_same(records, ids_of(records, vocab, *flags, env=env), want)


def load_failure(vocab, *flags):
    return support.failure("check", support.write_texts(["a"]), "--vocab", vocab, "--embedding-size", 100_000, *flags)


def save(spec, name="tokenizer.json"):
    return support.write(name, json.dumps(spec, ensure_ascii=False))


def reference(spec):
    return Tokenizer.from_str(json.dumps(spec))


def encode(tokenizer, records, **options):
    return [encoding.ids for encoding in tokenizer.encode_batch_fast(records, **options)]


def sample_spec():
    return json.loads(support.VOCAB.read_bytes())


@functools.cache
def _unsplit_byte_bpe():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=3000, initial_alphabet=alphabet, max_token_length=12, show_progress=False)
    tokenizer.train_from_iterator(TRAINING, trainer)
    return tokenizer.to_str()


def unsplit_byte_bpe():
    """Trained with no splitter, so its tokens span every sort of boundary, and a wrong split shows in the ids."""
    return json.loads(_unsplit_byte_bpe())


def write_tiktoken(name="ranks.tiktoken"):
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in visible]
    byte_of = {chr(byte): byte for byte in visible} | {chr(256 + i): byte for i, byte in enumerate(hidden)}
    vocab = unsplit_byte_bpe()["model"]["vocab"]
    lines = (b"%s %d\n" % (base64.b64encode(bytes(map(byte_of.get, token))), rank) for token, rank in vocab.items())
    return support.write(name, b"".join(lines))


@functools.cache
def sentencepiece_model(**options):
    model = io.BytesIO()
    sentences = (text.replace("\0", "") for text in TRAINING)
    settings = {"vocab_size": 900, "hard_vocab_limit": False, "character_coverage": 0.98, "num_threads": 1} | options
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=sentences, model_writer=model, minloglevel=2, **settings)
    return model.getvalue()


def editable(model):
    return sentencepiece_model_pb2.ModelProto.FromString(model)


def charsmap(rule):
    model = editable(sentencepiece_model(model_type="char", normalization_rule_name=rule))
    return base64.b64encode(model.normalizer_spec.precompiled_charsmap).decode()
