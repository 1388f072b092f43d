/* The expected groups come from the C library's qsort() on the rows' codes. */
#include "dataset/key_index.h"
#include "support.h"

enum { MOST_KEYS = 6, MOST_ROWS = 300 };

typedef struct coded_row {
    int32_t codes[MOST_KEYS]; /* 0 beyond the keys in use */
    size_t row;
} coded_row;

static int compare_codes(const coded_row *a, const coded_row *b)
{
    for (size_t k = 0; k < MOST_KEYS; k++)
        if (a->codes[k] != b->codes[k])
            return a->codes[k] < b->codes[k] ? -1 : 1;
    return 0;
}

static int compare_codes_then_rows(const void *first, const void *second)
{
    const coded_row *a = first;
    const coded_row *b = second;
    const int by_codes = compare_codes(a, b);

    return by_codes ? by_codes : (a->row > b->row) - (a->row < b->row);
}

/* Sorts the rows that have every key, and counts them. */
static size_t sort_plainly(const vri_key *keys, size_t key_count, size_t n, coded_row *sorted)
{
    size_t count = 0;

    for (size_t row = 0; row < n; row++) {
        coded_row item = {.row = row};
        bool is_complete = true;

        for (size_t k = 0; k < key_count; k++) {
            item.codes[k] = keys[k].codes[row];
            is_complete = is_complete && item.codes[k] != -1;
        }
        if (is_complete)
            sorted[count++] = item;
    }

    qsort(sorted, count, sizeof *sorted, compare_codes_then_rows);
    return count;
}

static void assert_matches_plain_sort(const vri_key *keys, size_t key_count, size_t n)
{
    coded_row sorted[MOST_ROWS];
    const size_t count = sort_plainly(keys, key_count, n, sorted);

    vri_key_index index;
    int32_t *numbers;
    assert_ok(vri_key_index_new(ctx, &ctx->scratch, keys, key_count, n, &index));
    assert_ok(vri_group_numbers(ctx, &ctx->scratch, &index, n, &numbers));

    size_t group_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_codes(&sorted[i - 1], &sorted[i]) != 0) {
            require(group_count < index.group_count);
            require(index.starts[group_count] == i);
            group_count++;
        }
        require(index.rows[i] == sorted[i].row);
        require(numbers[sorted[i].row] == (int32_t)group_count - 1);
    }
    require(index.group_count == group_count);
    require(index.starts[group_count] == count);

    size_t ungrouped = 0;
    for (size_t row = 0; row < n; row++)
        ungrouped += numbers[row] == -1;
    require(ungrouped == n - count);
}

/* By hand: (0, 1) is row 2; (1, 0) is rows 1 and 4; (1, 2) is row 0; and row 3 lacks a key. */
TEST(groups_follow_the_codes_with_the_first_key_slowest)
{
    const int32_t first[] = {1, 1, 0, 0, 1};
    const int32_t second[] = {2, 0, 1, -1, 0};
    const vri_key keys[] = {
        {.codes = first, .level_count = 2},
        {.codes = second, .level_count = 3},
    };

    vri_key_index index;
    assert_ok(vri_key_index_new(ctx, &ctx->scratch, keys, 2, 5, &index));

    require(index.group_count == 3);
    require(vri_group_first_row(&index, 0) == 2);
    require(vri_group_first_row(&index, 1) == 1);
    require(vri_group_first_row(&index, 2) == 0);
    require(vri_group_size(&index, 1) == 2);
    require(vri_group_members(&index, 1)[1] == 4);
}

/* These include no rows, no keys, keys with no levels, and levels that never occur. */
TEST(random_keys_are_grouped_as_a_plain_sort_would)
{
    vri_random random = vri_random_seeded(17);
    int32_t codes[MOST_KEYS][MOST_ROWS];
    vri_key keys[MOST_KEYS];

    for (size_t trial = 0; trial < 280; trial++) {
        const size_t key_count = trial % (MOST_KEYS + 1);
        const size_t n = trial % 10 == 0 ? trial % 3 : vri_random_below(&random, MOST_ROWS);
        const bool has_missing = trial % 2 == 1;

        for (size_t k = 0; k < key_count; k++) {
            const size_t levels = vri_random_below(&random, trial % 3 == 0 ? 40 : 5);
            keys[k] = (vri_key){.codes = codes[k], .level_count = levels};

            for (size_t row = 0; row < n; row++) {
                const bool is_missing =
                    levels == 0 || (has_missing && vri_random_below(&random, 10) == 0);
                codes[k][row] = is_missing ? -1 : (int32_t)vri_random_below(&random, levels);
            }
        }
        assert_matches_plain_sort(keys, key_count, n);
    }
}

/* The combinations number 2^96, and only the last key tells the rows apart. */
TEST(combinations_may_outnumber_any_integer)
{
    enum { LEVELS = 1 << 16 };
    const int32_t alike[] = {LEVELS - 1, LEVELS - 1, LEVELS - 1};
    const int32_t unlike[] = {1, 0, 1};

    vri_key keys[MOST_KEYS];
    for (size_t k = 0; k < MOST_KEYS; k++)
        keys[k] = (vri_key){.codes = alike, .level_count = LEVELS};
    keys[MOST_KEYS - 1].codes = unlike;

    assert_matches_plain_sort(keys, MOST_KEYS, 3);
}

RUN_TESTS(CASE(groups_follow_the_codes_with_the_first_key_slowest),
          CASE(random_keys_are_grouped_as_a_plain_sort_would),
          CASE(combinations_may_outnumber_any_integer))
