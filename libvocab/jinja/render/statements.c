/* Running statements. */
#include "jinja/python/access.h"
#include "jinja/render/interpreter.h"

static void unpack(vocab_jinja_renderer *r, const vocab_node *tuple, vocab_jinja_value list) {
    const vocab_node *target = tuple->operands;
    size_t i = 0;
    for (; target && i < list.n; target = target->next) vocab_jinja_assign(r, target, list.items[i++]);
    if (target || i < list.n) vocab_jinja_fail(&r->rt, "too %s values to unpack: %u", target ? "few" : "many", list.n);
}

void vocab_jinja_assign(vocab_jinja_renderer *r, const vocab_node *target, vocab_jinja_value value) {
    if (target->kind == VOCAB_NODE_VARIABLE)
        r->slots[target->slot] = value;
    else if (target->kind == VOCAB_NODE_TUPLE)
        unpack(r, target, vocab_jinja_iterate(&r->rt, value));
    else
        vocab_jinja_set_attribute(&r->rt, vocab_jinja_evaluate(r, target->subject), target->name, value);
}

static void execute_generation(vocab_jinja_renderer *r, const vocab_node *node) {
    size_t start = r->out->text.n;
    vocab_jinja_execute(r, node->body);
    if (r->out->generation.n * sizeof(vocab_jinja_span) > VOCAB_JINJA_MAX_BYTES)
        vocab_jinja_past_limit(&r->rt, VOCAB_JINJA_MAX_BYTES >> 20, "MiB of values");
    VOCAB_PUSH(&r->out->generation, (vocab_jinja_span){start, r->out->text.n});
    if (r->out->generation.failed) vocab_jinja_out_of_memory(&r->rt);
}

static vocab_jinja_flow execute_one(vocab_jinja_renderer *r, const vocab_node *node) {
    vocab_jinja_runtime *rt = &r->rt;
    switch (node->kind) {
    case VOCAB_NODE_IF:
        return vocab_jinja_execute(r, vocab_jinja_holds(r, node->condition) ? node->body : node->otherwise);
    case VOCAB_NODE_SCOPE: vocab_jinja_enter(r, node); return vocab_jinja_execute(r, node->body);
    case VOCAB_NODE_BREAK: return VOCAB_JINJA_BREAK;
    case VOCAB_NODE_CONTINUE: return VOCAB_JINJA_CONTINUE;
    case VOCAB_NODE_FOR: vocab_jinja_execute_for(r, node); break;
    case VOCAB_NODE_SET: vocab_jinja_assign(r, node->target, vocab_jinja_evaluate(r, node->subject)); break;
    case VOCAB_NODE_GENERATION: execute_generation(r, node); break;
    case VOCAB_NODE_FILTER_BLOCK:
        vocab_jinja_write(rt, vocab_jinja_need_string(rt, vocab_jinja_evaluate(r, node->subject)));
        break;
    case VOCAB_NODE_MACRO:
        vocab_jinja_assign(r, node->target, (vocab_jinja_value){.kind = VOCAB_JINJA_MACRO, .object = (void *)node});
        break;
    default: vocab_jinja_print(r, node->subject);
    }
    return VOCAB_JINJA_GO_ON;
}

vocab_jinja_flow vocab_jinja_execute(vocab_jinja_renderer *r, const vocab_node *statement) {
    for (; statement; statement = statement->next) {
        r->rt.line = statement->line;
        vocab_jinja_spend(&r->rt, 1);
        vocab_jinja_flow flow = execute_one(r, statement);
        if (flow) return flow;
    }
    return VOCAB_JINJA_GO_ON;
}
