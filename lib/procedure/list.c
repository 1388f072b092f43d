/* Finding a procedure, and its charts, in the list of them all. */
#include "procedure/procedure.h"

#define SECTION(title)
#define PROCEDURE(name) extern const vri_procedure vri_##name##_procedure;
#define CHARTED(name, charts) PROCEDURE(name) extern const vri_painting charts;
#include "procedure/list.inc"
#undef SECTION
#undef PROCEDURE
#undef CHARTED

#define SECTION(title) {.section = (title)},
#define PROCEDURE(name) {.procedure = &vri_##name##_procedure},
#define CHARTED(name, charts) {.procedure = &vri_##name##_procedure, .painting = &(charts)},
static const vri_listing list[] = {
#include "procedure/list.inc"
};

const vri_listing *vri_listing_at(size_t place)
{
    return place < VRI_COUNT_OF(list) ? &list[place] : NULL;
}

const vri_procedure *vri_procedure_at(size_t place)
{
    size_t passed = 0;
    for (size_t i = 0; i < VRI_COUNT_OF(list); i++) {
        if (!list[i].procedure)
            continue;
        if (passed == place)
            return list[i].procedure;
        passed++;
    }
    return NULL;
}

vri_painting vri_painting_of(const vri_procedure *procedure)
{
    for (size_t i = 0; i < VRI_COUNT_OF(list); i++)
        if (list[i].procedure == procedure && list[i].painting)
            return *list[i].painting;
    return (vri_painting){0};
}

const char *vr_procedure_name(size_t place)
{
    const vri_procedure *procedure = vri_procedure_at(place);
    return procedure ? procedure->name : NULL;
}

vr_status vri_procedure_find(vr_context *ctx, const char *name, const vri_procedure **out)
{
    VRI_REQUIRE(ctx, name);
    vri_suggestion suggestion = {.wanted = vri_span_of(name)};

    for (size_t i = 0; i < VRI_COUNT_OF(list); i++) {
        const vri_procedure *procedure = list[i].procedure;
        if (!procedure)
            continue;

        if (vri_equal_ignoring_case(suggestion.wanted, vri_span_of(procedure->name))) {
            *out = procedure;
            return VR_OK;
        }
        vri_suggestion_offer(&suggestion, procedure->name);
    }

    return vri_fail(ctx, VR_ERROR_UNKNOWN, "there is no procedure '%.120s'%s", name,
                    vri_suggestion_phrase(&suggestion));
}
