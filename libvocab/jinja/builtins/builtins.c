/* Finding a builtin, and binding its arguments. */
#include "jinja/builtins/builtins.h"

const char vocab_jinja_other_filters[] = "abs attr batch center e escape filesizeformat forceescape groupby "
                                         "pprint random round slice striptags sum truncate urlencode urlize wordcount "
                                         "wordwrap xmlattr";
const char vocab_jinja_other_tests[] = "callable divisibleby escaped filter lower test upper";

const vocab_jinja_builtin *vocab_jinja_find_builtin(const vocab_jinja_builtin *table, vocab_str name) {
    for (; table->name; table++)
        if (vocab_str_is(name, table->name)) return table;
    return NULL;
}

const vocab_jinja_builtin *vocab_jinja_find_filter(vocab_str name) {
    const vocab_jinja_builtin *filter = vocab_jinja_find_builtin(vocab_jinja_scalar_filters, name);
    return filter ? filter : vocab_jinja_find_builtin(vocab_jinja_sequence_filters, name);
}

/* Says whether every argument found a parameter, and every parameter a value. */
static bool bind(const vocab_jinja_parameter *parameters, const vocab_jinja_call *written, vocab_jinja_value *args) {
    size_t i = 0, n_named = 0;
    for (; i < VOCAB_JINJA_MAX_PARAMETERS && parameters[i].name; i++) {
        const vocab_jinja_value *given = NULL;
        if (i < written->n_args)
            given = &written->args[i];
        else if (written->keywords.n && *parameters[i].name)
            n_named += (given = vocab_jinja_find(written->keywords, vocab_str_of(parameters[i].name))) != NULL;
        if (!given && parameters[i].by_default.kind == VOCAB_JINJA_UNDEFINED) return false;
        args[i] = given ? *given : parameters[i].by_default;
    }
    return written->n_args <= i && n_named == written->keywords.n;
}

vocab_jinja_value vocab_jinja_invoke(const vocab_jinja_builtin *builtin, const vocab_jinja_call *written) {
    vocab_jinja_value args[VOCAB_JINJA_MAX_PARAMETERS];
    vocab_jinja_call call = *written;
    call.variant = builtin->variant;
    if (!builtin->is_variadic) {
        if (!bind(builtin->parameters, written, args))
            vocab_jinja_refuse(call.rt, "`%s` with these arguments", builtin->name);
        call.args = args;
    }
    if (!builtin->function) return vocab_jinja_bool(vocab_jinja_is(call.subject, builtin->kinds));
    vocab_jinja_spend_on(call.rt, vocab_jinja_text(call.subject));
    return builtin->function(&call);
}
