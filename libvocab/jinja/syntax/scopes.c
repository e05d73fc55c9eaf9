/* In Jinja, a name that a scope assigns anywhere is that scope's own throughout, and `if` opens no scope. So each scope
 * is walked twice: first to declare its names, without entering inner scopes, and then to give out the slots. */
#include "jinja/syntax/scopes.h"

#include "base/words.h"

typedef struct scope scope;

struct scope {
    const scope *outer;
    vocab_node_kind opened_by; /* FOR only for the body of a loop */
    vocab_jinja_binding *owned;
    vocab_jinja_binding *inputs; /* those that it reads, where no outer scope knows the name */
    vocab_jinja_binding *parameters;
};

typedef struct {
    vocab_jinja_runtime *rt;
    vocab_jinja_template *template;
} resolver;

static const vocab_jinja_binding *find_in(const resolver *r, const vocab_jinja_binding *list, vocab_str name) {
    for (; list && !vocab_str_equal(list->name, name); list = list->next) vocab_jinja_spend(r->rt, 1);
    return list;
}

static const vocab_jinja_binding *find_own(const resolver *r, const scope *s, vocab_str name) {
    const vocab_jinja_binding *found = find_in(r, s->parameters, name);
    return found ? found : find_in(r, s->owned, name);
}

static const vocab_jinja_binding *find(const resolver *r, const scope *s, vocab_str name) {
    const vocab_jinja_binding *found = NULL;
    for (; s && !found; s = s->outer)
        if (!(found = find_own(r, s, name))) found = find_in(r, s->inputs, name);
    return found;
}

static vocab_jinja_binding *prepend(const resolver *r, vocab_jinja_binding **list, vocab_str name, uint32_t slot) {
    vocab_jinja_binding *binding = vocab_jinja_allocate(r->rt, sizeof *binding);
    *binding = (vocab_jinja_binding){.name = name, .slot = slot, .next = *list};
    return *list = binding;
}

static uint32_t new_slot(const resolver *r) {
    if (r->template->n_slots > VOCAB_JINJA_MAX_VARIABLES)
        vocab_jinja_past_limit(r->rt, VOCAB_JINJA_MAX_VARIABLES, "variables");
    return r->template->n_slots++;
}

static uint32_t input_slot(const resolver *r, vocab_str name) {
    const vocab_jinja_binding *known = find_in(r, r->template->inputs, name);
    if (known) return known->slot;
    vocab_jinja_binding *input = prepend(r, &r->template->inputs, name, new_slot(r));
    input->global = vocab_jinja_find_builtin(vocab_jinja_globals, name);
    return input->slot;
}

static bool is_inside(const scope *s, vocab_node_kind statement) {
    return s && (s->opened_by == statement || is_inside(s->outer, statement));
}

/* ---- The first walk ---- */

static void declare_read(const resolver *r, scope *s, vocab_str name) {
    bool is_of_macro = vocab_words_have("caller varargs kwargs", name);
    bool is_in_macro = is_inside(s, VOCAB_NODE_MACRO) || is_inside(s, VOCAB_NODE_GENERATION);
    if (vocab_str_is(name, "self") || (is_of_macro && is_in_macro))
        vocab_jinja_refuse(r->rt, "`%.*s`", VOCAB_SHOWN(name));
    if (!find(r, s, name)) prepend(r, &s->inputs, name, input_slot(r, name));
}

/* Until it is assigned, a variable has the value that its name had before; but one that is first met in an assignment
 * that always runs does not look at the template's inputs. */
static void declare_assigned(const resolver *r, scope *s, vocab_str name, bool is_conditional) {
    if (find_own(r, s, name)) return;
    const vocab_jinja_binding *before = find(r, s, name);
    uint32_t from = before ? before->slot : is_conditional ? input_slot(r, name) : VOCAB_JINJA_UNDEFINED_SLOT;
    prepend(r, &s->owned, name, new_slot(r))->from = from;
}

typedef enum { READ, ASSIGNED, PARAMETER } use;

static void declare(const resolver *r, scope *s, const vocab_node *node, use how, bool is_conditional);

static void declare_variable(const resolver *r, scope *s, const vocab_node *variable, use how, bool is_conditional) {
    vocab_str name = vocab_jinja_text(variable->name);
    r->rt->line = variable->line;
    if (how != READ && vocab_str_is(name, "loop") && is_inside(s, VOCAB_NODE_FOR))
        vocab_jinja_fail(r->rt, "cannot assign to `loop` in a loop");
    if (how == READ) declare_read(r, s, name);
    if (how == ASSIGNED) declare_assigned(r, s, name, is_conditional);
    if (how == PARAMETER && find_own(r, s, name) && s->opened_by == VOCAB_NODE_MACRO)
        vocab_jinja_fail(r->rt, "two parameters are named `%.*s`", VOCAB_SHOWN(name));
    if (how == PARAMETER && !find_own(r, s, name)) prepend(r, &s->parameters, name, new_slot(r));
}

/* The arguments of a filter block count as read by the scope around it too. */
static void declare_filters(const resolver *r, scope *s, const vocab_node *filter) {
    for (; filter->kind == VOCAB_NODE_FILTER; filter = filter->subject) declare(r, s, filter->operands, READ, false);
}

/* Jinja does not load a template that names a filter or a test that it lacks, unless under an `if` of the same scope.
 */
