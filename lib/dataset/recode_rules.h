/* The rules of a recoding, such as "1..3 = 1, 'no' = 0, missing = NA, else = copy". */
#ifndef VRI_RECODE_RULES_H
#define VRI_RECODE_RULES_H

#include "dataset/dataset.h"

typedef enum vri_recode_type {
    VRI_RECODE_MISSING,
    VRI_RECODE_COPY, /* the old value */
    VRI_RECODE_NUMBER,
    VRI_RECODE_TEMPORAL, /* a date, a time or a date-time */
    VRI_RECODE_TEXT
} vri_recode_type;

typedef struct vri_recode_value {
    vri_recode_type type;
    double number;    /* of a number, a date or a time */
    const char *text; /* as it was typed, without quotes */
} vri_recode_value;

/* Which old values a rule applies to. */
typedef enum vri_recode_match {
    VRI_MATCH_VALUE,       /* `low` */
    VRI_MATCH_RANGE,       /* the valid ones from `low` to `high`, both included */
    VRI_MATCH_ALL_MISSING, /* system- and user-missing */
    VRI_MATCH_ALL_VALID    /* "else" */
} vri_recode_match;

typedef struct vri_recode_rule {
    vri_recode_match match;
    double low; /* as the column holds its values */
    double high;
    vri_recode_value target;
} vri_recode_rule;

typedef struct vri_recode_rules {
    const vri_column *source;
    vri_recode_rule *items; /* in scratch */
    size_t count;
    vri_recode_type source_type;
    vri_recode_type result_type; /* the source's, unless the rules give another */
} vri_recode_rules;

vr_status vri_parse_recode_rules(vr_context *ctx, const vri_column *source, const char *text,
                                 vri_recode_rules *out);

#endif
