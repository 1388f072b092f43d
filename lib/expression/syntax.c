#include "expression/syntax.h"

#include <string.h>

#include "core/number.h"

typedef struct parser {
    vr_context *ctx;
    vri_syntax *out;
    const char *at, *end;
    int depth;
} parser;

enum { TILDE = 1, OR, AND, NOT, COMPARISON, SUM, PRODUCT, REMAINDER, COLON, SIGN, POWER };

/* A spelling comes before any shorter one that it begins with. */
static const struct infix {
    const char *typed, *word;
    int strength;
} infixes[] = {
    {"~", "~", TILDE},        {"||", "|", OR},          {"|", "|", OR},
    {"&&", "&", AND},         {"&", "&", AND},          {"==", "==", COMPARISON},
    {"=", "==", COMPARISON},  {"!=", "!=", COMPARISON}, {"<>", "!=", COMPARISON},
    {"<=", "<=", COMPARISON}, {">=", ">=", COMPARISON}, {"<", "<", COMPARISON},
    {">", ">", COMPARISON},   {"+", "+", SUM},          {"-", "-", SUM},
    {"**", "^", POWER},       {"*", "*", PRODUCT},      {"/", "/", PRODUCT},
    {"%%", "%%", REMAINDER},  {":", ":", COLON},        {"^", "^", POWER},
};

void vri_set_syntax_error(vr_context *ctx, const char *text, const char *at, const char *problem)
{
    size_t character = 1;
    for (const char *c = text; c < at; c++)
        character += (*c & 0xC0) != 0x80;
    const char *shown = at - text > 60 ? at - 60 : text;
    vri_set_error(ctx, "%s, at character %zu: %s%.*s<HERE>%.60s", problem, character,
                  shown > text ? "..." : "", (int)(at - shown), shown, at);
}

static vr_status refuse(const parser *p, const char *problem)
{
    return vri_fail_at(p->ctx, p->out->text, p->at, problem);
}

static char peek(parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
    return *p->at;
}

static bool is_name_byte(char c)
{
    return (c & 0x80) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') ||
           c == '_' || c == '.' || c == '$';
}

static vr_status emit(parser *p, vri_node node, const char *start)
{
    vri_syntax *s = p->out;
    VRI_TRY(VRI_GROW(p->ctx, &p->ctx->scratch, s->nodes, s->count + 1));
    node.first = s->count;
    for (size_t k = 0; k < node.arity; k++)
        node.first = s->nodes[node.first - 1].first;
    node.source = vri_trim((vri_span){start, (size_t)(p->at - start)});
    s->root = s->count++;
    s->nodes[s->root] = node;
    return VR_OK;
}

/* Inside quotes, a doubled quote stands for one. */
static vr_status parse_quoted(parser *p)
{
    const char *start = p->at, quote = *start, *close = start + 1;
    for (; *close && (*close != quote || close[1] == quote); close++)
        close += *close == quote;
    if (!*close)
        return refuse(p, "this quote is never closed");
    char *word = VRI_SCRATCH(p->ctx, char, (size_t)(close - start)), *to = word;
    VRI_ALLOCATED(word);
    for (const char *c = start + 1; c < close; c += 1 + (*c == quote))
        *to++ = *c;
    p->at = close + 1;
    return emit(p, (vri_node){.kind = quote == '`' ? VRI_NODE_NAME : VRI_NODE_TEXT, .word = word},
                start);
}

static vr_status parse_expression(parser *p, int weakest);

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
    const vri_span word = {start, (size_t)(p->at - start)};
    vri_node node = {.kind = vri_span_is(word, ".") ? VRI_NODE_DOT : VRI_NODE_NAME,
                     .word = vri_span_copy(p->ctx, &p->ctx->scratch, word)};
    VRI_ALLOCATED(node.word);
    if (peek(p) == '(') {
        node.kind = VRI_NODE_CALL;
        do {
            p->at++;
            VRI_TRY(parse_expression(p, OR));
            node.arity++;
        } while (peek(p) == ',');
        VRI_TRY(close_bracket(p));
    }
    return emit(p, node, start);
}

static vr_status parse_operand(parser *p)
{
    const char c = peek(p), *start = p->at;
    if (c == '-' || c == '+' || c == '!') {
        p->at++;
        VRI_TRY(parse_expression(p, c == '!' ? NOT : SIGN));
        const char *word = c == '-' ? "-" : c == '+' ? "+" : "!";
        return emit(p, (vri_node){.kind = VRI_NODE_OPERATOR, .word = word, .arity = 1}, start);
    }
    if (c == '(') {
        p->at++;
        VRI_TRY(parse_expression(p, OR));
        VRI_TRY(close_bracket(p));
        p->out->nodes[p->out->root].source = (vri_span){start, (size_t)(p->at - start)};
        return VR_OK;
    }
    if (c == '`' || c == '"' || c == '\'')
        return parse_quoted(p);

    double number;
    const char *after = vri_scan_number(start, p->end, '.', &number);
    if (after && !is_name_byte(*after)) {
        p->at = after;
        return emit(p, (vri_node){.kind = VRI_NODE_NUMBER, .word = "", .number = number}, start);
    }
    return is_name_byte(c) ? parse_name_or_call(p) : refuse(p, "a name or a number is missing");
}

static const struct infix *peek_infix(parser *p)
{
    peek(p);
    for (size_t i = 0; i < VRI_COUNT_OF(infixes); i++)
        if (p->at[0] == infixes[i].typed[0] &&
            (!infixes[i].typed[1] || p->at[1] == infixes[i].typed[1]))
            return &infixes[i];
    return NULL;
}

/* Pratt (1973), "Top down operator precedence". */
static vr_status parse_expression(parser *p, int weakest)
{
    if (++p->depth > VRI_MAX_NESTING)
        return vri_fail(p->ctx, VR_ERROR_LIMIT, "the expression is nested more than %d deep",
                        VRI_MAX_NESTING);
    peek(p);
    const char *start = p->at;
    VRI_TRY(parse_operand(p));
    int last = 0;
    for (const struct infix *op; (op = peek_infix(p)) && op->strength >= weakest;) {
        if (op->strength == last && (last == COMPARISON || last == TILDE))
            return refuse(p, last == TILDE ? "a formula has only one '~'"
                                           : "comparisons cannot be chained; join them with '&'");
        last = op->strength;
        p->at += strlen(op->typed);
        VRI_TRY(parse_expression(p, last == POWER ? SIGN : last + 1));
        VRI_TRY(
            emit(p, (vri_node){.kind = VRI_NODE_OPERATOR, .word = op->word, .arity = 2}, start));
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
    if (!vri_is_utf8((vri_span){text, length}))
        return vri_fail(ctx, VR_ERROR_FORMULA, "the expression '%.120s' is not valid UTF-8", text);
    *out = (vri_syntax){.text = text};
    parser p = {ctx, out, text, text + length, 0};
    VRI_TRY(parse_expression(&p, TILDE));
    return peek(&p) ? refuse(&p, "this character does not belong here") : VR_OK;
}

size_t vri_operand_at(const vri_syntax *syntax, size_t node, size_t k)
{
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
    char *quoted = VRI_SCRATCH(ctx, char, 2 * strlen(name) + 3), *to = quoted;
    if (!quoted)
        return NULL;
    *to++ = '`';
    for (; *name; *to++ = *name++)
        if (*name == '`')
            *to++ = '`';
    *to = '`';
    return quoted;
}
