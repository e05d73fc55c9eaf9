"""For each task, what its tutorial trains: a tiny model, a collator, and sound rows of ids."""

import copy
import functools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
import transformers
import trl
from tiny_models import CLASSES, END, ROWS, START, architecture, config
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    DataCollatorForLanguageModeling,
    DataCollatorForMultipleChoice,
    DataCollatorForSeq2Seq,
    DataCollatorForTokenClassification,
    DataCollatorWithPadding,
)

MASK, FIRST_WORD, IMAGE = 3, 5, ROWS - 2
N_RECORDS, N_CHOICES, N_PLACEHOLDERS = 6, 4, 4
NAMES = ["anger", "fear", "joy", "love", "shame"]
NAMED = {"id2label": dict(enumerate(NAMES)), "label2id": {name: i for i, name in enumerate(NAMES)}}

# What the Trainer does with a dataset. Any other verdict says why vocabc refuses a run that does not crash.
RUNS, FAILS = "runs", "fails"
REPAIRED = "fails as it is, but runs once compiled, as the pass says"


@functools.cache
def tokenizer(has_pad=True):
    specials = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "mask_token": "<mask>"}
    specials["unk_token"] = "<unk>"
    tokens = [*specials.values(), *(f"w{i}" for i in range(FIRST_WORD, ROWS))]
    made = Tokenizer(models.WordLevel({token: i for i, token in enumerate(tokens)}, unk_token="<unk>"))
    made.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    if not has_pad:
        del specials["pad_token"]
    return transformers.PreTrainedTokenizerFast(tokenizer_object=made, **specials)


# ---- Sound rows ----


def words(rng, n_ids):
    return [rng.randrange(FIRST_WORD, IMAGE) for _ in range(n_ids)]


def sentence(rng, n_ids):
    return {"input_ids": [START, *words(rng, n_ids - 2), END], "attention_mask": [1] * n_ids}


def unlabelled(rng, _, n_ids):
    return sentence(rng, n_ids)


def copied(rng, _, n_ids):
    row = sentence(rng, n_ids)
    return row | {"labels": row["input_ids"]}


def completion(rng, _, n_ids):
    row = sentence(rng, n_ids)
    return row | {"labels": [-100, -100, *row["input_ids"][2:]]}


def masked_completion(rng, _, n_ids):
    return sentence(rng, n_ids) | {"completion_mask": [0, 0] + [1] * (n_ids - 2)}


def packed(rng, _, n_ids):
    return {"input_ids": sentence(rng, n_ids)["input_ids"] + sentence(rng, 4)["input_ids"], "seq_lengths": [n_ids, 4]}


def positioned(rng, i, n_ids):
    return completion(rng, i, n_ids) | {"position_ids": [*range(n_ids)]}


def classified(rng, i, n_ids):
    return sentence(rng, n_ids) | {"label": i % CLASSES}


def pair(rng, i, n_ids):
    return classified(rng, i, n_ids) | {"token_type_ids": [0] * 3 + [1] * (n_ids - 3)}


def scored(rng, _, n_ids):
    return sentence(rng, n_ids) | {"label": rng.uniform(0, 5)}


def multi_hot(rng, i, n_ids):
    return sentence(rng, n_ids) | {"labels": [float(k in (0, i)) for k in range(CLASSES)]}


def tagged(rng, i, n_ids):
    return sentence(rng, n_ids) | {"labels": [-100, *((i + k) % CLASSES for k in range(n_ids - 2)), -100]}


def boxed(rng, i, n_ids):
    return tagged(rng, i, n_ids) | {"bbox": [[k, k, 500 + k, 1000] for k in range(n_ids)]}


def translated(rng, i, n_ids):
    return sentence(rng, n_ids) | {"labels": [*words(rng, 3 + i), END]}


def answered(rng, i, n_ids):
    return sentence(rng, n_ids) | {"start_positions": i % 3, "end_positions": 2 * (i % 3)}


def choices(rng, i, n_ids):
    each = [sentence(rng, n_ids - k % 2) for k in range(N_CHOICES)]
    return {name: [choice[name] for choice in each] for name in each[0]} | {"label": i % N_CHOICES}


def preferred(rng, _, n_ids):
    return {"chosen_ids": sentence(rng, n_ids)["input_ids"], "rejected_ids": sentence(rng, 5)["input_ids"]}


def prompted(rng, i, n_ids):
    return {"prompt_ids": words(rng, 2)} | preferred(rng, i, n_ids - 2)


def noise(rng, *shape):
    return [noise(rng, *shape[1:]) for _ in range(shape[0])] if shape else round(rng.gauss(0, 1), 2)


def spelt(rng, _, n_ids):
    return {"input_values": noise(rng, 400), "labels": words(rng, n_ids)}


def heard(rng, i, _):
    return {"input_values": noise(rng, 400), "label": i % CLASSES}


def transcribed(rng, _, n_ids):
    return {"input_features": noise(rng, 4, 12), "labels": [*words(rng, n_ids - 1), END]}


def pictured(rng, i, _):
    return {"pixel_values": noise(rng, 3, 4, 4), "label": i % CLASSES}


