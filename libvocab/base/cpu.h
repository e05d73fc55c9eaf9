/* What the processor offers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* For the parts of a hot loop, and for a body that is compiled once for each instruction set or constant argument. */
#define VOCAB_INLINE __attribute__((always_inline)) static inline

#if defined(__x86_64__)
#define VOCAB_X86 1
#define VOCAB_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#else
#define VOCAB_X86 0
#endif

/* Whether VOCAB_AVX2 functions may run. VOCABC_NO_SIMD=1 in the environment says no, to test the portable path. */
bool vocab_cpu_has_avx2(void);

/* Defines a static void function twice, and picks by the CPU: for portable code that gains from newer instructions.
 * What the body calls must be VOCAB_INLINE to share in that. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#if VOCAB_X86
#define VOCAB_FOR_EACH_CPU(name, parameters, arguments, body)                                                          \
    VOCAB_AVX2 static void name##_avx2 parameters {                                                                    \
        body;                                                                                                          \
    }                                                                                                                  \
    static void name parameters {                                                                                      \
        if (vocab_cpu_has_avx2())                                                                                      \
            name##_avx2 arguments;                                                                                     \
        else                                                                                                           \
            body;                                                                                                      \
    }
#else
#define VOCAB_FOR_EACH_CPU(name, parameters, arguments, body)                                                          \
    static void name parameters {                                                                                      \
        body;                                                                                                          \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* The CPUs granted to this process by its affinity mask and its cgroup's quota. */
size_t vocab_cpu_count(void);

/* Zeroed memory on huge pages where the system has them, for tables that are probed at random. NULL on failure. */
void *vocab_pages_new(size_t n_bytes);
void vocab_pages_free(void *pages, size_t n_bytes);

/* Spares a large block from malloc most of its page faults. */
void vocab_pages_prefer_huge(void *block, size_t n_bytes);
