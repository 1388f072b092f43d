/* Applies the rules of a recoding to a variable's values, and to their labels. */
#include "dataset/edit.h"
#include "dataset/recode_rules.h"

static bool is_valid(const vri_column *column, double value)
{
    return !isnan(value) && !vri_is_user_missing(column, value);
}

/* A user-missing code is caught only by name or by 'missing', so "60..hi" spares a 999. */
static bool matches(const vri_recode_rule *rule, double value, bool value_is_valid)
{
    switch (rule->match) {
    case VRI_MATCH_VALUE:
        return value == rule->low;
    case VRI_MATCH_RANGE:
        return value_is_valid && rule->low <= value && value <= rule->high;
    case VRI_MATCH_ALL_MISSING:
        return !value_is_valid;
    default:
        return value_is_valid;
    }
}

/* The first rule that matches; NULL if none does, or if that one copies the value. */
static const vri_recode_rule *rule_for(const vri_recode_rules *rules, double value)
{
    const bool value_is_valid = is_valid(rules->source, value);

    for (size_t i = 0; i < rules->count; i++) {
        const vri_recode_rule *rule = &rules->items[i];
        if (matches(rule, value, value_is_valid))
            return rule->target.type == VRI_RECODE_COPY ? NULL : rule;
    }
    return NULL;
}

/* What a rule gives, as the result holds it. The rule does not copy. */
static vr_status target_value(vr_context *ctx, const vri_recode_rule *rule, vri_column *result,
                              double *out)
{
    if (rule->target.type == VRI_RECODE_TEXT)
        return vri_text_code(ctx, result, rule->target.text, out);

    *out = rule->target.type == VRI_RECODE_MISSING ? NAN : rule->target.number;
    return VR_OK;
}

/* For a value that no rule changes. */
static vr_status keep_value(vr_context *ctx, const vri_recode_rules *rules, double old,
                            vri_column *result, double *out)
{
    const vri_column *source = rules->source;
    if (rules->result_type == rules->source_type)
        return vri_translate(ctx, source, old, result, out);

    *out = NAN;
    if (!is_valid(source, old))
        return VR_OK;

    vri_number_text room;
    return vri_fail(ctx, VR_ERROR_DATA,
                    "no rule covers '%.120s' in '%.120s', and the result has another type; add "
                    "one, or 'else = NA'",
                    vri_value_text(source, old, &room), source->name);
}

static vr_status recode_value(vr_context *ctx, const vri_recode_rules *rules, double old,
                              vri_column *result, double *out)
{
    const vri_recode_rule *rule = rule_for(rules, old);
    if (!rule)
        return keep_value(ctx, rules, old, result, out);

    VRI_TRY(target_value(ctx, rule, result, out));

    const bool becomes_user_missing =
        vri_is_user_missing(result, *out) && !vri_is_user_missing(rules->source, old);
    if (becomes_user_missing && rule->match != VRI_MATCH_ALL_MISSING)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "%.120s is a missing code of '%.120s'; recode to another value, or to NA",
                        rule->target.text, rules->source->name);
    return VR_OK;
}

static bool gives_one_value_for_many(const vri_recode_rule *rule)
{
    const bool matches_many = rule->match == VRI_MATCH_RANGE || rule->match == VRI_MATCH_ALL_VALID;
    return matches_many && rule->target.type != VRI_RECODE_MISSING &&
           rule->target.type != VRI_RECODE_COPY;
}

/* A label follows its value, unless a range or another labelled value ends in the same place. */
static vr_status carry_labels(vr_context *ctx, const vri_recode_rules *rules, vri_column *result)
{
    const vri_column *source = rules->source;
    double *merged = VRI_SCRATCH(ctx, double, source->label_count + rules->count);
    size_t merged_count = 0;
    VRI_ALLOCATED(merged);

    for (size_t i = 0; i < source->label_count; i++) {
        const vri_label *label = &source->labels[i];
        const vri_recode_rule *rule = rule_for(rules, label->value);
        if (rule && rule->match != VRI_MATCH_VALUE)
            continue;

        double value;
        VRI_TRY(recode_value(ctx, rules, label->value, result, &value));
        if (isnan(value))
            continue;

        if (vri_value_label(result, value))
            merged[merged_count++] = value;
        else
            VRI_TRY(vri_column_set_label(ctx, result, value, label->text));
    }

    for (size_t i = 0; i < rules->count; i++)
        if (gives_one_value_for_many(&rules->items[i]))
            VRI_TRY(target_value(ctx, &rules->items[i], result, &merged[merged_count++]));

    for (size_t i = 0; i < merged_count; i++)
        VRI_TRY(vri_column_set_label(ctx, result, merged[i], NULL));
    return VR_OK;
}

/* A result of the source's type inherits its dictionary. Any other keeps only its label. */
static vr_status add_result(vr_context *ctx, const vri_recode_rules *rules, const char *name,
                            vr_dataset *changes, vri_column **out)
{
    if (rules->result_type != rules->source_type) {
        VRI_TRY(vri_dataset_add(ctx, changes, name, rules->source->label, out));
        (*out)->is_text = rules->result_type == VRI_RECODE_TEXT;
        return VR_OK;
    }

    VRI_TRY(vri_dataset_add_like(ctx, changes, name, rules->source, out));
    (*out)->is_ordered = false; /* new texts have no place in the order */
    return carry_labels(ctx, rules, *out);
}

static vr_status recode(vr_context *ctx, vr_dataset *data, const char *into, const char *name,
                        const char *rules)
{
    vr_dataset *changes;
    VRI_REQUIRE(ctx, rules);
    VRI_TRY(vri_changes_new(ctx, data, into, &changes));

    const vri_column *source;
    VRI_TRY(vri_dataset_column(ctx, data, name, &source));
    if (source->read_problem)
        return vri_fail(ctx, VR_ERROR_DATA, "%s", source->read_problem);

    vri_recode_rules parsed;
    vri_column *result;
    VRI_TRY(vri_parse_recode_rules(ctx, source, rules, &parsed));
    VRI_TRY(add_result(ctx, &parsed, into, changes, &result));

    for (size_t row = 0; row < data->rows; row++)
        VRI_TRY(recode_value(ctx, &parsed, source->values[row], result, &result->owned[row]));
    return vri_dataset_merge(ctx, data, changes);
}

vr_status vr_dataset_recode(vr_context *ctx, vr_dataset *data, const char *into, const char *name,
                            const char *rules)
{
    VRI_RETURN_SCOPED(ctx, recode(ctx, data, into, name, rules));
}
