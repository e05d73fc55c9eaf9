/* Viterbi search, with the order of comparisons and the rounding of each reference, since both decide ties. */
#include "tokenizer/model/unigram.h"

#include <math.h>

#include "base/unicode.h"
#include "tokenizer/lane.h"

enum { UNREACHED = VOCAB_NO_ID + 1 };

/* While sums stay below twice the limit, one addition is off by at most the error. */
static double sum_limit(const vocab_unigram *model) {
    return model->is_sentencepiece ? 0x1p15 : 0x1p30;
}

static double addition_error(const vocab_unigram *model) {
    return model->is_sentencepiece ? 0x1p-9 : 0x1p-23;
}

static double rounded(const vocab_unigram *model, double sum) {
    return model->is_sentencepiece ? (float)sum : sum;
}

/* Returns whether the way is the best so far. */
static inline bool offer(const vocab_unigram *model, vocab_lattice_node *node, double sum, size_t start, uint32_t id) {
    bool is_first = node->id == UNREACHED, is_best = is_first || sum > node->sum;
    if (is_best)
        *node = (vocab_lattice_node){rounded(model, sum), is_first ? -INFINITY : node->sum, start, id};
    else
        node->runner_up = VOCAB_MAX(node->runner_up, sum);
    return is_best;
}

/* Returns false if a character needs the unknown token, and there is none. */
static bool search(const vocab_unigram *model, vocab_lane *lane, vocab_str word, double sum_before) {
    vocab_lattice_node *nodes = lane->lattice.nodes.at;
    nodes[0].sum = sum_before;
    for (size_t i = 1; i <= word.n; i++) nodes[i].id = UNREACHED;
    for (size_t start = 0, next = 0; start < word.n; start = next) {
        uint32_t c = vocab_utf8_next(word.at, &next), node = VOCAB_TRIE_ROOT, id;
        bool is_token = false;
        for (size_t end = start; end < word.n && vocab_trie_step(&model->trie, &node, word.at[end++], &id);) {
            if (id == VOCAB_NO_ID) continue;
            offer(model, &nodes[end], nodes[start].sum + model->scores.at[id], start, id);
            is_token |= end == next;
        }
        if (is_token) continue;
        double sum = rounded(model, nodes[start].sum + model->unknown_score);
        if (!offer(model, &nodes[next], sum, start, model->unknown_id) || model->unknown_id != VOCAB_NO_ID) continue;
        vocab_lane_remark(lane, VOCAB_TEXT_UNKNOWN_SYMBOL, c);
        return false;
    }
    return true;
}

/* Emits backwards, like its caller. */
static void emit_unknown_run(const vocab_unigram *model, vocab_lane *lane, vocab_str run) {
    uint32_t id = model->is_sentencepiece ? VOCAB_NO_ID : vocab_dictionary_find(model->dictionary, run);
    bool as_bytes = id == VOCAB_NO_ID && model->falls_back_to_bytes;
    for (size_t i = 0; as_bytes && i < run.n; i++) as_bytes = model->byte_ids[(uint8_t)run.at[i]] != VOCAB_NO_ID;
    if (as_bytes)
        for (size_t i = run.n; i--;) vocab_lane_emit(lane, model->byte_ids[(uint8_t)run.at[i]]);
    else
        vocab_lane_emit(lane, id == VOCAB_NO_ID ? model->unknown_id : id);
}

/* Emits the best way, and returns the least by which it won at any of its nodes; 0 if it holds an unknown run. */
static double emit_best(const vocab_unigram *model, vocab_lane *lane, vocab_str word) {
    const vocab_lattice_node *nodes = lane->lattice.nodes.at;
    size_t first = lane->ids->n;
    double margin = INFINITY;
    for (size_t end = word.n, start; end; end = start) {
        start = nodes[end].start;
        margin = VOCAB_MIN(margin, nodes[end].sum - nodes[end].runner_up);
        if (nodes[end].id != model->unknown_id) {
            vocab_lane_emit(lane, nodes[end].id);
            continue;
        }
        while (start && nodes[start].id == model->unknown_id) start = nodes[start].start;
        emit_unknown_run(model, lane, vocab_str_slice(word, start, end));
        margin = 0;
    }
    for (size_t last = lane->ids->n; first + 1 < last; first++) {
        uint32_t id = lane->ids->at[--last];
        lane->ids->at[last] = lane->ids->at[first];
        lane->ids->at[first] = id;
    }
    return margin;
}

