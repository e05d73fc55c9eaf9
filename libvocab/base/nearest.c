/* Edit distance, in which swapping two neighbours is one edit. */
#include "base/nearest.h"

enum { MAX_BYTES = 32 };

static size_t edit_distance(vocab_str a, vocab_str b) {
    uint8_t table[MAX_BYTES + 1][MAX_BYTES + 1];
    for (size_t i = 0; i <= MAX_BYTES; i++) table[i][0] = table[0][i] = i;
    for (size_t i = 1; i <= a.n; i++) {
        for (size_t k = 1; k <= b.n; k++) {
            int best = VOCAB_MIN(table[i - 1][k], table[i][k - 1]) + 1;
            best = VOCAB_MIN(best, table[i - 1][k - 1] + (a.at[i - 1] != b.at[k - 1]));
            if (i > 1 && k > 1 && a.at[i - 1] == b.at[k - 2] && a.at[i - 2] == b.at[k - 1])
                best = VOCAB_MIN(best, table[i - 2][k - 2] + 1);
            table[i][k] = best;
        }
    }
    return table[a.n][b.n];
}

void vocab_nearest_offer(vocab_nearest *search, const char *name) {
    vocab_str word = search->word, known = vocab_str_of(name);
    if (word.n > MAX_BYTES || known.n > MAX_BYTES) return;
    size_t distance = edit_distance(word, known);
    bool is_near = 3 * distance <= VOCAB_MAX(word.n, known.n) || (word.n > 1 && vocab_str_starts(known, word));
    if (!is_near || (search->best && distance >= search->distance)) return;
    search->best = name;
    search->distance = distance;
}
