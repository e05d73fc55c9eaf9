/* A compiled template: a syntax tree whose variables are numbered slots and whose builtins have been looked up. */
#pragma once

#include "jinja/builtins/builtins.h"

/* Beside each kind is its syntax, in terms of a node's members. */
typedef enum {
    /* Expressions. */
    VOCAB_NODE_CONSTANT,    /* value; also the text between tags */
    VOCAB_NODE_VARIABLE,    /* name, which is in `slot` */
    VOCAB_NODE_LIST,        /* [operands] */
    VOCAB_NODE_TUPLE,       /* (operands) */
    VOCAB_NODE_DICT,        /* {operands}, keys and values in turn */
    VOCAB_NODE_KEY,         /* subject.name or subject["name"], where those mean the same */
    VOCAB_NODE_ATTRIBUTE,   /* subject.name */
    VOCAB_NODE_ITEM,        /* subject[operand] */
    VOCAB_NODE_SLICE,       /* subject[operand:operand:operand] */
    VOCAB_NODE_CALL,        /* subject(operands), with the builtin if the subject may name a method */
    VOCAB_NODE_FILTER,      /* subject | name(operands), with the builtin if we have it */
    VOCAB_NODE_TEST,        /* subject is name(operands), likewise */
    VOCAB_NODE_KEYWORD,     /* name=subject, among the operands of those three */
    VOCAB_NODE_KEYWORDS,    /* **subject, likewise */
    VOCAB_NODE_SUM,         /* operand + operand + ... */
    VOCAB_NODE_CONCAT,      /* operand ~ operand ~ ... */
    VOCAB_NODE_ARITHMETIC,  /* subject name operand, where the name is another operator */
    VOCAB_NODE_SIGN,        /* -subject or +subject, with -1 or 1 as the value */
    VOCAB_NODE_COMPARE,     /* subject operand operand ..., where each operand is a comparison */
    VOCAB_NODE_COMPARISON,  /* < subject, or the like; the value is a vocab_jinja_comparison */
    VOCAB_NODE_NOT,         /* not subject */
    VOCAB_NODE_AND,         /* operand and operand and ... */
    VOCAB_NODE_OR,          /* operand or operand or ... */
    VOCAB_NODE_CONDITIONAL, /* subject if condition else otherwise */
    VOCAB_NODE_CAPTURE,     /* what the body writes, as a string */

    /* Around an expression, its subject, or around statements, its body. Its target is its parameters, and its bindings
     * are its other variables. */
    VOCAB_NODE_SCOPE,

    /* Statements. */
    VOCAB_NODE_PRINT, /* {{ subject }} */
    VOCAB_NODE_IF,    /* {% if condition %} body {% else %} otherwise */
    VOCAB_NODE_FOR,   /* {% for ... in subject if condition %} body {% else %} otherwise; those three are scopes */
    VOCAB_NODE_SET,   /* {% set target = subject %}; a block's subject is a scope, around filters and a capture */
    VOCAB_NODE_FILTER_BLOCK, /* {% filter %}, whose subject is as a set block's */
    VOCAB_NODE_MACRO,        /* {% macro target %} body, which is a scope. Each parameter's subject is its default */
    VOCAB_NODE_GENERATION,   /* {% generation %} body, which is a scope */
    VOCAB_NODE_BREAK,
    VOCAB_NODE_CONTINUE,
} vocab_node_kind;

typedef struct vocab_jinja_binding vocab_jinja_binding;

struct vocab_jinja_binding {
    vocab_str name;
    uint32_t slot;
    uint32_t from;                     /* the slot whose value it takes when its scope is entered */
    const vocab_jinja_builtin *global; /* what one of the template's inputs is if the caller does not give it */
    vocab_jinja_binding *next;
};

enum { VOCAB_JINJA_UNDEFINED_SLOT }; /* is never assigned */

typedef struct vocab_node vocab_node;

struct vocab_node {
    vocab_node_kind kind;
    uint32_t line;
    uint32_t depth;   /* in the tree */
    uint32_t slot;    /* a variable's; a for's `loop`; the first of a macro's own */
    uint32_t n_slots; /* a macro's own */
    union {
        vocab_jinja_value value;
        vocab_jinja_value name; /* a string */
    };
    const vocab_jinja_builtin *builtin;
    vocab_jinja_binding *bindings;
    vocab_node *subject, *operands, *target, *condition, *body, *otherwise; /* each may be the first of a list */
    vocab_node *next;
};

struct vocab_jinja_template {
    vocab_arena arena;
    const char *path;
    vocab_node *root;            /* a scope */
    vocab_jinja_binding *inputs; /* the names that it looks for among the caller's variables */
    uint32_t n_slots;
    bool has_generation_tags;
};
