/* Parses the rules of a recoding; docs/datasets.md gives their grammar. */
#include "dataset/recode_rules.h"

#include <string.h>

static bool is_keyword(vri_span text, const char *keyword)
{
    return vri_equal_ignoring_case(text, vri_span_of(keyword));
}

static bool means_missing(vri_span text)
{
    return is_keyword(text, "missing") || is_keyword(text, "NA");
}

/* A number, or text in quotes. That is a date or a time if it reads as one of the source's. */
static vr_status parse_literal(vr_context *ctx, const vri_column *source, vri_span text,
                               vri_recode_value *out)
{
    const char *typed = vri_span_copy(ctx, &ctx->scratch, text);
    VRI_ALLOCATED(typed);

    *out = (vri_recode_value){.type = VRI_RECODE_NUMBER, .text = typed};
    if (vri_parse_number(text, '.', &out->number))
        return VR_OK;

    vri_syntax syntax = {0};
    if (typed[0] == '"' || typed[0] == '\'')
        VRI_TRY(vri_parse(ctx, typed, &syntax));
    if (syntax.count != 1)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "a rule needs a number or text in quotes, not '%.*s'", VRI_QUOTED(text));

    out->text = syntax.nodes[0].word;
    if (vri_parse_iso_moment(vri_span_of(out->text), source->meaning, &out->number))
        out->type = VRI_RECODE_TEMPORAL;
    else
        out->type = *out->text ? VRI_RECODE_TEXT : VRI_RECODE_MISSING;
    return VR_OK;
}

/* False if the literal is not a value of the source's own type, or is a text that it lacks. */
static bool find_value(const vri_recode_rules *rules, vri_recode_value literal, double *value)
{
    if (!rules->source->is_text) {
        *value = literal.number;
        return literal.type == rules->source_type;
    }

    const size_t code = vri_string_set_find(&rules->source->texts, vri_span_of(literal.text));
    *value = (double)code;
    return code != VRI_NOT_FOUND;
}

static bool find_labelled_value(const vri_column *source, const char *label, double *value)
{
    for (size_t i = 0; i < source->label_count; i++) {
        if (strcmp(source->labels[i].text, label) == 0) {
            *value = source->labels[i].value;
            return true;
        }
    }
    return false;
}

/* A value or its label, as the column holds that value. */
static vr_status parse_old_value(vr_context *ctx, const vri_recode_rules *rules, vri_span text,
                                 double *value)
{
    const vri_column *source = rules->source;
    vri_recode_value literal;
    VRI_TRY(parse_literal(ctx, source, text, &literal));

    if (find_value(rules, literal, value) || find_labelled_value(source, literal.text, value))
        return VR_OK;

    /* A text that happens not to occur is no mistake. Its rule matches nothing. */
    *value = NAN;
    if (source->is_text && literal.type != VRI_RECODE_MISSING)
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_FORMULA,
                    "%.*s is neither a value that '%.120s' can hold nor one of its labels",
                    VRI_QUOTED(text), source->name);
}

/* Splits "a..b" outside quotes. */
static bool split_range(vri_span text, vri_span *low, vri_span *high)
{
    vri_span after_point = text;
    vri_span before_point;

    while (vri_next_clause(&after_point, ".", &before_point)) {
        const bool has_second_point = after_point.length && after_point.start[0] == '.';
        if (!has_second_point)
            continue;

        const size_t low_length = text.length - after_point.length - 1;
        const size_t high_length = after_point.length - 1;
        *low = vri_trim((vri_span){.start = text.start, .length = low_length});
        *high = vri_trim((vri_span){.start = after_point.start + 1, .length = high_length});
        return true;
    }
    return false;
}

static vr_status parse_range(vr_context *ctx, const vri_recode_rules *rules, vri_span low,
                             vri_span high, vri_recode_rule *rule)
{
    if (rules->source->is_text)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' is text, so it has no ranges",
                        rules->source->name);

    *rule = (vri_recode_rule){.match = VRI_MATCH_RANGE, .low = -INFINITY, .high = INFINITY};
    if (!is_keyword(low, "lo"))
        VRI_TRY(parse_old_value(ctx, rules, low, &rule->low));
    if (!is_keyword(high, "hi"))
        VRI_TRY(parse_old_value(ctx, rules, high, &rule->high));
    return VR_OK;
}

