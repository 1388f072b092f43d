#include <locale.h>
#include <stdio.h>

#include "core/number.h"
#include "support.h"

static void assert_like_strtod(const char *text)
{
    double ours;
    const double theirs = strtod(text, NULL);
    require(vri_parse_number(vri_span_of(text), '.', &ours));
    if (ours != theirs || signbit(ours) != signbit(theirs))
        fail_at(__FILE__, __LINE__, "%s read as %a, not %a", text, ours, theirs);
}

TEST(hard_numbers_equal_strtod)
{
    const char *const texts[] = {"-0",
                                 "9007199254740993",
                                 "9007199254740993.0000000000000000000001",
                                 "1e23",
                                 "4.9e-324",
                                 "2.4703282292062327e-324",
                                 "1e400",
                                 "1e-400",
                                 "2.2250738585072011e-308",
                                 "0.000000000000000000000000000001234",
                                 "1.7976931348623157e308",
                                 "18446744073709551616",
                                 ".5",
                                 "5.",
                                 "+1E+2",
                                 "0e99999999999999",
                                 "-Infinity"};
    for (size_t i = 0; i < VRI_COUNT_OF(texts); i++)
        assert_like_strtod(texts[i]);
}

TEST(random_numbers_and_near_ties_equal_strtod)
{
    vri_random random = vri_random_seeded(1);
    for (int i = 0; i < 100000; i++) {
        char text[80];
        const double x = ldexp(vri_random_uniform(&random) - 0.5, i % 600 - 300);
        const long double tie = ((long double)x + nextafter(x, INFINITY)) / 2;
        snprintf(text, sizeof text, "%.*Lg", 1 + i % 23, i % 2 ? tie : x);
        assert_like_strtod(text);
        require(strtod(vri_number_exact(x).text, NULL) == x);
    }
}

TEST(words_are_not_numbers)
{
    const char *const texts[] = {"", "-", ".", "0x10", "Nancy", "nan", "1e", "1.2.3", "1,5", "1 2"};
    double value;
    for (size_t i = 0; i < VRI_COUNT_OF(texts); i++)
        require(!vri_parse_number(vri_span_of(texts[i]), '.', &value));
}

TEST(a_decimal_comma_locale_changes_nothing)
{
    const char *folder = getenv("VARIATE_LOCALES");
    setenv("LOCPATH", folder ? folder : "", 1);
    const bool found = setlocale(LC_NUMERIC, "de_DE.UTF-8");
    unsetenv("LOCPATH");
    if (!found)
        skip();
    const vr_dataset *data = csv("x,y\n1.5,1\n2.50000000000000000000001,3\n4,4\n");
    const char *text = rendered(run("lm", data, "y ~ x", "conf_level=0.9"), VR_FORMAT_TEXT);
    setlocale(LC_NUMERIC, "C");
    require(vr_dataset_numbers(data, 0)[1] == 2.5);
    assert_contains(text, "1.1579"); /* the slope is 22/19, by hand */
}

RUN_TESTS(CASE(hard_numbers_equal_strtod), CASE(random_numbers_and_near_ties_equal_strtod),
          CASE(words_are_not_numbers), CASE(a_decimal_comma_locale_changes_nothing))
