/* Not getopt_long, which takes abbreviations: a script that used one would break when an option is added. */
#include "cmd/arguments.h"

#include "base/nearest.h"
#include "io/file.h"

const vocab_option help_option = {.name = "help", .help = "show this page"};

const vocab_option *command_option(const command *cmd, size_t index) {
    const vocab_option *option;
    for (size_t i = 0; (option = vocab_option_at(i)); i++)
        if (option->commands & cmd->job && !index--) return option;
    for (size_t i = 0; (option = cmd->own[i]); i++)
        if (!index--) return option;
    return index ? NULL : &help_option;
}

char short_form(const vocab_option *option) {
    return option == &help_option || !strcmp(option->name, "output") ? option->name[0] : 0;
}

static bool is_spelt(const vocab_option *option, vocab_str flag) {
    if (flag.n == 2 && flag.at[1] == short_form(option)) return true;
    return vocab_str_starts(flag, vocab_str_of("--")) && vocab_str_is(vocab_str_from(flag, 2), option->name);
}

static vocab_status fail_unknown(const command *cmd, vocab_str flag, vocab_error *err) {
    const vocab_option *option;
    for (size_t i = 0; (option = vocab_option_at(i)); i++)
        if (is_spelt(option, flag))
            return vocab_fail(err, VOCAB_ERR_USAGE, "%.*s does not apply to %s", VOCAB_SHOWN(flag), cmd->name);
    vocab_nearest nearest = {.word = vocab_str_from(flag, strspn(flag.at, "-"))};
    for (size_t i = 0; (option = command_option(cmd, i)); i++) vocab_nearest_offer(&nearest, option->name);
    if (nearest.best)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s has no option %.*s; did you mean --%s?", cmd->name,
                          VOCAB_SHOWN(flag), nearest.best);
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s has no option %.*s; see `vocabc %s --help`", cmd->name,
                      VOCAB_SHOWN(flag), cmd->name);
}

/* An optional value must follow "=". A token such as </s> after a space would otherwise be taken for an input. */
static vocab_status check_is_no_value(const char *flag, const char *next, vocab_error *err) {
    bool is_file = true;
    if (strchr("<[", *next)) VOCAB_TRY(vocab_path_find(next, &is_file, err));
    if (is_file) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s is no file; as a value, write it %s='%s'", next, flag, next);
}

/* Takes one word, or two. */
static vocab_status take_option(const command *cmd, char ***words, arguments *args, vocab_error *err) {
    const char *word = *(*words)++, *next = **words;
    vocab_str flag = {word, strcspn(word, "=")};
    const vocab_option *option;
    for (size_t i = 0; (option = command_option(cmd, i)) && !is_spelt(option, flag);) i++;
    if (!option) return fail_unknown(cmd, flag, err);
    const char *value = word[flag.n] ? word + flag.n + 1 : NULL;
    if (value && !option->value_name) return vocab_fail(err, VOCAB_ERR_USAGE, "--%s takes no value", option->name);
    if (!value && option->value_name && !option->value_is_optional) {
        if (!next || vocab_str_starts(vocab_str_of(next), vocab_str_of("--")))
            return vocab_fail(err, VOCAB_ERR_USAGE, "%s needs a value: %s", word, option->value_name);
        value = *(*words)++;
    }
    if (!value && option->value_is_optional && next) VOCAB_TRY(check_is_no_value(word, next, err));
    VOCAB_PUSH(&args->settings, (setting){.option = option, .value = value});
    return VOCAB_OK;
}

vocab_status parse_arguments(const command *cmd, char **words, arguments *args, vocab_error *err) {
    while (*words && strcmp(*words, "--") != 0) {
        if (cmd->takes_script && ((*words)[0] != '-' || !strcmp(*words, "-m"))) return VOCAB_OK;
        if ((*words)[0] == '-' && (*words)[1])
            VOCAB_TRY(take_option(cmd, &words, args, err));
        else if (VOCAB_RESERVE(&args->operands, 1))
            args->operands.at[args->operands.n++] = *words++;
        else
            return vocab_fail_memory(err);
    }
    while (*words && *++words) VOCAB_PUSH(&args->operands, *words);
    return args->operands.failed || args->settings.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

void free_arguments(arguments *args) {
    free(args->operands.at);
    free(args->settings.at);
}

const setting *find_setting(const arguments *args, const vocab_option *option) {
    for (size_t i = args->settings.n; i--;)
        if (args->settings.at[i].option == option) return &args->settings.at[i];
    return NULL;
}
