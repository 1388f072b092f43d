/* Divisive clustering (DIANA): Macnaughton-Smith and others (1964); Kaufman and Rousseeuw (1990),
 * "Finding Groups in Data", chapter 6. Each cluster is split in two, at the height of its diameter,
 * by letting a splinter group leave it. */
#include "multivariate/cluster/linkage.h"

enum { MEMBERS_BETWEEN_REPORTS = 256 };

/* With the sums of its distances to all of its cluster, and to the splinter group. */
typedef struct member {
    size_t object;
    double to_all;
    double to_splinter;
} member;

typedef struct cluster {
    member *members;
    size_t count;
    double progress; /* of the whole tree */
} cluster;

/* Sets the members' sums, and finds the diameter. */
static vr_status measure_cluster(vr_context *ctx, const vri_space *space, cluster whole,
                                 double *diameter)
{
    member *members = whole.members;
    *diameter = 0;

    for (size_t i = 0; i < whole.count; i++) {
        members[i].to_all = 0;
        members[i].to_splinter = 0;
        for (size_t other = 0; other < i; other++) {
            const double distance =
                vri_space_distance(space, members[i].object, members[other].object);
            members[i].to_all += distance;
            members[other].to_all += distance;
            *diameter = distance > *diameter ? distance : *diameter;
        }

        if (i % MEMBERS_BETWEEN_REPORTS == 0)
            VRI_TRY(vri_progress(ctx, "dividing clusters", whole.progress));
    }
    return VR_OK;
}

/* The member whose mean distance to those who stay most exceeds that to the first `gone`, who have
 * left; or the count, if no member's does. */
static size_t next_to_leave(cluster whole, size_t gone)
{
    size_t best = whole.count;
    double greatest = 0;

    for (size_t i = gone; i < whole.count; i++) {
        const member *own = &whole.members[i];
        const double to_rest = (own->to_all - own->to_splinter) / (double)(whole.count - gone - 1);
        const double to_splinter = gone ? own->to_splinter / (double)gone : 0;
        if (to_rest - to_splinter > greatest) {
            best = i;
            greatest = to_rest - to_splinter;
        }
    }
    return best;
}

/* Moves the splinter group to the front of the members, and gives its size. */
static vr_status split_cluster(vr_context *ctx, const vri_space *space, cluster whole, size_t *size)
{
    member *members = whole.members;
    size_t gone = 0;

    while (gone + 1 < whole.count) {
        const size_t next = next_to_leave(whole, gone);
        if (next == whole.count)
            break;

        const member leaver = members[next];
        members[next] = members[gone];
        members[gone] = leaver;
        gone++;

        for (size_t i = gone; i < whole.count; i++)
            members[i].to_splinter += vri_space_distance(space, leaver.object, members[i].object);
        if (gone % MEMBERS_BETWEEN_REPORTS == 0)
            VRI_TRY(vri_progress(ctx, "dividing clusters", whole.progress));
    }

    *size = gone;
    return VR_OK;
}

vr_status vri_divide(vr_context *ctx, const vri_space *space, vri_join *joins)
{
    const size_t n = space->n;
    member *members = VRI_SCRATCH(ctx, member, n); /* each cluster is a run of them */
    size_t *ends = VRI_SCRATCH(ctx, size_t, n);    /* of the cluster that starts at each place */
    VRI_ALLOCATED(members && ends);
    for (size_t i = 0; i < n; i++)
        members[i].object = i;
    ends[0] = n;

    /* A split is a join in reverse, so the joins are filled from the last. */
    size_t first = 0;
    size_t unfilled = n - 1;
    while (unfilled > 0) {
        const cluster whole = {
            .members = members + first,
            .count = ends[first] - first,
            .progress = 1 - (double)unfilled / (double)n,
        };
        double diameter;
        VRI_TRY(measure_cluster(ctx, space, whole, &diameter));

        const bool is_one_point = diameter == 0;
        if (is_one_point) {
            for (size_t i = 1; i < whole.count; i++) {
                unfilled--;
                joins[unfilled] = (vri_join){
                    .a = whole.members[0].object,
                    .b = whole.members[i].object,
                    .height = 0,
                };
            }
            first += whole.count;
            continue;
        }

        size_t splinter;
        VRI_TRY(split_cluster(ctx, space, whole, &splinter));
        unfilled--;
        joins[unfilled] = (vri_join){
            .a = whole.members[0].object,
            .b = whole.members[splinter].object,
            .height = diameter,
        };
        ends[first + splinter] = ends[first];
        ends[first] = first + splinter;
    }
    return VR_OK;
}
