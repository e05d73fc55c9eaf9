/* Calling builtins and macros. */
#include "base/words.h"
#include "jinja/python/compare.h"
#include "jinja/render/interpreter.h"

/* A call from deep in the tree holds more of the C stack, and so counts as several. */
enum { LEVELS_PER_CALL = 32 };

static void add_keyword(vocab_jinja_runtime *rt, vocab_jinja_items *keywords, vocab_jinja_value name,
                        vocab_jinja_value value) {
    vocab_str text = vocab_jinja_need_string(rt, name);
    if (vocab_jinja_look_up(rt, vocab_jinja_dict_of(*keywords), name))
        vocab_jinja_fail(rt, "the argument `%.*s` is given twice", VOCAB_SHOWN(text));
    /* Jinja passes its own arguments by these names. */
    if (vocab_words_have("_loop_vars _block_vars self", text))
        vocab_jinja_refuse(rt, "an argument named `%.*s`", VOCAB_SHOWN(text));
    vocab_jinja_push(rt, keywords, name);
    vocab_jinja_push(rt, keywords, value);
}

static vocab_jinja_call evaluate_arguments(vocab_jinja_renderer *r, const vocab_node *node, vocab_jinja_value subject) {
    vocab_jinja_runtime *rt = &r->rt;
    vocab_jinja_items args = {0}, keywords = {0};
    for (const vocab_node *argument = node->operands; argument; argument = argument->next) {
        if (argument->kind == VOCAB_NODE_KEYWORD) {
            add_keyword(rt, &keywords, argument->name, vocab_jinja_evaluate(r, argument->subject));
        } else if (argument->kind == VOCAB_NODE_KEYWORDS) {
            vocab_jinja_value dict = vocab_jinja_evaluate(r, argument->subject);
            if (dict.kind != VOCAB_JINJA_DICT) vocab_jinja_refuse(rt, "`**` before %s", vocab_jinja_describe(dict));
            for (size_t i = 0; i < dict.n; i++) add_keyword(rt, &keywords, dict.items[2 * i], dict.items[2 * i + 1]);
        } else {
            vocab_jinja_push(rt, &args, vocab_jinja_evaluate(r, argument));
        }
    }
    return (vocab_jinja_call){rt, subject, args.at, args.n, vocab_jinja_dict_of(keywords), 0};
}

static vocab_jinja_value call_builtin(vocab_jinja_renderer *r, const vocab_node *node,
                                      const vocab_jinja_builtin *builtin, vocab_jinja_value subject) {
    vocab_jinja_call call = evaluate_arguments(r, node, subject);
    return vocab_jinja_invoke(builtin, &call);
}

vocab_jinja_value vocab_jinja_evaluate_filter_or_test(vocab_jinja_renderer *r, const vocab_node *node) {
    const vocab_jinja_builtin *builtin = node->builtin;
    vocab_jinja_value subject = vocab_jinja_evaluate(r, node->subject);
    if (!builtin)
        vocab_jinja_refuse(&r->rt, "the %s `%.*s`", node->kind == VOCAB_NODE_TEST ? "test" : "filter",
                           VOCAB_SHOWN(vocab_jinja_text(node->name)));
    if (!builtin->function && !node->operands) return vocab_jinja_bool(vocab_jinja_is(subject, builtin->kinds));
    return call_builtin(r, node, builtin, subject);
}

static const vocab_jinja_value *find_argument(const vocab_jinja_call *call, const vocab_node *parameter, size_t index) {
    vocab_jinja_spend(call->rt, call->keywords.n);
    return index < call->n_args ? &call->args[index]
                                : vocab_jinja_find(call->keywords, vocab_jinja_text(parameter->name));
}

/* Defaults come last, since they may read the other parameters. */
static void bind_parameters(vocab_jinja_renderer *r, const vocab_node *macro, const vocab_jinja_call *call) {
    size_t index = 0, n_bound = 0;
    for (const vocab_node *parameter = macro->body->target; parameter; parameter = parameter->next) {
        const vocab_jinja_value *given = find_argument(call, parameter, index++);
        r->slots[parameter->slot] = given ? *given : vocab_jinja_undefined(vocab_jinja_text(parameter->name));
        n_bound += given != NULL;
    }
    if (n_bound != call->n_args + call->keywords.n)
        vocab_jinja_fail(&r->rt, "the macro `%.*s` does not take these arguments",
                         VOCAB_SHOWN(vocab_jinja_text(macro->target->name)));
    vocab_jinja_enter(r, macro->body);
    index = 0;
    for (const vocab_node *parameter = macro->body->target; parameter; parameter = parameter->next)
        if (!find_argument(call, parameter, index++) && parameter->subject)
            r->slots[parameter->slot] = vocab_jinja_evaluate(r, parameter->subject);
}

static vocab_jinja_value call_macro(vocab_jinja_renderer *r, const vocab_node *node, const vocab_node *macro) {
    vocab_jinja_runtime *rt = &r->rt;
    vocab_jinja_call call = evaluate_arguments(r, node, (vocab_jinja_value){0});
    int n_outer_calls = r->n_calls;
    r->n_calls += 1 + node->depth / LEVELS_PER_CALL;
    if (r->n_calls > VOCAB_JINJA_MAX_CALLS) vocab_jinja_past_limit(rt, VOCAB_JINJA_MAX_CALLS, "nested calls of macros");

    /* Only a call from inside another can find the macro's slots in use. */
    size_t n_saved_bytes = n_outer_calls ? macro->n_slots * sizeof *r->slots : 0, start = rt->text->n;
    const void *saved = memcpy(vocab_jinja_allocate(rt, n_saved_bytes), r->slots + macro->slot, n_saved_bytes);
    uint32_t line = rt->line;
    bind_parameters(r, macro, &call);
    vocab_jinja_execute(r, macro->body->body);
    rt->line = line;
    memcpy(r->slots + macro->slot, saved, n_saved_bytes);
    r->n_calls = n_outer_calls;
    return vocab_jinja_take_text(rt, start);
}

vocab_jinja_value vocab_jinja_evaluate_call(vocab_jinja_renderer *r, const vocab_node *node) {
    const vocab_node *named = node->subject;
    vocab_jinja_value callee = vocab_jinja_evaluate(r, node->builtin ? named->subject : named);
    if (node->builtin) {
        if (vocab_jinja_is(callee, node->builtin->kinds)) return call_builtin(r, node, node->builtin, callee);
        callee = vocab_jinja_evaluate_member(r, callee, named);
    }
    if (callee.kind == VOCAB_JINJA_FUNCTION) return call_builtin(r, node, callee.object, (vocab_jinja_value){0});
    if (callee.kind == VOCAB_JINJA_METHOD)
        vocab_jinja_refuse(&r->rt, "this call of the method `%.*s`", (int)callee.n, callee.text);
    if (callee.kind != VOCAB_JINJA_MACRO) vocab_jinja_cannot(&r->rt, "call", callee);
    return call_macro(r, node, callee.object);
}
