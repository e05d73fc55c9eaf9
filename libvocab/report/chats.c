#include "report/chats.h"

#include <inttypes.h>

#include "parse/json.h"
#include "report/statistics.h"

enum { IDS, LABELS }; /* a chat's fields */

static uint64_t count_targets(const vocab_report *report) {
    return report->stats[LABELS].n_ids - report->stats[LABELS].n_ignored;
}

void vocab_chats_describe(vocab_buf *out, const vocab_report *report) {
    uint64_t n_added = report->stats[IDS].n_added_records;
    vocab_statistics_add_share(out, count_targets(report), report->stats[LABELS].n_ids);
    vocab_buf_add_text(out, " of the ids are targets");
    if (n_added) {
        vocab_buf_add_text(out, "; the template rewrites earlier turns, so splitting chats added ");
        vocab_buf_add_count(out, n_added, "record");
    }
    if (report->date) vocab_buf_printf(out, "; the template's date is %s", vocab_date_format(report->date).text);
}

void vocab_chats_add_json(vocab_buf *out, const vocab_report *report) {
    if (!report->has_chats) {
        vocab_buf_add_text(out, "null");
        return;
    }
    uint64_t millionths = (__uint128_t)count_targets(report) * 1000000 / VOCAB_MAX(report->stats[LABELS].n_ids, 1);
    vocab_buf_printf(out,
                     "{\"targets\": %" PRIu64 ", \"target_share\": %" PRIu64 ".%06" PRIu64
                     ", \"added_records\": %" PRIu64 ", \"date\": ",
                     count_targets(report), millionths / 1000000, millionths % 1000000,
                     report->stats[IDS].n_added_records);
    vocab_json_add_text(out, report->date ? vocab_date_format(report->date).text : NULL);
    VOCAB_PUSH(out, '}');
}
