/* An options struct is described once. Defaults, range checks, key=value parsing and --help all
 * come from that description. */
#ifndef VRI_OPTIONS_H
#define VRI_OPTIONS_H

#include <float.h>
#include <math.h>

#include "core/text.h"

enum { VRI_MAX_STRUCT_SIZE = 4096 };

typedef enum vri_option_type {
    VRI_OPTION_NUMBER,    /* double */
    VRI_OPTION_INTEGER,   /* int32_t */
    VRI_OPTION_SEED,      /* uint64_t */
    VRI_OPTION_CHOICE,    /* int32_t: a place among the choices */
    VRI_OPTION_FLAG,      /* int32_t: off unless set */
    VRI_OPTION_SWITCH,    /* int32_t: a vr_switch */
    VRI_OPTION_NUMBERS,   /* vr_numbers */
    VRI_OPTION_TEXT,      /* const char * */
    VRI_OPTION_VARIABLE,  /* const char *: a variable or expression that joins the frame */
    VRI_OPTION_VARIABLES, /* const char *: a comma-separated list of those */
    VRI_OPTION_C_ONLY,    /* any type: a field such as a callback, which no text can set */
} vri_option_type;

typedef struct vri_range {
    double low;
    double high;
    bool open; /* the ends are excluded */
} vri_range;

/* clang-format off */
#define VRI_BETWEEN(from, to) {.low = (from), .high = (to), .open = false}
#define VRI_INSIDE(from, to) {.low = (from), .high = (to), .open = true}
#define VRI_FINITE VRI_INSIDE(-INFINITY, INFINITY)
#define VRI_POSITIVE VRI_INSIDE(0, INFINITY)
#define VRI_AT_LEAST(from) VRI_BETWEEN(from, DBL_MAX)
/* clang-format on */

typedef struct vri_option {
    const char *name;
    size_t offset;
    vri_option_type type;
    bool is_step; /* a text that may be given by name many times, in an order that matters */
    const char *help;
    double preset; /* what a zero number or integer stands for; 0 leaves it to the analysis */
    vri_range range;
    size_t most;         /* numbers in a list; 0 for any count */
    const char *choices; /* "first|second", in the order of the enum; the first is the default */
    size_t bytes;        /* of a field that is for C only */
} vri_option;

/* One use of an option that is a step. */
typedef struct vri_option_step {
    const vri_option *option;
    const char *text;
} vri_option_step;

typedef struct vri_option_steps {
    vri_option_step *items;
    size_t count;
} vri_option_steps;

/* Every field of the struct but `size` has a row. Any other bytes are reserved, and must be 0. */
typedef struct vri_options {
    size_t size;
    const vri_option *rows;
    size_t count;
    /* If any row is a step: where a call by name puts its vri_option_steps, in the order given.
     * That is past the end of the public struct, so a typed call has none. */
    size_t steps_offset;
} vri_options;

/* clang-format off */
#define VRI_OPTION(T, field, kind, ...) \
    {.name = #field, .offset = offsetof(T, field), .type = VRI_OPTION_##kind, .help = __VA_ARGS__}
/* NOLINTBEGIN(bugprone-macro-parentheses): `limits` is a list in braces. */
#define VRI_NUMBER(T, field, fallback, limits, text) \
    VRI_OPTION(T, field, NUMBER, text, .preset = (fallback), .range = limits)
#define VRI_INTEGER(T, field, fallback, limits, text) \
    VRI_OPTION(T, field, INTEGER, text, .preset = (fallback), .range = limits)
#define VRI_NUMBERS(T, field, at_most, limits, text) \
    VRI_OPTION(T, field, NUMBERS, text, .most = (at_most), .range = limits)
/* NOLINTEND(bugprone-macro-parentheses) */
#define VRI_CHOICE(T, field, names, text) VRI_OPTION(T, field, CHOICE, text, .choices = (names))
#define VRI_FLAG(T, field, text) VRI_OPTION(T, field, FLAG, text)
#define VRI_SWITCH(T, field, text) VRI_OPTION(T, field, SWITCH, text)
#define VRI_TEXT(T, field, text) VRI_OPTION(T, field, TEXT, text)
#define VRI_STEP(T, field, text) VRI_OPTION(T, field, TEXT, text, .is_step = true)
#define VRI_VARIABLE(T, field, text) VRI_OPTION(T, field, VARIABLE, text)
#define VRI_VARIABLES(T, field, text) VRI_OPTION(T, field, VARIABLES, text)
#define VRI_C_ONLY(T, field) VRI_OPTION(T, field, C_ONLY, "", .bytes = sizeof(((T *)0)->field))
#define VRI_SEED(T) VRI_OPTION(T, seed, SEED, "the seed of the random numbers")

#define VRI_OPTION_ROWS(T, ...) \
    {.size = sizeof(T), \
     .rows = (const vri_option[]){__VA_ARGS__}, \
     .count = sizeof((const vri_option[]){__VA_ARGS__}) / sizeof(vri_option)}
/* clang-format on */

static inline void *vri_option_field(const vri_option *option, const void *options)
{
    return (char *)options + option->offset;
}

/* Whether it can be given by name, and so belongs in help. */
static inline bool vri_option_is_named(const vri_option *option)
{
    return option->type != VRI_OPTION_C_ONLY;
}

static inline bool vri_option_holds_text(const vri_option *option)
{
    return option->type == VRI_OPTION_TEXT || option->type == VRI_OPTION_VARIABLE ||
           option->type == VRI_OPTION_VARIABLES;
}

/* Copies a caller's size-first struct, which may be NULL, older or newer, into ours. False if its
 * size is absurd or it sets a field that we do not know. */
bool vri_sized_copy(void *ours, size_t our_size, const void *theirs);

/* The same, with a message, for a struct that has no table. The `reserved_size` bytes at
 * `reserved`, which is a field of ours, must be 0. */
vr_status vri_struct_accept(vr_context *ctx, void *ours, size_t our_size, const void *theirs,
                            const void *reserved, size_t reserved_size);

/* Fills `resolved` from the caller's struct, with defaults put in, and with ranges and reserved
 * fields checked. */
vr_status vri_options_resolve(vr_context *ctx, const vri_options *table, const void *given,
                              void *resolved);

/* Copies the texts and lists that the struct points to into a pool. */
vr_status vri_options_own(vr_context *ctx, vri_pool *pool, const vri_options *table, void *options);

/* Refuses a value outside the option's range. */
vr_status vri_option_check_range(vr_context *ctx, const vri_option *option, double value);

/* Whether a user's spelling means this option or choice. Capitals may stand for small letters, and
 * hyphens and underscores for each other. */
bool vri_is_spelling_of(vri_span typed, vri_span name);

/* The option that a user's spelling means; NULL if there is none. */
const vri_option *vri_option_find(const vri_options *table, vri_span name);

/* Sets a field from text, or from NULL for a flag that stands alone. Lists go in scratch. */
vr_status vri_option_parse(vr_context *ctx, const vri_option *option, const char *value,
                           void *options);

/* "key=value" for each field that is set, in scratch. They parse to the same bits. */
vr_status vri_options_spell(vr_context *ctx, const vri_options *table, const void *options,
                            const char ***texts, size_t *count);

/* The value of a text or variable option; NULL if it is not set or the table lacks it. */
const char *vri_option_text(const vri_options *table, const void *options, const char *name);

/* The name of a choice, for reports. */
vri_span vri_choice_name(const char *choices, int32_t choice);

#endif
