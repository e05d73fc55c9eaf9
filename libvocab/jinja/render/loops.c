/* `for`, and its variable `loop`.
 *
 * A loop's condition may read a namespace that its body changes. So, as in Jinja, an item is tested only when the loop
 * reaches it, or when `loop` is asked to look ahead. */
#include "jinja/render/interpreter.h"

typedef struct {
    const vocab_node *condition;
    vocab_jinja_value all; /* a list */
    size_t n_tested;
    vocab_jinja_items passed; /* those that the condition has kept so far */
    size_t index;
    int n_calls;   /* as when it began */
    bool can_test; /* false while it tests an item, and after its end */
} loop;

/* The item at that index, among those that pass the condition; or NULL. */
static const vocab_jinja_value *item_at(vocab_jinja_renderer *r, loop *l, size_t index) {
    if (!l->condition) return index < l->all.n ? &l->all.items[index] : NULL;
    while (l->passed.n <= index && l->n_tested < l->all.n) {
        /* Anywhere else, the slots that the condition reads may hold other values. */
        if (!l->can_test || l->n_calls != r->n_calls)
            vocab_jinja_refuse(&r->rt, "looking ahead in a loop with a condition from outside its body");
        l->can_test = false;
        vocab_jinja_spend(&r->rt, 1);
        vocab_jinja_assign(r, l->condition->target, l->all.items[l->n_tested++]);
        if (vocab_jinja_holds(r, l->condition->subject))
            vocab_jinja_push(&r->rt, &l->passed, vocab_jinja_evaluate(r, l->condition->target));
        l->can_test = true;
    }
    return index < l->passed.n ? &l->passed.at[index] : NULL;
}

static int64_t length(vocab_jinja_renderer *r, loop *l) {
    item_at(r, l, l->all.n);
    return l->condition ? l->passed.n : l->all.n;
}

static vocab_jinja_value or_undefined(const vocab_jinja_value *item, vocab_str name) {
    return item ? *item : vocab_jinja_undefined(name);
}

vocab_jinja_value vocab_jinja_loop_attribute(vocab_jinja_renderer *r, vocab_jinja_value value, vocab_str name) {
    loop *l = value.object;
    int64_t index = l->index;
    if (vocab_str_is(name, "index0")) return vocab_jinja_integer(index);
    if (vocab_str_is(name, "first")) return vocab_jinja_bool(!index);
    if (vocab_str_is(name, "last")) return vocab_jinja_bool(!item_at(r, l, index + 1));
    if (vocab_str_is(name, "index")) return vocab_jinja_integer(index + 1);
    if (vocab_str_is(name, "previtem")) return or_undefined(index ? item_at(r, l, index - 1) : NULL, name);
    if (vocab_str_is(name, "nextitem")) return or_undefined(item_at(r, l, index + 1), name);
    if (vocab_str_is(name, "length")) return vocab_jinja_integer(length(r, l));
    if (vocab_str_is(name, "revindex")) return vocab_jinja_integer(length(r, l) - index);
    if (vocab_str_is(name, "revindex0")) return vocab_jinja_integer(length(r, l) - index - 1);
    vocab_jinja_refuse(&r->rt, "`loop.%.*s`", VOCAB_SHOWN(name));
}

void vocab_jinja_execute_for(vocab_jinja_renderer *r, const vocab_node *node) {
    loop *l = vocab_jinja_allocate(&r->rt, sizeof *l); /* a namespace may keep it */
    l->all = vocab_jinja_iterate(&r->rt, vocab_jinja_evaluate(r, node->subject));
    l->condition = node->condition;
    l->n_calls = r->n_calls;
    l->can_test = true;
    r->slots[node->slot] = (vocab_jinja_value){.kind = VOCAB_JINJA_LOOP, .object = l};

    bool has_finished_body = false; /* `else` runs unless it has, even after a `break` */
    const vocab_jinja_value *item;
    for (size_t index = 0; (item = item_at(r, l, index)); index++) {
        l->index = index;
        vocab_jinja_spend(&r->rt, 1);
        vocab_jinja_assign(r, node->body->target, *item);
        vocab_jinja_enter(r, node->body);
        vocab_jinja_flow flow = vocab_jinja_execute(r, node->body->body);
        r->rt.line = node->line;
        if (flow == VOCAB_JINJA_BREAK) break;
        has_finished_body |= flow == VOCAB_JINJA_GO_ON;
    }
    l->can_test = false;
    if (!has_finished_body) vocab_jinja_execute(r, node->otherwise);
}
