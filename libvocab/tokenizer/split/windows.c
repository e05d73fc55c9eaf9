/* Finds words 64 bytes at a time. Each class of characters becomes a mask with a bit for each byte, and shifts and
 * carries turn those into a mask of the bytes that start words. A window opens at the start of a word, so nothing
 * before it matters. Whatever depends on what lies past its end is left for the next window, or for the scanner. */
#include "base/cpu.h"
#include "tokenizer/split/classes.h"
#include "tokenizer/split/scanners.h"

#if VOCAB_X86
#include <immintrin.h>

#define INLINE VOCAB_AVX2 __attribute__((always_inline)) static inline

typedef uint64_t mask;

/* A character's class is on all its bytes. */
typedef struct {
    mask known; /* the bytes of the text that may be judged: some from the first on */
    mask upper, lower, caseless, mark, number, newline, white, space, apostrophe, slash;
    mask continues; /* not the first byte of a character */
} window;

typedef struct {
    __m256i low, high;
} bytes64;

INLINE mask top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (mask)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

INLINE mask equal_to(bytes64 b, char c) {
    return top_bits(_mm256_cmpeq_epi8(b.low, _mm256_set1_epi8(c)), _mm256_cmpeq_epi8(b.high, _mm256_set1_epi8(c)));
}

/* Shifts the range down to the lowest signed bytes, so that one comparison does. */
INLINE mask between(bytes64 b, int first, int last) {
    __m256i shift = _mm256_set1_epi8((char)(128 - first)), end = _mm256_set1_epi8((char)(last - first - 127));
    return top_bits(_mm256_cmpgt_epi8(end, _mm256_add_epi8(b.low, shift)),
                    _mm256_cmpgt_epi8(end, _mm256_add_epi8(b.high, shift)));
}

INLINE void classify_beyond_ascii(window *w, const char *bytes, mask leads) {
    for (; leads; leads &= leads - 1) {
        size_t start = _tzcnt_u64(leads), end = start;
        unsigned class = vocab_class_of(vocab_utf8_next(bytes, &end));
        mask bits = ((mask)2 << (end - 1)) - ((mask)1 << start);
        w->lower |= class == VOCAB_LOWER ? bits : 0;
        w->upper |= class == VOCAB_UPPER ? bits : 0;
        w->caseless |= class == VOCAB_CASELESS ? bits : 0;
        w->mark |= class == VOCAB_MARK ? bits : 0;
        if (!(class & (VOCAB_NUMBER | VOCAB_BLANK))) continue;
        w->number |= class == VOCAB_NUMBER ? bits : 0;
        w->white |= class == VOCAB_BLANK ? bits : 0;
    }
}

INLINE window classify(vocab_str rest) {
    bytes64 b = {_mm256_loadu_si256((const void *)rest.at), _mm256_loadu_si256((const void *)(rest.at + 32))};
    window w = {
        .known = _bzhi_u64(UINT64_MAX, VOCAB_MIN(rest.n, (size_t)VOCAB_WINDOW_BYTES - 4)),
        .upper = between(b, 'A', 'Z'),
        .lower = between(b, 'a', 'z'),
        .number = between(b, '0', '9'),
        .newline = equal_to(b, '\n') | equal_to(b, '\r'),
        .space = equal_to(b, ' '),
        .apostrophe = equal_to(b, '\''),
        .slash = equal_to(b, '/'),
    };
    w.white = w.space | between(b, '\t', '\r');
    mask beyond_ascii = top_bits(b.low, b.high);
    if (beyond_ascii & w.known) {
        w.continues = between(b, 0x80, 0xBF);
        classify_beyond_ascii(&w, rest.at, beyond_ascii & ~w.continues & w.known);
    }
    return w;
}

INLINE mask run_starts(mask class) {
    return class & ~(class << 1);
}

/* The runs of `class` from each seed on. */
INLINE mask runs_from(mask seeds, mask class) {
    return (((seeds + class) ^ class) | seeds) & class;
}

INLINE void forget_from(window *w, mask doubtful) {
    w->known &= (doubtful - 1) & ~doubtful;
}

/* How white space splits depends on what follows it, so a run at the end waits. Its first byte may still start a word.
 */
INLINE void forget_last_spaces(window *w) {
    mask solid = w->known & ~w->white;
    w->known &= solid ? _bzhi_u64(UINT64_MAX, 65 - __builtin_clzll(solid)) : 0;
}

/* The first bytes of the characters that end runs of white space. */
INLINE mask last_spaces(const window *w) {
    mask last = w->white & ~(w->white >> 1);
    last |= (last & w->continues) >> 1;
    last |= (last & w->continues) >> 1;
    return last & ~w->continues;
}

INLINE mask starts_gpt2(window *w, vocab_str rest) {
    mask letters = w->upper | w->lower | w->caseless, others = ~(letters | w->number | w->white);
    mask starts = (run_starts(letters) | run_starts(w->number) | run_starts(others)) & ~(w->space << 1);
    starts |= run_starts(w->white) | last_spaces(w);
    for (mask left = starts & w->apostrophe & w->known; left; left &= left - 1) {
        size_t at = _tzcnt_u64(left), n_bytes = vocab_contraction(rest, at, false);
        if (n_bytes) starts = (starts & ~((mask)2 << at)) | (mask)1 << (at + n_bytes);
    }
    return starts;
}

