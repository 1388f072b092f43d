/* One parser for expressions and formulas, with R's precedence. */
#ifndef VRI_SYNTAX_H
#define VRI_SYNTAX_H

#include "core/text.h"

enum { VRI_MAX_NESTING = 200, VRI_MAX_EXPRESSION_BYTES = 1 << 20 };

typedef enum vri_node_kind {
    VRI_NODE_NUMBER,
    VRI_NODE_TEXT,
    VRI_NODE_NAME,
    VRI_NODE_DOT,
    VRI_NODE_OPERATOR,
    VRI_NODE_CALL
} vri_node_kind;

typedef struct vri_node {
    vri_node_kind kind;
    const char *word; /* the text, name, operator or function */
    double number;
    size_t arity;
    size_t first;    /* the node's operands fill the places from here up to its own */
    vri_span source; /* as typed, with any brackets around it */
} vri_node;

/* Nodes come after their operands, so a loop can walk them and no recursion is needed. */
typedef struct vri_syntax {
    const char *text;
    vri_node *nodes;
    size_t count;
    size_t root;
} vri_syntax;

/* The result is in scratch and points into the text. */
vr_status vri_parse(vr_context *ctx, const char *text, vri_syntax *out);

/* The place of a node's k-th operand. */
size_t vri_operand_at(const vri_syntax *syntax, size_t node, size_t k);

/* True for this operator or function with this many operands. */
bool vri_node_is(const vri_node *node, const char *word, size_t arity);

/* Fails with the problem and a pointer to its place in the text. */
void vri_set_syntax_error(vr_context *ctx, const char *text, const char *at, const char *problem);
#define vri_fail_at(ctx, text, at, problem)                                                        \
    (vri_set_syntax_error(ctx, text, at, problem), VR_ERROR_FORMULA)

/* The name in backticks, as the parser would read it back; in scratch. */
const char *vri_quote_name(vr_context *ctx, const char *name);

#endif
