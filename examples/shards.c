/* A regression over files on many machines. Each rank sums its share of the files, and MPI reduces
 * the saved accumulators, whose size does not depend on the rows.
 *
 *     mpirun -n 2 shards wt,hp,mpg part-*.csv
 *
 * The last variable is the response. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <variate/variate.h>

enum { MOST_VARIABLES = 200 };

static vr_context *ctx; /* MPI gives a reduction no pointer of the user's */

static void require(int holds, const char *message)
{
    if (holds)
        return;

    fprintf(stderr, "shards: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void check(vr_status status)
{
    require(status == VR_OK, vr_context_error(ctx));
}

static void add_file(vr_accumulator *sums, const char *path)
{
    vr_dataset *shard;
    check(vr_dataset_read(ctx, path, NULL, &shard));

    const double *columns[MOST_VARIABLES];
    for (size_t j = 0; vr_accumulator_name(sums, j); j++) {
        size_t variable;
        check(vr_dataset_find(ctx, shard, vr_accumulator_name(sums, j), &variable));
        columns[j] = vr_dataset_numbers(shard, variable);
    }

    check(vr_accumulator_add_block(ctx, sums, columns, vr_dataset_rows(shard), NULL, NULL));
    vr_dataset_free(shard);
}

/* The reduction: merges each saved accumulator of `in` with its twin in `in_out`. */
/* NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature. */
static void merge_saved(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    size_t size = (size_t)bytes;

    for (size_t at = 0; at < (size_t)*count * size; at += size) {
        vr_accumulator *total;
        vr_accumulator *part;
        check(vr_accumulator_load_bytes(ctx, (char *)in + at, size, &total));
        check(vr_accumulator_load_bytes(ctx, (char *)in_out + at, size, &part));

        check(vr_accumulator_merge(ctx, total, part));
        check(vr_accumulator_save_bytes(ctx, total, (char *)in_out + at, size, &size));

        vr_accumulator_free(part);
        vr_accumulator_free(total);
    }
}

/* Gives every rank the sums of all. */
static vr_accumulator *reduce(vr_accumulator *own)
{
    size_t size;
    check(vr_accumulator_save_bytes(ctx, own, NULL, 0, &size));
    void *bytes = malloc(size);
    require(bytes != NULL, "out of memory");
    check(vr_accumulator_save_bytes(ctx, own, bytes, size, &size));

    MPI_Datatype saved;
    MPI_Op merge;
    MPI_Type_contiguous((int)size, MPI_BYTE, &saved);
    MPI_Type_commit(&saved);
    MPI_Op_create(merge_saved, 0, &merge); /* 0: in the order of the ranks */
    MPI_Allreduce(MPI_IN_PLACE, bytes, 1, saved, merge, MPI_COMM_WORLD);
    MPI_Op_free(&merge);
    MPI_Type_free(&saved);

    vr_accumulator *all;
    check(vr_accumulator_load_bytes(ctx, bytes, size, &all));
    free(bytes);
    return all;
}

static void print_fit(vr_accumulator *sums, size_t count)
{
    double estimates[MOST_VARIABLES];
    double std_errors[MOST_VARIABLES];
    check(vr_accumulator_get_regression(ctx, sums, estimates, std_errors, NULL));

    printf("%-16s %22s %22s\n", "Term", "Estimate", "SE");
    for (size_t j = 0; j < count; j++) {
        const char *term = j ? vr_accumulator_name(sums, j - 1) : "(Intercept)";
        printf("%-16s %22.15g %22.15g\n", term, estimates[j], std_errors[j]);
    }
}

/* Cuts a list at its commas, and returns the number of names. */
static size_t split_names(char *list, const char *names[MOST_VARIABLES])
{
    size_t count = 0;
    for (const char *name = strtok(list, ","); name; name = strtok(NULL, ",")) {
        require(count < MOST_VARIABLES, "there are more than 200 variables");
        names[count++] = name;
    }
    return count;
}

int main(int argc, char **argv)
{
    enum { FIRST_FILE = 2 }; /* among the arguments */
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    require(argc > FIRST_FILE, "give the variables, such as x1,x2,y, and then the files");
    ctx = vr_context_new(NULL);
    require(ctx != NULL, "out of memory");

    const char *names[MOST_VARIABLES];
    const size_t count = split_names(argv[1], names);

    vr_accumulator *own;
    check(vr_accumulator_new_regression(ctx, names, count, &own));
    for (int file = FIRST_FILE + rank; file < argc; file += ranks)
        add_file(own, argv[file]);

    vr_accumulator *all = reduce(own);
    if (rank == 0)
        print_fit(all, count);

    vr_accumulator_free(all);
    vr_accumulator_free(own);
    vr_context_free(ctx);
    return MPI_Finalize();
}
