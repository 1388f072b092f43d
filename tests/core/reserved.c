/* Bytes of an options struct that this version gives no meaning must be zero. */
#include "procedure/procedure.h"
#include "support.h"

enum { WORDS = VRI_MAX_STRUCT_SIZE / sizeof(uint32_t) };

static size_t end_of(const vri_option *option)
{
    if (vri_option_holds_text(option))
        return option->offset + sizeof(char *);
    if (option->type == VRI_OPTION_NUMBERS)
        return option->offset + sizeof(vr_numbers);
    if (option->type == VRI_OPTION_NUMBER || option->type == VRI_OPTION_SEED)
        return option->offset + sizeof(double);
    return option->offset + (option->bytes ? option->bytes : sizeof(int32_t));
}

static bool has_row(const vri_options *table, size_t byte)
{
    for (size_t i = 0; i < table->count; i++)
        if (byte >= table->rows[i].offset && byte < end_of(&table->rows[i]))
            return true;
    return false;
}

/* Sets each byte that has no row in turn, those of a longer struct included. Returns how many of
 * them lie within this version's struct. */
static size_t try_each_reserved_byte(const vri_procedure *procedure, const vr_dataset *data)
{
    const vri_options *table = procedure->options;
    const uint64_t size = table->size + sizeof(uint64_t);
    size_t reserved = 0;

    for (size_t byte = sizeof size; byte < size; byte++) {
        if (has_row(table, byte))
            continue;

        uint64_t options[WORDS / 2] = {size};
        ((char *)options)[byte] = 1;

        vr_report *report;
        assert_refused(vri_analyse(ctx, procedure, data, "x", options, &report), VR_ERROR_ARGUMENT,
                       byte < table->size ? "reserved" : "lacks");
        reserved += byte < table->size;
    }
    return reserved;
}

TEST(every_procedure_refuses_its_reserved_bytes)
{
    const vr_dataset *data = csv("x\n1\n2\n4\n");
    size_t reserved = 0;

    for (size_t i = 0; vri_procedure_at(i); i++)
        reserved += try_each_reserved_byte(vri_procedure_at(i), data);
    require(reserved > 100);
}

#define assert_reserved(call) assert_refused(call, VR_ERROR_ARGUMENT, "reserved")

TEST(calls_that_are_not_procedures_refuse_them_too)
{
    const double x[] = {0.1, 0.2, 0.4};
    double out[3];
    vr_dataset *data = csv("x\n1\n2\n4\n");
    vr_dataset *read;
    vr_test_result result = {.size = sizeof result};
    const vr_distribution *normal =
        VR_OPTIONS(vr_distribution, .parameters = {0, 1}, .reserved = 1);

    assert_reserved(vr_distribution_apply(ctx, normal, VR_DENSITY, x, 3, out));
    assert_reserved(vr_distribution_draw(ctx, normal, 1, 3, out));
    assert_reserved(vr_qq_points(ctx, normal, x, 3, out, out));

    assert_reserved(
        vr_dataset_bin(ctx, data, "b", "x", VR_OPTIONS(vr_bin_options, .bins = 2, .reserved = 1)));
    assert_reserved(
        vr_dataset_read_bytes(ctx, "x\n1\n", 4, VR_OPTIONS(vr_read_options, .reserved = x), &read));
    assert_reserved(
        vr_t_test_one_sample(ctx, x, 3, VR_OPTIONS(vr_t_test_options, .reserved = x), &result));
}

RUN_TESTS(CASE(every_procedure_refuses_its_reserved_bytes),
          CASE(calls_that_are_not_procedures_refuse_them_too))