INLINE mask number_starts(window *w, unsigned most_digits) {
    if (most_digits == 1) return w->number & ~w->continues;
    forget_from(w, w->number & w->continues);
    mask starts = run_starts(w->number), fourths = w->number & w->number << 1 & w->number << 2 & w->number << 3;
    for (mask more = starts; (more = more << 3 & fourths);) starts |= more;
    return starts;
}

/* A run of white space ends a word at its last newline, and gives its last character to what follows. */
INLINE mask white_starts(const window *w, mask taken) {
    mask blank = w->white & ~w->newline, starts = run_starts(w->white & ~taken) | (last_spaces(w) & blank);
    for (mask left = w->newline << 1 & blank & w->known; left; left &= left - 1) {
        mask first = left & -left, after_blanks = (first + blank) & ~blank;
        starts |= after_blanks & w->newline ? 0 : first;
    }
    return starts;
}

/* What cl100k and o200k share. Signs take the run of `tail` that a newline after them opens. */
INLINE mask starts_with_leads(window *w, unsigned most_digits, mask letters, mask tail) {
    mask others = ~(letters | w->number | w->white), taken = runs_from(others << 1 & w->newline, tail);
    mask other_starts = run_starts(others & ~taken) & ~(w->space << 1);
    mask leads = other_starts | runs_from(other_starts << 1 & w->continues, w->continues) | (w->white & ~w->newline);
    return other_starts | (run_starts(letters) & ~(leads << 1)) | number_starts(w, most_digits) |
           white_starts(w, taken);
}

INLINE mask starts_cl100k(window *w, const vocab_scanner *scanner, vocab_str rest) {
    mask letters = w->upper | w->lower | w->caseless | (scanner->marks_are_letters ? w->mark : 0);
    mask starts = starts_with_leads(w, scanner->most_digits, letters, w->newline);
    for (mask left = starts & w->apostrophe & w->known; left; left &= left - 1)
        starts |= (left & -left) << vocab_contraction(rest, _tzcnt_u64(left), true);
    return starts;
}

INLINE mask starts_o200k(window *w, const vocab_scanner *scanner, vocab_str rest) {
    mask either = w->caseless | w->mark, letters = w->upper | w->lower | either;
    /* These are the places where the regex would backtrack. */
    forget_from(w, (run_starts(letters) & w->mark) | (either << 1 & w->upper));
    mask starts = starts_with_leads(w, scanner->most_digits, letters, w->newline | w->slash);
    starts |= w->lower << 1 & w->upper;
    mask left = scanner->has_contractions ? letters << 1 & w->apostrophe & w->known : 0;
    for (; left; left &= left - 1) {
        mask first = left & -left, after = first << vocab_contraction(rest, _tzcnt_u64(left), true);
        starts = (starts & ~(after - first)) | after;
        left &= ~after | first; /* a word has one contraction at most */
        forget_from(w, after & w->mark);
    }
    return starts;
}

INLINE size_t scan(const vocab_scanner *scanner, vocab_pattern_family family, vocab_str text, size_t at, uint32_t *ends,
                   size_t n_ends, size_t n_wanted) {
    while (n_ends < n_wanted) {
        vocab_str rest = vocab_str_from(text, at);
        window w = classify(rest);
        mask starts = family == VOCAB_FAMILY_GPT2     ? starts_gpt2(&w, rest)
                      : family == VOCAB_FAMILY_CL100K ? starts_cl100k(&w, scanner, rest)
                                                      : starts_o200k(&w, scanner, rest);
        forget_last_spaces(&w);
        if (!(starts &= w.known & ~(mask)1)) break;
        size_t n_found = _mm_popcnt_u64(starts), next = at + 63 - __builtin_clzll(starts);
        /* Sixteen at a time, needed or not: a loop of varying length would be mispredicted in every window. */
        for (uint32_t *out = ends + n_ends; starts; out += 16) {
#pragma GCC unroll 16
            for (size_t i = 0; i < 16; i++, starts = _blsr_u64(starts)) out[i] = at + _tzcnt_u64(starts);
        }
        n_ends += n_found;
        at = next;
    }
    return n_ends;
}

VOCAB_AVX2 size_t vocab_scan_windows(const vocab_scanner *scanner, vocab_str text, size_t at, uint32_t *ends,
                                     size_t n_ends, size_t n_wanted) {
    switch (scanner->family) {
    case VOCAB_FAMILY_GPT2: return scan(scanner, VOCAB_FAMILY_GPT2, text, at, ends, n_ends, n_wanted);
    case VOCAB_FAMILY_CL100K: return scan(scanner, VOCAB_FAMILY_CL100K, text, at, ends, n_ends, n_wanted);
    default: return scan(scanner, VOCAB_FAMILY_O200K, text, at, ends, n_ends, n_wanted);
    }
}
#endif
