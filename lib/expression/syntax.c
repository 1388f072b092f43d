/* Precedence climbing, after Pratt (1973), "Top down operator precedence". */
#include "expression/syntax.h"

#include <string.h>

#include "core/number.h"

typedef struct parser {
    vr_context *ctx;
    vri_syntax *out;
    const char *at; /* the first byte that has not been read */
    const char *end;
    int depth;
} parser;

/* How tightly operators bind, from the weakest. */
enum { TILDE = 1, OR, AND, NOT, COMPARISON, SUM, PRODUCT, REMAINDER, COLON, SIGN, POWER };

typedef struct infix {
    const char *typed; /* one or two bytes */
    const char *word;  /* its one spelling in a node */
    int precedence;
} infix;

/* A spelling comes before any shorter one that it begins with. */
static const infix infixes[] = {
    {"~", "~", TILDE},        {"||", "|", OR},          {"|", "|", OR},
    {"&&", "&", AND},         {"&", "&", AND},          {"==", "==", COMPARISON},
    {"=", "==", COMPARISON},  {"!=", "!=", COMPARISON}, {"<>", "!=", COMPARISON},
    {"<=", "<=", COMPARISON}, {">=", ">=", COMPARISON}, {"<", "<", COMPARISON},
    {">", ">", COMPARISON},   {"+", "+", SUM},          {"-", "-", SUM},
    {"**", "^", POWER},       {"*", "*", PRODUCT},      {"/", "/", PRODUCT},
    {"%%", "%%", REMAINDER},  {":", ":", COLON},        {"^", "^", POWER},
};

/* Errors */

/* False for the later bytes of a character in UTF-8. */
static bool begins_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

void vri_set_syntax_error(vr_context *ctx, const char *text, const char *at, const char *problem)
{
    const int bytes_shown = 60; /* on each side of the place */

    size_t character = 1;
    for (const char *byte = text; byte < at; byte++)
        if (begins_character(*byte))
            character++;

    const bool is_cut = at - text > bytes_shown;
    const char *shown = is_cut ? at - bytes_shown : text;
    vri_set_error(ctx, "%s, at character %zu: %s%.*s<HERE>%.*s", problem, character,
                  is_cut ? "..." : "", (int)(at - shown), shown, bytes_shown, at);
}

static vr_status refuse(const parser *p, const char *problem)
{
    return vri_fail_at(p->ctx, p->out->text, p->at, problem);
}

/* Reading */

/* Skips white space, and gives the next byte without taking it. */
static char peek(parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
    return *p->at;
}

/* The same for an infix operator; NULL if none is next. */
static const infix *peek_infix(parser *p)
{
    const char first = peek(p);

    for (size_t i = 0; i < VRI_COUNT_OF(infixes); i++) {
        const char *typed = infixes[i].typed;
        if (first == typed[0] && (!typed[1] || p->at[1] == typed[1]))
            return &infixes[i];
    }
    return NULL;
}

static bool is_name_byte(char c)
{
    const bool is_beyond_ascii = (c & 0x80) != 0;
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    const bool is_digit = c >= '0' && c <= '9';

    return is_beyond_ascii || is_letter || is_digit || c == '_' || c == '.' || c == '$';
}

static vri_span read_since(const parser *p, const char *start)
{
    return (vri_span){.start = start, .length = (size_t)(p->at - start)};
}

/* Adds a node whose text began at `start`, and whose operands were the last to be added. */
static vr_status emit(parser *p, vri_node node, const char *start)
{
    vri_syntax *syntax = p->out;
    VRI_TRY(VRI_GROW(p->ctx, &p->ctx->scratch, syntax->nodes, syntax->count + 1));

    node.source = vri_trim(read_since(p, start));
    node.first = syntax->count;
    for (size_t k = 0; k < node.arity; k++)
        node.first = syntax->nodes[node.first - 1].first;

    syntax->root = syntax->count++;
    syntax->nodes[syntax->root] = node;
    return VR_OK;
}

static vr_status emit_operator(parser *p, const char *word, size_t arity, const char *start)
{
    return emit(p, (vri_node){.kind = VRI_NODE_OPERATOR, .word = word, .arity = arity}, start);
}

/* The grammar */

/* Reads for as long as the operators bind at least as tightly as `weakest`. */
static vr_status parse_expression(parser *p, int weakest);

/* Inside quotes, a doubled quote stands for one. NULL if the quote is never closed. */
static const char *find_closing_quote(const char *opening)
{
    const char quote = *opening;
    const char *found = strchr(opening + 1, quote);

    while (found && found[1] == quote)
        found = strchr(found + 2, quote);
    return found;
}

/* Backticks hold a name, and other quotes hold text. */
static vr_status parse_quoted(parser *p)
{
    const char *start = p->at;
    const char quote = *start;
    const char *closing = find_closing_quote(start);
    if (!closing)
        return refuse(p, "this quote is never closed");

    char *word = VRI_SCRATCH(p->ctx, char, (size_t)(closing - start));
    VRI_ALLOCATED(word);

    size_t length = 0;
    for (const char *c = start + 1; c < closing; c++) {
        word[length++] = *c;
        if (*c == quote)
            c++;
    }

    p->at = closing + 1;
    const vri_node node = {.kind = quote == '`' ? VRI_NODE_NAME : VRI_NODE_TEXT, .word = word};
    return emit(p, node, start);
}

static vr_status close_bracket(parser *p)
{
    if (peek(p) != ')')
        return refuse(p, "a ')' is missing");

    p->at++;
    return VR_OK;
}

