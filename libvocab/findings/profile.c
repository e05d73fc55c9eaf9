/* Makes a profile in one pass over a field's counts, and one over its vocab. */
#include "findings/profile.h"

#include "diagnostics/snippet.h"

typedef struct {
    const vocab_field *field;
    const uint64_t *counts;
    size_t n_counts;
} counted_field;

static uint64_t count_of(const counted_field *of, size_t id) {
    return id < of->n_counts ? of->counts[id] : 0;
}

static vocab_counted_id entry_for(const counted_field *of, uint32_t id) {
    vocab_counted_id entry = {.count = count_of(of, id), .id = id};
    vocab_str token;
    entry.has_token = vocab_tokens_get(of->field->tokens, id, &token);
    entry.n_bytes = vocab_clip(token, sizeof entry.token).n;
    entry.is_cut = entry.n_bytes < token.n;
    if (entry.n_bytes) memcpy(entry.token, token.at, entry.n_bytes);
    return entry;
}

static void offer_as_common(vocab_profile *profile, const counted_field *of, uint32_t id) {
    size_t place = profile->n_commonest;
    while (place && profile->commonest[place - 1].count < of->counts[id]) place--;
    if (place == VOCAB_MAX_COMMONEST) return;
    profile->n_commonest += profile->n_commonest < VOCAB_MAX_COMMONEST;
    memmove(profile->commonest + place + 1, profile->commonest + place,
            (profile->n_commonest - place - 1) * sizeof *profile->commonest);
    profile->commonest[place] = entry_for(of, id);
}

static void sum_up(vocab_profile *profile, const counted_field *of) {
    profile->bin_width = (of->field->table.n_rows + VOCAB_MAX_ID_BINS - 1) / VOCAB_MAX_ID_BINS;
    for (uint32_t id = 0; id < of->n_counts; id++) {
        if (!of->counts[id]) continue;
        profile->n_distinct++;
        profile->bins[id / profile->bin_width] += of->counts[id];
        offer_as_common(profile, of, id);
    }
}

/* Added and special tokens are listed in preference: it is notable if one never occurs, while a rare word often does
 * not. */
static void list_unseen(vocab_profile *profile, const counted_field *of) {
    const vocab_tokens *tokens = vocab_field_is_classes(of->field) ? NULL : of->field->tokens;
    size_t n_rows = of->field->table.origin ? of->field->table.n_rows : of->n_counts; /* a mere bound has no rows */
    size_t n_ids = tokens ? VOCAB_MIN(tokens->by_id.n, n_rows) : n_rows;
    uint32_t favoured[VOCAB_MAX_UNSEEN / 2], others[VOCAB_MAX_UNSEEN];
    size_t n_favoured = 0, n_others = 0;
    for (uint32_t id = 0; id < n_ids; id++) {
        uint32_t flags = tokens ? tokens->by_id.at[id].flags : VOCAB_TOKEN_DEFINED;
        if (!flags || count_of(of, id)) continue;
        profile->n_unseen++;
        if (flags & (VOCAB_TOKEN_ADDED | VOCAB_TOKEN_SPECIAL) && n_favoured < VOCAB_COUNT(favoured))
            favoured[n_favoured++] = id;
        else if (n_others < VOCAB_COUNT(others))
            others[n_others++] = id;
    }
    n_others = VOCAB_MIN(n_others, VOCAB_MAX_UNSEEN - n_favoured);
    for (size_t i = 0, k = 0; i < n_favoured || k < n_others;) {
        bool takes_favoured = k == n_others || (i < n_favoured && favoured[i] < others[k]);
        profile->unseen[profile->n_unseen_listed++] = entry_for(of, takes_favoured ? favoured[i++] : others[k++]);
    }
}

void vocab_profile_counts(vocab_profile *profile, const vocab_field *field, const uint64_t *counts, size_t n_counts) {
    counted_field of = {.field = field, .counts = counts, .n_counts = VOCAB_MIN(n_counts, field->table.n_rows)};
    profile->has_counts = true;
    profile->has_tokens = field->tokens && field->tokens->by_id.n;
    sum_up(profile, &of);
    list_unseen(profile, &of);
    for (uint32_t id = 0; field->table.n_rows <= VOCAB_MAX_LISTED_ROWS && id < field->table.n_rows; id++)
        profile->rows[profile->n_rows_listed++] = entry_for(&of, id);
}

void vocab_profile_lengths(vocab_profile *profile, const vocab_lengths *lengths) {
    profile->has_lengths = vocab_lengths_total(lengths);
    profile->lengths = *lengths;
}

vocab_profile *vocab_profiles_of(const vocab_field_histograms *histograms, const vocab_field_stats *stats) {
    vocab_profile *profiles = calloc(histograms->n_fields + 1, sizeof *profiles);
    for (size_t i = 0; profiles && i < histograms->n_fields; i++) {
        size_t n_counts = stats[i].max < 0 ? 0 : (size_t)stats[i].max + 1;
        vocab_profile_lengths(&profiles[i], &histograms->lengths[i]);
        if (histograms->counts[i])
            vocab_profile_counts(&profiles[i], &histograms->fields[i], histograms->counts[i], n_counts);
    }
    return profiles;
}
