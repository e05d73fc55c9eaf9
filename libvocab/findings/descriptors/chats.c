/* Findings on chats and preference pairs. */
#include "findings/catalogue.h"

VOCAB_DESCRIBE(VOCAB_TEMPLATE_ERROR) = {
    .name = "template-error",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .why_not_allowed = VOCAB_RECORD_HAS_NO_IDS,
    .message = "the chat template fails",
    .help = "mend those chats, use another template with --chat-template, or leave them out",
    .repair = "--drop-bad",
    .summary = "the chat template raises, drops an answer or its stop token, or cannot be run",
    .causes = "Templates raise on chats that their model was not made for, such as roles that do not alternate. A turn "
              "has no stop token when the model's end tokens are not the ones that its template writes, as in many "
              "base models. vocabc also refuses a template whose exact output it cannot promise, or that passes its "
              "limits.",
    .fixes = "Mend the chats, or leave them out with `--drop-bad`. Name the token that ends a turn with "
             "`--stop-token`, and add it to `eos_token_id` in `generation_config.json` so that generation stops there "
             "too. For a template that vocabc cannot run, tokenize in Python and check the `input_ids`.",
    .symptoms = {{VOCAB_ON_CPU, "jinja2.exceptions.TemplateError: Conversation roles must alternate "
                                "user/assistant/user/assistant/..."}},
};

VOCAB_DESCRIBE(VOCAB_PROMPT_NOT_PREFIX) = {
    .name = "prompt-not-prefix",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .why_not_allowed = VOCAB_RECORD_HAS_NO_IDS,
    .message = "the template rewrites the earlier turns once they are answered",
    .help = "move the text that it rewrites into a user's turn, or use another template with --chat-template",
    .summary = "the answered chat does not start with the history that the model is prompted with",
    .causes = "The template writes the earlier turns in one way when it asks for an answer, and in another once the "
              "answer is there, so no text holds both the real context and the answer. Mistral Nemo's, for one, keeps "
              "the system prompt only while the user's turn is the last, and gpt-oss's drops the reasoning before a "
              "tool call once the final answer is there.",
    .fixes =
        "Move the text that the template rewrites into a user's turn, or pass another template with "
        "`--chat-template`. The `trl` package has one for training for many models, in its folder `chat_templates`.",
};

VOCAB_DESCRIBE(VOCAB_PROMPT_DIFFERS) = {
    .name = "prompt-differs",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "record",
    .is_droppable = true,
    .message = "the generation prompt is not how the answer's turn begins",
    .help = "the model is trained on a start that it will not be given; add the reasoning that the prompt expects, or "
            "turn it off with a --template-var such as enable_thinking=false",
    .summary = "the generation prompt differs from the start of the answer's turn",
    .causes = "At inference the template ends the prompt with text that the answered chat lacks, most often an open "
              "`<think>` where the answer has no reasoning. The target starts where the two texts part.",
    .fixes = "Give the answers their reasoning, or set the template's switch with `--template-var`, and set it alike "
             "at inference.",
};

VOCAB_DESCRIBE(VOCAB_DROPPED_CONTENT) = {
    .name = "dropped-content",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "record",
    .is_droppable = true,
    .message = "the model would never see a part of the chat",
    .help = "move it into a turn that the template keeps, or use another template with "
            "--chat-template",
    .summary = "a message, its reasoning or the tools appear in no record",
    .causes = "The template ignores a role, reasoning or tools that its model was not made for, or reads content in "
              "another form. Messages after the last trained turn are not stored either. With `--train-on all`, parts "
              "and tool arguments are not converted for the template, and it drops earlier reasoning as it likes.",
    .fixes = "Move the text into a turn that the template keeps, or pass another template with `--chat-template`.",
};

VOCAB_DESCRIBE(VOCAB_STOP_TOKEN_CUT) = {
    .name = "stop-token-cut",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "record",
    .is_droppable = true,
    .message = "--truncate cuts off the last stop token",
    .help = "those answers teach the model to go on and never to stop; raise --max-length, or use --drop-bad in place "
            "of --truncate",
    .summary = "truncation takes the stop token off an answer",
    .causes = "The record ends inside an answer, or before its last one. A model that is trained on many such records "
              "learns to write on past the end.",
    .fixes = "Raise `--max-length`, or leave long records out with `--drop-bad` in place of `--truncate`.",
};

VOCAB_DESCRIBE(VOCAB_SAME_PAIR) = {
    .name = "same-pair",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .message = "the chosen and the rejected side have the same ids",
    .help = "such a pair teaches nothing; raise the length limit, or leave them out",
    .repair = "--drop-bad",
    .summary = "the two sides of a preference pair are equal",
    .causes = "The sides are the same text, differ only in what the template trims or drops, or differ only past the "
              "point where `--truncate` cuts them. The loss stays at log 2, and its gradient is 0.",
    .fixes = "Raise `--max-length`, or leave those pairs out with `--drop-bad`.",
};