static vr_status parse_name_or_call(parser *p)
{
    const char *start = p->at;
    while (is_name_byte(*p->at))
        p->at++;

    const vri_span word = read_since(p, start);
    vri_node node = {
        .kind = vri_span_is(word, ".") ? VRI_NODE_DOT : VRI_NODE_NAME,
        .word = vri_span_copy(p->ctx, &p->ctx->scratch, word),
    };
    VRI_ALLOCATED(node.word);

    if (peek(p) == '(') {
        node.kind = VRI_NODE_CALL;
        do {
            p->at++; /* past the bracket or comma */
            VRI_TRY(parse_expression(p, OR));
            node.arity++;
        } while (peek(p) == ',');
        VRI_TRY(close_bracket(p));
    }
    return emit(p, node, start);
}

static vr_status parse_prefixed(parser *p, const char *word, int precedence)
{
    const char *start = p->at++;

    VRI_TRY(parse_expression(p, precedence));
    return emit_operator(p, word, 1, start);
}

/* Brackets make no node, but they become part of the source of the one inside. */
static vr_status parse_bracketed(parser *p)
{
    const char *start = p->at++;

    VRI_TRY(parse_expression(p, OR));
    VRI_TRY(close_bracket(p));
    p->out->nodes[p->out->root].source = read_since(p, start);
    return VR_OK;
}

/* A name may begin like a number, as 2nd does. */
static vr_status parse_number_or_name(parser *p)
{
    const char *start = p->at;
    double number;
    const char *after = vri_scan_number(start, p->end, '.', &number);

    if (after && !is_name_byte(*after)) {
        p->at = after;
        return emit(p, (vri_node){.kind = VRI_NODE_NUMBER, .word = "", .number = number}, start);
    }

    if (!is_name_byte(*start))
        return refuse(p, "a name or a number is missing");
    return parse_name_or_call(p);
}

static vr_status parse_operand(parser *p)
{
    switch (peek(p)) {
    case '-':
        return parse_prefixed(p, "-", SIGN);
    case '+':
        return parse_prefixed(p, "+", SIGN);
    case '!':
        return parse_prefixed(p, "!", NOT);
    case '(':
        return parse_bracketed(p);
    case '`':
    case '"':
    case '\'':
        return parse_quoted(p);
    default:
        return parse_number_or_name(p);
    }
}

static vr_status parse_expression(parser *p, int weakest)
{
    if (++p->depth > VRI_MAX_NESTING)
        return vri_fail(p->ctx, VR_ERROR_LIMIT, "the expression is nested more than %d deep",
                        VRI_MAX_NESTING);

    peek(p);
    const char *start = p->at;
    VRI_TRY(parse_operand(p));

    int previous = 0;
    for (const infix *op = peek_infix(p); op && op->precedence >= weakest; op = peek_infix(p)) {
        if (op->precedence == TILDE && previous == TILDE)
            return refuse(p, "a formula has only one '~'");
        if (op->precedence == COMPARISON && previous == COMPARISON)
            return refuse(p, "comparisons cannot be chained; join them with '&'");
        previous = op->precedence;

        /* Powers group from the right, and an exponent may have a sign. All else groups left. */
        const int weakest_on_right = op->precedence == POWER ? SIGN : op->precedence + 1;
        p->at += strlen(op->typed);
        VRI_TRY(parse_expression(p, weakest_on_right));
        VRI_TRY(emit_operator(p, op->word, 2, start));
    }

    if (is_name_byte(peek(p)))
        return refuse(p, "an operator is missing (put a name that has spaces in `backticks`)");

    p->depth--;
    return VR_OK;
}

vr_status vri_parse(vr_context *ctx, const char *text, vri_syntax *out)
{
    const size_t length = strnlen(text, VRI_MAX_EXPRESSION_BYTES + 1);
    if (length > VRI_MAX_EXPRESSION_BYTES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the expression is longer than %d bytes",
                        VRI_MAX_EXPRESSION_BYTES);
    if (!vri_is_utf8((vri_span){.start = text, .length = length}))
        return vri_fail(ctx, VR_ERROR_FORMULA, "the expression '%.120s' is not valid UTF-8", text);

    *out = (vri_syntax){.text = text};
    parser p = {.ctx = ctx, .out = out, .at = text, .end = text + length};
    VRI_TRY(parse_expression(&p, TILDE));

    if (peek(&p))
        return refuse(&p, "this character does not belong here");
    return VR_OK;
}

/* Using the result */

size_t vri_operand_at(const vri_syntax *syntax, size_t node, size_t k)
{
    /* The last operand is just before the node, and each other just before the start of the next.
     */
    size_t at = node - 1;
    for (size_t later = syntax->nodes[node].arity - 1; later > k; later--)
        at = syntax->nodes[at].first - 1;
    return at;
}

bool vri_node_is(const vri_node *node, const char *word, size_t arity)
{
    return node->arity == arity && !strcmp(node->word, word);
}

const char *vri_quote_name(vr_context *ctx, const char *name)
{
    /* Room for each byte to be doubled, the two backticks and the end. */
    char *quoted = VRI_SCRATCH(ctx, char, 2 * strlen(name) + 3);
    if (!quoted)
        return NULL;

    size_t length = 0;
    quoted[length++] = '`';
    for (const char *c = name; *c; c++) {
        if (*c == '`')
            quoted[length++] = '`';
        quoted[length++] = *c;
    }
    quoted[length] = '`';
    return quoted;
}
