/* The one libFuzzer program. It knows no format: FUZZ_CASES has a line for each case of targets.py, with the names of
 * its files, a tab, and its commands. An input's first byte picks the case, and the rest is its files, between CUTs.
 * Case N runs in the folder N. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "io/file.h"
#include "tests/fuzz/fuzzer.h"

#define CUT "\n-8<-\n"

enum { MOST_CASES = 32, MOST_WORDS = 32, SKIPPED = -1 };

static struct { char *files, *commands; } cases[MOST_CASES];
static size_t n_cases;
static int scratch;
static double n_seconds;
static bool is_blind, refuses_paths;

/* Takes the library's place, so that with FUZZ_BLIND a changed shard passes its checksums and reaches the parsers. */
XXH64_hash_t XXH3_64bits(const void *data, size_t len) {
    return is_blind ? 0 : XXH3_64bits_withSeed(data, len, 0);
}

/* No input may make two computations disagree, and memory is plentiful here. */
int __wrap_print_error(const vocab_error *err) { /* NOLINT(bugprone-reserved-identifier) */
    require(err->code && *err->text, "an error has no code or no text");
    require(err->code != VOCAB_ERR_INTERNAL && err->code != VOCAB_ERR_MEMORY, err->text);
    return 2;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    require(value, "start this program with `make fuzz`");
    return value;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    static char *listed;
    for (char *rest = listed = strdup(setting("FUZZ_CASES")); rest && n_cases < MOST_CASES; n_cases++) {
        cases[n_cases].files = strsep(&rest, "\t");
        cases[n_cases].commands = strsep(&rest, "\n");
    }
    scratch = open(setting("FUZZ_SCRATCH"), O_RDONLY | O_DIRECTORY);
    n_seconds = strtod(setting("FUZZ_SECONDS"), NULL);
    is_blind = *setting("FUZZ_BLIND") == '1';
    refuses_paths = *setting("FUZZ_REFUSES_PATHS") == '1';
    return 0;
}

/* The files for which the input has no part are absent. */
static void write_files(char *names, vocab_str rest) {
    vocab_error err;
    for (const char *name; (name = strsep(&names, " "));) {
        unlink(name);
        if (!rest.at) continue;
        const char *cut = memmem(rest.at, rest.n, CUT, strlen(CUT));
        vocab_str part = {rest.at, cut ? (size_t)(cut - rest.at) : rest.n};
        require(!vocab_file_write(name, part, &err), err.text);
        rest = cut ? vocab_str_from(rest, part.n + strlen(CUT)) : (vocab_str){0};
    }
}

static void run_commands(char *commands) {
    for (char *command; (command = strsep(&commands, ";"));) {
        char *words[MOST_WORDS + 1] = {"vocabc"};
        int n_words = 1;
        while (n_words < MOST_WORDS && (words[n_words] = strsep(&command, " "))) n_words++;
        if (!strcmp(words[1], "tokenize"))
            tokenize_both_ways(words + 2);
        else if (!strcmp(words[1], "render"))
            render_twice(words + 2);
        else
            vocabc_main(n_words, words);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes) {
    /* libFuzzer's own limit is on the wall clock, which says little on a busy machine. */
    if ((double)clock() / CLOCKS_PER_SEC > n_seconds) raise(SIGUSR1);
    if (!n_bytes) return SKIPPED;
    /* Where a file can name others, they must stay in the case's folder. An escape can spell a slash. */
    if (refuses_paths && (memchr(bytes, '/', n_bytes) || memchr(bytes, '\\', n_bytes))) return SKIPPED;
    size_t number = bytes[0] % n_cases;
    char text[2048];
    snprintf(text, sizeof text, "%zu", number);
    require(!fchdir(scratch) && !chdir(text), "a case has no folder");
    snprintf(text, sizeof text, "%s", cases[number].files);
    write_files(text, (vocab_str){(const char *)bytes + 1, n_bytes - 1});
    snprintf(text, sizeof text, "%s", cases[number].commands);
    run_commands(text);
    return 0;
}