def captioned(rng, _, n_ids):
    caption = [*words(rng, n_ids - N_PLACEHOLDERS - 1), END]
    ids = {"input_ids": [IMAGE] * N_PLACEHOLDERS + caption, "attention_mask": [1] * n_ids}
    return ids | {"labels": [-100] * N_PLACEHOLDERS + caption}


def with_image(rng, i, n_ids):
    return captioned(rng, i, n_ids) | {"images": ["a.png"]}


def with_grid(rng, i, n_ids):
    return captioned(rng, i, n_ids) | {"image_grid_thw": [[1, 4, 4]]}


# ---- Collators that tutorials write for themselves ----


def stack(_):
    return transformers.default_data_collator


def pad_targets(_):
    def collate(rows):
        labels = [torch.tensor(row["labels"], dtype=torch.long) for row in rows]
        sound = {name: torch.tensor([row[name] for row in rows]) for name in rows[0] if name.startswith("input_")}
        return sound | {"labels": torch.nn.utils.rnn.pad_sequence(labels, batch_first=True, padding_value=-100)}

    return collate


def pad_text(rows):
    text = [{name: row[name] for name in ("input_ids", "attention_mask", "labels")} for row in rows]
    return dict(DataCollatorForSeq2Seq(tokenizer())(text))


def load_images(_):
    return lambda rows: pad_text(rows) | {"pixel_values": torch.ones(sum(len(r["images"]) for r in rows), 3, 28, 28)}


def load_patches(_):
    def collate(rows):
        grids, batch = torch.tensor([grid for row in rows for grid in row["image_grid_thw"]]), pad_text(rows)
        patches = torch.ones(int(grids.prod(1).sum()), 3 * 2 * 14 * 14)
        if "position_ids" in rows[0]:
            axes = [torch.tensor(row["position_ids"]).T for row in rows]
            batch["position_ids"] = torch.nn.utils.rnn.pad_sequence(axes, batch_first=True).permute(2, 0, 1)
        kinds = (batch["input_ids"] == IMAGE).int()
        return batch | {"image_grid_thw": grids, "pixel_values": patches, "mm_token_type_ids": kinds}

    return collate


def padding(collator, **options):
    return lambda _: collator(tokenizer(), **options)


def shifting(model):
    return DataCollatorForSeq2Seq(tokenizer(), model=model)


# ---- Trainers ----


class TokenizedDPOTrainer(trl.DPOTrainer):
    """TRL would tokenize again. Its collator reads the columns that it makes."""

    def _prepare_dataset(self, dataset, *_):
        return dataset


ARGUMENTS = {
    "output_dir": "run",
    "use_cpu": True,
    "per_device_train_batch_size": N_RECORDS,
    "max_steps": 1,
    "optim": "sgd",
    "report_to": "none",
    "save_strategy": "no",
    "disable_tqdm": True,
    "logging_nan_inf_filter": False,
}
TRL_ARGUMENTS = {**ARGUMENTS, "bf16": False, "gradient_checkpointing": False, "max_length": None}
TRL_CONFIGS = {trl.SFTTrainer: trl.SFTConfig, TokenizedDPOTrainer: trl.DPOConfig, trl.RewardTrainer: trl.RewardConfig}


@dataclass(frozen=True, eq=False)
class Setup:
    model_type: str
    architecture: str
    make_row: Callable
    collator: Callable = stack  # takes the model
    settings: dict = field(default_factory=dict)
    trainer: type = transformers.Trainer
    arguments: dict = field(default_factory=dict)

    def rows(self, n_ids=8):
        """Of several lengths, where the collator pads. The first has n_ids."""
        rng = random.Random(0)
        return [self.make_row(rng, i, n_ids - (self.collator is not stack) * (i % 2)) for i in range(N_RECORDS)]

    @functools.cached_property
    def model(self):
        torch.manual_seed(0)
        return getattr(transformers, self.architecture)(config(self.model_type, **self.settings))

    @property
    def pretrained(self):
        """The checkpoint that a tutorial starts from: the same body under its language-model head."""
        return getattr(transformers, architecture(self.model_type, "lm"))(config(self.model_type))

    def save(self, folder, which):
        getattr(self, which).save_pretrained(folder)
        if self.model.main_input_name == "input_ids":
            tokenizer().save_pretrained(folder)
        return folder

    def trainer_for(self, dataset, **options):
        model = copy.deepcopy(self.model)
        if self.trainer is transformers.Trainer:
            arguments = transformers.TrainingArguments(**ARGUMENTS, **self.arguments)
            options = {"data_collator": self.collator(model)} | options
            return self.trainer(model, arguments, train_dataset=dataset, **options)
        arguments = TRL_CONFIGS[self.trainer](**TRL_ARGUMENTS, **self.arguments)
        reference = {"ref_model": copy.deepcopy(model)} if self.trainer is TokenizedDPOTrainer else {}
        options = {"processing_class": tokenizer()} | reference | options
        return self.trainer(model, args=arguments, train_dataset=dataset, **options)

    def failure(self, dataset, **options):
        """Why one step on all the records fails, or None."""
        try:
            loss = self.trainer_for(dataset, **options).train().training_loss
        except (IndexError, KeyError, RuntimeError, TypeError, ValueError, AssertionError) as error:
            return repr(error)
        return None if math.isfinite(loss) else f"the loss is {loss}"