/* Adds the scores of the ids that came from the cache. */
static void catch_up(const vocab_unigram *model, vocab_lane *lane) {
    vocab_lattice *lattice = &lane->lattice;
    double sum = lattice->sum, largest = VOCAB_MAX(lattice->largest_sum, fabs(sum));
    for (size_t i = lattice->n_ids_summed; i < lane->ids->n; i++) {
        sum = rounded(model, sum + model->scores.at[lane->ids->at[i]]);
        largest = VOCAB_MAX(largest, fabs(sum));
    }
    lattice->sum = sum;
    lattice->largest_sum = largest;
}

static void run(const vocab_step *step, vocab_lane *lane, vocab_piece piece) {
    const vocab_unigram *model = step->state;
    vocab_lattice *lattice = &lane->lattice;
    vocab_str word = piece.text;
    if (!vocab_lane_check(lane, VOCAB_RESERVE(&lattice->nodes, word.n + 1))) return;
    if (model->is_chained) catch_up(model, lane);
    double margin =
        search(model, lane, word, model->is_chained ? lattice->sum : 0) ? emit_best(model, lane, word) : NAN;
    if (!model->is_chained) return;
    /* Two ways of one addition a character are compared, now and again wherever the word returns. */
    double n_characters = vocab_utf8_count(word);
    lane->is_cacheable &= margin > 4 * n_characters * addition_error(model) &&
                          n_characters * model->largest_score + fabs(lattice->sum) < 2 * sum_limit(model) &&
                          n_characters * model->largest_score < sum_limit(model);
    if (!isnan(margin)) lattice->sum = lattice->nodes.at[word.n].sum;
    lattice->n_ids_summed = lane->ids->n;
}

static void release(void *state) {
    vocab_unigram *model = state;
    vocab_trie_free(&model->trie);
    free(model->scores.at);
}

static const vocab_step_kind unigram_kind = {.run = run, .release = release};

vocab_unigram *vocab_add_unigram(vocab_steps *steps, const vocab_dictionary *dictionary) {
    vocab_unigram *model = vocab_steps_add(steps, &unigram_kind, sizeof *model, (vocab_step_traits){0});
    if (!model) return NULL;
    model->dictionary = dictionary;
    vocab_dictionary_bytes(dictionary, model->byte_ids);
    return model;
}

vocab_unigram *vocab_unigram_of(const vocab_step *step) {
    return step->kind == &unigram_kind ? step->state : NULL;
}

static void start_sentence(vocab_lane *lane, size_t n_ids) {
    lane->ids->n = lane->lattice.n_ids_summed = n_ids;
    lane->lattice.sum = lane->lattice.largest_sum = 0;
}

static void run_chain(const vocab_step *step, vocab_lane *lane, vocab_piece piece) {
    const vocab_unigram *model = *(vocab_unigram *const *)step->state;
    size_t n_before = lane->ids->n;
    start_sentence(lane, n_before);
    vocab_run(step + 1, lane, piece);
    catch_up(model, lane);
    if (lane->is_plain || lane->lattice.largest_sum < sum_limit(model)) return;
    /* The sum grew so large that rounding may have changed even a clear choice. */
    start_sentence(lane, n_before);
    lane->skips_cache = true;
    vocab_run(step + 1, lane, piece);
    lane->skips_cache = false;
}

void vocab_add_unigram_chain(vocab_steps *steps, vocab_unigram *model) {
    static const vocab_step_kind kind = {.run = run_chain};
    vocab_unigram **state = vocab_steps_add(steps, &kind, sizeof *state, (vocab_step_traits){0});
    if (state) *state = model;
    model->is_chained = true;
    model->largest_score = fabs(model->unknown_score);
    for (size_t i = 0; i < model->scores.n; i++)
        model->largest_score = fmax(model->largest_score, fabs(model->scores.at[i]));
}