static void check_name(const resolver *r, const vocab_node *node) {
    if ((node->kind != VOCAB_NODE_FILTER && node->kind != VOCAB_NODE_TEST) || node->builtin) return;
    vocab_str name = vocab_jinja_text(node->name);
    bool is_test = node->kind == VOCAB_NODE_TEST;
    r->rt->line = node->line;
    if (!vocab_words_have(is_test ? vocab_jinja_other_tests : vocab_jinja_other_filters, name))
        vocab_jinja_fail(r->rt, "Jinja has no %s `%.*s`", is_test ? "test" : "filter", VOCAB_SHOWN(name));
}

static void declare(const resolver *r, scope *s, const vocab_node *node, use how, bool is_conditional) {
    vocab_jinja_descend(r->rt);
    for (; node; node = node->next) {
        if (node->kind == VOCAB_NODE_VARIABLE) declare_variable(r, s, node, how, is_conditional);
        if (node->kind == VOCAB_NODE_FILTER_BLOCK) declare_filters(r, s, node->subject->subject);
        if (node->kind == VOCAB_NODE_VARIABLE || node->kind == VOCAB_NODE_SCOPE) continue;
        bool is_under_if = is_conditional || node->kind == VOCAB_NODE_IF || node->kind == VOCAB_NODE_CONDITIONAL;
        if (!is_under_if) check_name(r, node);
        declare(r, s, node->subject, READ, is_under_if);
        declare(r, s, node->operands, how, is_under_if); /* a tuple may be a target */
        declare(r, s, node->target, ASSIGNED, is_under_if);
        declare(r, s, node->condition, READ, is_under_if);
        declare(r, s, node->body, READ, is_under_if);
        declare(r, s, node->otherwise, READ, is_under_if);
    }
    vocab_jinja_ascend(r->rt);
}

/* ---- The second walk ---- */

static void resolve(const resolver *r, const scope *s, vocab_node *node, vocab_node *parent);

static void resolve_scope(const resolver *r, const scope *outer, vocab_node *node, vocab_node *statement) {
    bool is_beside_loop = statement->kind == VOCAB_NODE_FOR && node != statement->body;
    scope s = {.outer = outer, .opened_by = is_beside_loop ? VOCAB_NODE_SCOPE : statement->kind};
    if (s.opened_by == VOCAB_NODE_MACRO) statement->slot = r->template->n_slots;
    if (s.opened_by == VOCAB_NODE_FOR)
        statement->slot = prepend(r, &s.parameters, vocab_str_of("loop"), new_slot(r))->slot;
    declare(r, &s, node->target, PARAMETER, false);
    for (const vocab_node *parameter = node->target; parameter; parameter = parameter->next)
        declare(r, &s, parameter->subject, READ, false);
    declare(r, &s, node->subject, READ, false);
    declare(r, &s, node->body, READ, false);

    node->bindings = s.owned;
    resolve(r, &s, node->target, node);
    resolve(r, &s, node->subject, node);
    resolve(r, &s, node->body, node);
    if (s.opened_by == VOCAB_NODE_MACRO) statement->n_slots = r->template->n_slots - statement->slot;
}

static void check_place(const resolver *r, const scope *s, const vocab_node *statement) {
    r->rt->line = statement->line;
    bool leaves_loop = statement->kind == VOCAB_NODE_BREAK || statement->kind == VOCAB_NODE_CONTINUE;
    if (leaves_loop && s->opened_by != VOCAB_NODE_FOR)
        vocab_jinja_refuse(r->rt, "`break` or `continue` that is not directly in a loop");
    if (statement->kind == VOCAB_NODE_MACRO && s->outer)
        vocab_jinja_refuse(r->rt, "a macro inside a loop, a block or a macro");
    if (statement->kind != VOCAB_NODE_GENERATION) return;
    /* transformers counts only the text that has been given out, so its mask is misplaced inside these. */
    if (is_inside(s, VOCAB_NODE_MACRO) || is_inside(s, VOCAB_NODE_SET) || is_inside(s, VOCAB_NODE_FILTER_BLOCK) ||
        is_inside(s, VOCAB_NODE_GENERATION))
        vocab_jinja_refuse(r->rt, "`generation` inside a macro or a block");
    r->template->has_generation_tags = true;
}

static void resolve(const resolver *r, const scope *s, vocab_node *node, vocab_node *parent) {
    vocab_jinja_descend(r->rt);
    for (; node; node = node->next) {
        if (node->kind == VOCAB_NODE_SCOPE) {
            resolve_scope(r, s, node, parent);
            continue;
        }
        check_place(r, s, node);
        node->depth = r->rt->n_nested;
        if (node->kind == VOCAB_NODE_VARIABLE) node->slot = find(r, s, vocab_jinja_text(node->name))->slot;
        vocab_node *parts[] = {node->subject,   node->operands, node->target,
                               node->condition, node->body,     node->otherwise};
        for (size_t i = 0; i < VOCAB_COUNT(parts); i++) resolve(r, s, parts[i], node);
    }
    vocab_jinja_ascend(r->rt);
}

void vocab_jinja_resolve(vocab_jinja_runtime *rt, vocab_jinja_template *template) {
    template->n_slots = VOCAB_JINJA_UNDEFINED_SLOT + 1;
    resolve_scope(&(resolver){rt, template}, NULL, template->root, template->root);
}