def classifier(model_type, prefix, make_row=classified, **settings):
    head = f"{prefix}ForSequenceClassification"
    return Setup(model_type, head, make_row, padding(DataCollatorWithPadding), settings or NAMED)


def tagger(model_type, prefix):
    head = f"{prefix}ForTokenClassification"
    return Setup(model_type, head, tagged, padding(DataCollatorForTokenClassification), NAMED)


def sft(make_row, **arguments):
    return Setup("gpt2", "GPT2LMHeadModel", make_row, padding, trainer=trl.SFTTrainer, arguments=arguments)


CAUSAL, RANDOM_MASKS = (padding(DataCollatorForLanguageModeling, mlm=mlm, mlm_probability=0.5) for mlm in (False, True))
MULTI_LABEL = {**NAMED, "problem_type": "multi_label_classification"}
CONVOLUTIONS = {"conv_dim": [8], "conv_kernel": [10], "conv_stride": [10], "num_conv_pos_embedding_groups": 2}
ADAPTER = {"conv_dim": [8, 8], "conv_kernel": [4, 3], "conv_stride": [3, 2], "num_feat_extract_layers": 2}
ADAPTER |= {"add_adapter": True, "num_adapter_layers": 1, "output_hidden_size": 32, "layerdrop": 0.0}
ONE_STAGE = {"hidden_sizes": [8], "depths": [1]}
KEEP_COLUMNS = {"remove_unused_columns": False}

SETUPS = {
    "causal": Setup("gpt2", "GPT2LMHeadModel", unlabelled, CAUSAL),
    "causal-rotary": Setup("llama", "LlamaForCausalLM", unlabelled, CAUSAL),
    "completion": Setup("gpt2", "GPT2LMHeadModel", completion, padding(DataCollatorForSeq2Seq)),
    "positions": Setup("gpt2", "GPT2LMHeadModel", positioned),
    "masked": Setup("bert", "BertForMaskedLM", unlabelled, RANDOM_MASKS),
    "classes": classifier("distilbert", "DistilBert"),
    "classes-decoder": classifier("gpt2", "GPT2"),
    "classes-seq2seq": classifier("bart", "Bart"),
    "pairs": classifier("bert", "Bert", pair),
    "regression": classifier("roberta", "Roberta", scored, num_labels=1),
    "regression-decoder": classifier("llama", "Llama", scored, num_labels=1),
    "multi-label": classifier("bert", "Bert", multi_hot, **MULTI_LABEL),
    "multi-label-unstated": classifier("bert", "Bert", multi_hot),
    "tags": tagger("bert", "Bert"),
    "tags-decoder": tagger("gpt2", "GPT2"),
    "tags-seq2seq": tagger("t5", "T5"),
    "boxes": Setup("layoutlm", "LayoutLMForTokenClassification", boxed, settings=NAMED),
    "seq2seq": Setup("bart", "BartForConditionalGeneration", translated, shifting),
    "seq2seq-relative": Setup("t5", "T5ForConditionalGeneration", translated, shifting),
    "seq2seq-stacked": Setup("bart", "BartForConditionalGeneration", copied),
    "answers": Setup("bert", "BertForQuestionAnswering", answered),
    "choices": Setup("bert", "BertForMultipleChoice", choices, padding(DataCollatorForMultipleChoice)),
    "ctc": Setup("wav2vec2", "Wav2Vec2ForCTC", spelt, pad_targets, CONVOLUTIONS),
    "ctc-adapter": Setup("wav2vec2", "Wav2Vec2ForCTC", spelt, pad_targets, CONVOLUTIONS | ADAPTER),
    "sounds": Setup("wav2vec2", "Wav2Vec2ForSequenceClassification", heard, settings=NAMED | CONVOLUTIONS),
    "whisper": Setup("whisper", "WhisperForConditionalGeneration", transcribed, pad_targets),
    "images": Setup("vit", "ViTForImageClassification", pictured, settings={**NAMED, "image_size": 4, "patch_size": 2}),
    "images-any-size": Setup("resnet", "ResNetForImageClassification", pictured, settings=NAMED | ONE_STAGE),
    "llava": Setup(
        "llava",
        "LlavaForConditionalGeneration",
        with_image,
        load_images,
        {"image_token_id": IMAGE},
        arguments=KEEP_COLUMNS,
    ),
    "qwen2-vl": Setup(
        "qwen2_vl", "Qwen2VLForConditionalGeneration", with_grid, load_patches, {"image_token_id": IMAGE}
    ),
    "sft-masks": sft(masked_completion, completion_only_loss=True),
    "sft-packed": sft(packed),
    "dpo": Setup("gpt2", "GPT2LMHeadModel", prompted, padding, trainer=TokenizedDPOTrainer),
    "reward": Setup("gpt2", "GPT2ForSequenceClassification", preferred, padding, {"num_labels": 1}, trl.RewardTrainer),
}