/* What stands before the '='. */
static vr_status parse_match(vr_context *ctx, const vri_recode_rules *rules, vri_span text,
                             vri_recode_rule *rule)
{
    if (is_keyword(text, "else")) {
        rule->match = VRI_MATCH_ALL_VALID;
        return VR_OK;
    }
    if (means_missing(text)) {
        rule->match = VRI_MATCH_ALL_MISSING;
        return VR_OK;
    }

    vri_span low;
    vri_span high;
    if (!split_range(text, &low, &high)) {
        rule->match = VRI_MATCH_VALUE;
        return parse_old_value(ctx, rules, text, &rule->low);
    }

    VRI_TRY(parse_range(ctx, rules, low, high, rule));
    if (rule->low > rule->high)
        return vri_fail(ctx, VR_ERROR_FORMULA, "the range %.*s must run from low to high",
                        VRI_QUOTED(text));
    return VR_OK;
}

/* What stands after the '='. */
static vr_status parse_target(vr_context *ctx, const vri_column *source, vri_span text,
                              vri_recode_value *target)
{
    if (is_keyword(text, "copy"))
        target->type = VRI_RECODE_COPY;
    else if (means_missing(text))
        target->type = VRI_RECODE_MISSING;
    else
        return parse_literal(ctx, source, text, target);
    return VR_OK;
}

/* The first rule that gives a value sets the result's type, and the others must agree. */
static vr_status settle_result_type(vr_context *ctx, vri_recode_rules *rules, vri_span rule_text,
                                    vri_recode_type target)
{
    if (target == VRI_RECODE_MISSING)
        return VR_OK;

    const vri_recode_type type = target == VRI_RECODE_COPY ? rules->source_type : target;
    if (rules->result_type != VRI_RECODE_MISSING && rules->result_type != type)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "the rule '%.*s' gives another type of value than the rules before it",
                        VRI_QUOTED(rule_text));

    rules->result_type = type;
    return VR_OK;
}

static vr_status add_rule(vr_context *ctx, vri_recode_rules *rules, vri_span text)
{
    vri_span before_equals = text;
    vri_span after_equals = text;
    vri_next_clause(&after_equals, "=", &before_equals);
    if (!after_equals.start)
        return vri_fail(ctx, VR_ERROR_FORMULA, "a rule is like '1 = 2' or '1..5 = 2', not '%.*s'",
                        VRI_QUOTED(text));

    vri_recode_rule rule = {0};
    VRI_TRY(parse_match(ctx, rules, before_equals, &rule));
    VRI_TRY(parse_target(ctx, rules->source, vri_trim(after_equals), &rule.target));
    VRI_TRY(settle_result_type(ctx, rules, text, rule.target.type));

    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, rules->items, rules->count + 1));
    rules->items[rules->count++] = rule;
    return VR_OK;
}

static vri_recode_type type_of(const vri_column *column)
{
    if (column->is_text)
        return VRI_RECODE_TEXT;
    return column->meaning == VRI_PLAIN_NUMBER ? VRI_RECODE_NUMBER : VRI_RECODE_TEMPORAL;
}

vr_status vri_parse_recode_rules(vr_context *ctx, const vri_column *source, const char *text,
                                 vri_recode_rules *out)
{
    *out = (vri_recode_rules){
        .source = source,
        .source_type = type_of(source),
        .result_type = VRI_RECODE_MISSING,
    };

    vri_span rest = vri_span_of(text);
    vri_span rule;
    while (vri_next_clause(&rest, ",", &rule))
        VRI_TRY(add_rule(ctx, out, rule));

    if (out->result_type == VRI_RECODE_MISSING)
        out->result_type = out->source_type;
    return VR_OK;
}
