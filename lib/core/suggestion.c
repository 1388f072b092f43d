/* Finds the name that a user probably meant, by edit distance. Damerau (1964), "A technique for
 * computer detection and correction of spelling errors", Communications of the ACM 7, 171-176. */
#include "core/text.h"

enum { COMPARED_BYTES = 64 };

static bool same_letter(char a, char b)
{
    return vri_ascii_lower(a) == vri_ascii_lower(b);
}

/* The fewest insertions, deletions, substitutions and swaps of neighbours that turn a into b.
 * d[i][j] is that for the first i bytes of a and the first j of b. */
static size_t edit_distance(vri_span a, vri_span b)
{
    const size_t m = vri_min_size(a.length, COMPARED_BYTES);
    const size_t n = vri_min_size(b.length, COMPARED_BYTES);
    unsigned char d[COMPARED_BYTES + 1][COMPARED_BYTES + 1];

    for (size_t i = 0; i <= m; i++)
        d[i][0] = (unsigned char)i;
    for (size_t j = 0; j <= n; j++)
        d[0][j] = (unsigned char)j;

    for (size_t i = 1; i <= m; i++) {
        for (size_t j = 1; j <= n; j++) {
            const size_t by_gap = vri_min_size(d[i - 1][j], d[i][j - 1]) + 1;
            const size_t substitutions = same_letter(a.start[i - 1], b.start[j - 1]) ? 0 : 1;
            size_t least = vri_min_size(by_gap, d[i - 1][j - 1] + substitutions);

            const bool are_swapped = i > 1 && j > 1 && a.start[i - 1] == b.start[j - 2] &&
                                     a.start[i - 2] == b.start[j - 1];
            if (are_swapped)
                least = vri_min_size(least, d[i - 2][j - 2] + 1U);
            d[i][j] = (unsigned char)least;
        }
    }
    return d[m][n];
}

/* Half of the longer name may differ; or two thirds if one could be an abbreviation of the other,
 * as wt is of weight. */
static bool is_near(vri_span wanted, vri_span offered, size_t distance)
{
    const size_t longer = vri_max_size(wanted.length, offered.length);
    const bool start_alike = wanted.length && same_letter(wanted.start[0], offered.start[0]);
    return start_alike ? 3 * distance <= 2 * longer : 2 * distance <= longer;
}

void vri_suggestion_offer(vri_suggestion *suggestion, const char *name)
{
    const vri_span offered = vri_span_of(name);
    const size_t distance = edit_distance(suggestion->wanted, offered);
    const bool is_nearest = !suggestion->nearest || distance < suggestion->distance;

    if (is_nearest && is_near(suggestion->wanted, offered, distance)) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}

const char *vri_suggestion_phrase(vri_suggestion *suggestion)
{
    if (!suggestion->nearest)
        return "";

    vri_format(suggestion->phrase, sizeof suggestion->phrase, "; did you mean '%.120s'?",
               suggestion->nearest);
    return suggestion->phrase;
}
