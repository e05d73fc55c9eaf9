/* A report for a program. Every key is always there, with null where it does not apply. */
#include "report/json.h"

#include <inttypes.h>

#include "findings/findings.h"
#include "report/chats.h"
#include "report/mixture.h"
#include "report/statistics.h"

static void start_item(vocab_buf *out, size_t index) {
    vocab_buf_add_text(out, index ? ",\n    " : "\n    ");
}

void vocab_add_json_sentences(vocab_buf *out, const vocab_strings *sentences) {
    VOCAB_PUSH(out, '[');
    for (size_t i = 0; i < sentences->n; i++) {
        start_item(out, i);
        vocab_json_add_text(out, sentences->at[i]);
    }
    VOCAB_PUSH(out, ']');
}

static void add_index(vocab_buf *out, const char *key, int64_t index) {
    if (index == VOCAB_NOWHERE)
        vocab_buf_printf(out, ", \"%s\": null", key);
    else
        vocab_buf_printf(out, ", \"%s\": %" PRId64, key, index);
}

static void add_snippet(vocab_buf *out, const vocab_snippet *snippet) {
    static const char *const kinds[] = {
        [VOCAB_SNIPPET_TEXT] = "text", [VOCAB_SNIPPET_TOKENS] = "tokens", [VOCAB_SNIPPET_IDS] = "ids"};
    vocab_str text = vocab_snippet_text(snippet);
    if (!snippet->kind) {
        vocab_buf_add_text(out, "null");
        return;
    }
    vocab_buf_printf(out, "{\"of\": \"%s\", \"before\": ", kinds[snippet->kind]);
    vocab_json_add_string(out, vocab_str_slice(text, 0, snippet->start));
    vocab_buf_add_text(out, ", \"at\": ");
    vocab_json_add_string(out, vocab_str_slice(text, snippet->start, snippet->end));
    vocab_buf_add_text(out, ", \"after\": ");
    vocab_json_add_string(out, vocab_str_from(text, snippet->end));
    VOCAB_PUSH(out, '}');
}

static void add_example(vocab_buf *out, const vocab_finding_example *example) {
    const vocab_example *at = &example->at;
    vocab_buf_add_text(out, "{\"file\": ");
    vocab_json_add_text(out, at->place.file);
    add_index(out, "record", at->place.record);
    add_index(out, "line", at->place.line);
    add_index(out, "position", at->place.position);
    vocab_buf_printf(out, ", \"id\": %s, \"token\": ", *at->id ? at->id : "null");
    if (example->has_token)
        vocab_json_add_string(out, vocab_buf_str(&example->token));
    else
        vocab_buf_add_text(out, "null");
    vocab_buf_add_text(out, ", \"detail\": ");
    vocab_json_add_text(out, *at->detail ? at->detail : NULL);
    vocab_buf_add_text(out, ", \"quote\": ");
    add_snippet(out, &at->snippet);
    VOCAB_PUSH(out, '}');
}

static void add_finding(vocab_buf *out, const vocab_report *report, const vocab_finding *finding) {
    vocab_buf_printf(out, "{\"code\": \"%s\", \"severity\": \"%s\", \"field\": ", vocab_code_name(finding->code),
                     finding->is_error ? "error" : "warning");
    vocab_json_add_text(out, finding->field == VOCAB_NO_FIELD ? NULL : report->fields[finding->field].name);
    vocab_buf_printf(out, ", \"count\": %" PRIu64, finding->count);
    add_index(out, "needs", finding->needs ? (int64_t)finding->needs : VOCAB_NOWHERE);
    vocab_buf_add_text(out, ", \"hint\": ");
    vocab_json_add_text(out, finding->hint);
    vocab_buf_add_text(out, ",\n     \"message\": ");
    vocab_json_add_string(out, vocab_buf_str(&finding->message));
    vocab_buf_add_text(out, ",\n     \"help\": ");
    vocab_json_add_string(out, vocab_buf_str(&finding->help));
    vocab_buf_add_text(out, ",\n     \"notes\": ");
    vocab_add_json_sentences(out, &finding->notes);
    vocab_buf_add_text(out, ",\n     \"examples\": [");
    for (size_t i = 0; i < finding->n_examples; i++) {
        vocab_buf_add_text(out, i ? ",\n       " : "\n       ");
        add_example(out, &finding->examples[i]);
    }
    vocab_buf_add_text(out, "]}");
}

static void add_export(vocab_buf *out, const vocab_report *report) {
    for (size_t i = 0; i < report->exported.n; i++) {
        vocab_buf_add_text(out, i ? ", " : "{\"files\": [");
        vocab_json_add_text(out, report->exported.at[i]);
    }
    vocab_buf_add_text(out, "], \"dtype\": ");
    vocab_json_add_text(out, report->exported_dtype);
    vocab_buf_add_text(out, ", \"trl_config\": ");
    vocab_json_add_text(out, report->trl_config);
}

static void add_output(vocab_buf *out, const vocab_report *report) {
    if (!report->output) {
        vocab_buf_add_text(out, "null");
        return;
    }
    if (report->command == VOCAB_EXPORT) {
        add_export(out, report);
    } else {
        vocab_buf_add_text(out, "{\"folder\": ");
        vocab_json_add_text(out, report->output);
        vocab_buf_printf(out, ", \"shards\": %" PRIu64, report->n_shards);
    }
    vocab_buf_printf(out, ", \"bytes\": %" PRIu64 "}", report->n_output_bytes);
}

char *vocab_report_json(const vocab_report *report) {
    vocab_buf out = {0};
    vocab_buf_add_text(&out, VOCAB_JSON_START("report"));
    vocab_buf_printf(&out, "  \"ok\": %s,\n  \"records\": %" PRIu64 ",\n  \"device\": \"%s\",\n  \"fields\": {",
                     vocab_report_ok(report) ? "true" : "false", report->n_records, report->device);
    for (size_t i = 0; i < report->n_fields; i++) {
        start_item(&out, i);
        vocab_field_open_json(&out, &report->fields[i], &report->stats[i]);
        VOCAB_PUSH(&out, '}');
    }
    vocab_buf_add_text(&out, "},\n  \"findings\": [");
    for (size_t i = 0; i < report->findings.n; i++) {
        start_item(&out, i);
        add_finding(&out, report, &report->findings.at[i]);
    }
    vocab_buf_add_text(&out, "],\n  \"not_checked\": ");
    vocab_add_json_sentences(&out, &report->not_checked);
    vocab_buf_add_text(&out, ",\n  \"conditions\": ");
    vocab_add_json_sentences(&out, &report->conditions);
    vocab_buf_add_text(&out, ",\n  \"columns\": {\"read\": ");
    vocab_add_json_sentences(&out, &report->columns_read);
    vocab_buf_add_text(&out, ",\n   \"left_out\": ");
    vocab_add_json_sentences(&out, &report->columns_left_out);
    vocab_buf_add_text(&out, "},\n  \"chats\": ");
    vocab_chats_add_json(&out, report);
    vocab_buf_add_text(&out, ",\n  \"output\": ");
    add_output(&out, report);
    vocab_buf_add_text(&out, ",\n  \"mixture\": ");
    vocab_mixture_add_json(&out, &report->mixture);
    vocab_buf_add_text(&out, ",\n  \"statistics\": {");
    for (size_t i = 0; i < report->n_fields; i++) {
        start_item(&out, i);
        vocab_statistics_add_json(&out, vocab_view_of(report, i));
    }
    vocab_buf_add_text(&out, "}\n}\n");
    return vocab_buf_finish(&out);
}
