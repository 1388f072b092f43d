/* Reads a file, a pipe or memory as UTF-8 text.
 *
 * A file is always copied and never mapped: touching a mapped file that another program has cut
 * short raises SIGBUS, which a library cannot catch. */
#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/parallel.h"
#include "io/file.h"

enum {
    PIECE_BYTES = 1 << 12,         /* read at once on opening, to tell the format by */
    DECODED_PIECE_BYTES = 1 << 16, /* given to the decoder at a time */
    WINDOW_TASK_BYTES = 1 << 18,   /* a thread's share in filling a window */
    WHOLE_TASK_BYTES = 1 << 22,    /* and in loading a file */
    WAIT_MILLISECONDS = 50         /* between chances to cancel, while a pipe is idle */
};

static const char reading_stage[] = "reading the file";

/* Bytes from the system */

static vr_status refuse_with_errno(vr_context *ctx, const vri_input *input)
{
    return vri_refuse_file(ctx, "read", input->name, errno);
}

static vr_status refuse_changed(vr_context *ctx, const vri_input *input)
{
    return vri_fail(ctx, VR_ERROR_FILE,
                    "'%.400s' changed while it was being read; try again when nothing is writing "
                    "to it, or read a copy",
                    input->name);
}

/* A file that is only renamed, replaced or removed still has the bytes that it had. */
vr_status vri_input_require_unchanged(vr_context *ctx, const vri_input *input)
{
    if (!input->size)
        return VR_OK;

    struct stat now;
    if (fstat(input->descriptor, &now))
        return refuse_with_errno(ctx, input);

    const bool has_same_size = (uint64_t)now.st_size == input->origin + input->size;
    const bool has_same_time = now.st_mtim.tv_sec == input->modified.tv_sec &&
                               now.st_mtim.tv_nsec == input->modified.tv_nsec;
    return has_same_size && has_same_time ? VR_OK : refuse_changed(ctx, input);
}

/* Returns when read() has bytes to give, or the last writer has left. A FIFO that has had no
 * writer yet counts as idle. */
static vr_status wait_for_bytes(vr_context *ctx, const vri_input *input)
{
    struct pollfd request = {.fd = input->descriptor, .events = POLLIN};

    for (;;) {
        VRI_TRY(vri_progress(ctx, reading_stage, 0));

        const int ready = poll(&request, 1, WAIT_MILLISECONDS);
        if (ready > 0)
            return VR_OK;
        if (ready < 0 && errno != EINTR)
            return refuse_with_errno(ctx, input);
    }
}

/* Reads into buffer[*count..room) and adds to *count, which falls short of `room` only at the end
 * of the input. */
static vr_status read_bytes(vr_context *ctx, vri_input *input, char *buffer, size_t room,
                            size_t *count)
{
    while (*count < room && !input->is_drained) {
        if (input->may_wait)
            VRI_TRY(wait_for_bytes(ctx, input));

        const ssize_t got = read(input->descriptor, buffer + *count, room - *count);
        if (got > 0)
            *count += (size_t)got;
        else if (got == 0)
            input->is_drained = true;
        else if (errno != EINTR && errno != EAGAIN)
            return refuse_with_errno(ctx, input);
    }
    return vri_input_require_unchanged(ctx, input);
}

/* Adds to the pending bytes. */
static vr_status read_piece(vr_context *ctx, vri_input *input)
{
    vri_span *pending = &input->pending;
    const size_t room = input->encoding ? DECODED_PIECE_BYTES : PIECE_BYTES;

    pending->start = memmove(input->piece, pending->start, pending->length);
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, input->piece, room));
    pending->start = input->piece;

    return read_bytes(ctx, input, input->piece, room, &pending->length);
}

/* Part of a plain file, which threads copy into memory a share at a time. */
typedef struct file_copy {
    vr_context *ctx;
    const vri_input *input;
    uint64_t offset; /* in the file */
    char *destination;
    size_t length;
    size_t task_bytes;
    int *errors; /* by slot: 0, an errno or ENDED_EARLY */
} file_copy;

enum { ENDED_EARLY = -1 };

static void copy_share(void *user, size_t task, size_t slot)
{
    const file_copy *copy = user;
    size_t at = task * copy->task_bytes;
    const size_t end = vri_min_size(at + copy->task_bytes, copy->length);
    int error = 0;

    while (at < end && !error) {
        const off_t offset = (off_t)(copy->offset + at);
        const ssize_t got =
            pread(copy->input->descriptor, copy->destination + at, end - at, offset);
        if (got > 0)
            at += (size_t)got;
        else if (got == 0)
            error = ENDED_EARLY;
        else if (errno != EINTR)
            error = errno;
    }
    copy->errors[slot] = error;
}

static vr_status check_share(void *user, size_t task, size_t slot)
{
    const file_copy *copy = user;
    const int error = copy->errors[slot];
    (void)task;

    if (error == ENDED_EARLY)
        return refuse_changed(copy->ctx, copy->input);
    return error ? vri_refuse_file(copy->ctx, "read", copy->input->name, error) : VR_OK;
}

/* Leaves the file's position where it was. */
static vr_status copy_on_threads(file_copy copy)
{
    vr_context *ctx = copy.ctx;
    const size_t tasks = vri_divide_up(copy.length, copy.task_bytes);
    const vri_job job = {
        .stage = "loading the file",
        .tasks = tasks,
        .slots = vri_slots(ctx, tasks, 0),
        .user = &copy,
        .work = copy_share,
        .merge = check_share,
    };

    copy.errors = VRI_SCRATCH(ctx, int, job.slots);
    VRI_ALLOCATED(copy.errors);
    VRI_TRY(vri_run_job(ctx, &job));
    vri_free(&ctx->scratch, copy.errors);

    return vri_input_require_unchanged(ctx, copy.input);
}

/* Opening */

static void close_input(void *object)
{
    const vri_input *input = object;

    if (input->encoding)
        iconv_close(input->converter);
    if (input->descriptor >= 0)
        close(input->descriptor);
}

vr_status vri_input_of_bytes(vr_context *ctx, vri_span bytes, vri_input **out)
{
    vri_input *input = VRI_SCRATCH(ctx, vri_input, 1);
    char *text = VRI_SCRATCH(ctx, char, 0); /* it keeps this place in scratch as it grows */
    VRI_ALLOCATED(input && text);

    *input = (vri_input){.descriptor = -1, .pending = bytes, .is_drained = true, .text = text};
    *out = input;
    return vri_defer(ctx, close_input, input);
}

/* As open(), but it does not wait for a FIFO's writer. A plain file is opened in the usual way,
 * since O_NONBLOCK fails on one that a file server has leased. */
static int open_without_waiting(const char *path)
{
    struct stat facts;
    const bool is_special = !stat(path, &facts) && !S_ISREG(facts.st_mode);

    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (is_special ? O_NONBLOCK : 0));
}

/* Notes what kind of file is open and, if it is a plain one, its size and time. */
static vr_status examine_file(vr_context *ctx, vri_input *input)
{
    struct stat facts;
    if (fstat(input->descriptor, &facts))
        return refuse_with_errno(ctx, input);

    input->may_wait = !S_ISREG(facts.st_mode);
    if (input->may_wait)
        return VR_OK;

    /* Standard input may be a file that has been partly read. */
    const off_t origin = lseek(input->descriptor, 0, SEEK_CUR);
    if (origin >= 0 && origin < facts.st_size) {
        input->origin = (uint64_t)origin;
        input->size = (uint64_t)(facts.st_size - origin);
        input->modified = facts.st_mtim;
    }
    return VR_OK;
}

vr_status vri_input_open(vr_context *ctx, const char *path, vri_input **out)
{
    char *piece = VRI_SCRATCH(ctx, char, PIECE_BYTES);
    VRI_ALLOCATED(piece);
    VRI_TRY(vri_input_of_bytes(ctx, (vri_span){.start = piece}, out));

    vri_input *input = *out;
    input->name = path ? path : "standard input";
    input->piece = piece;
    input->is_drained = false;

    input->descriptor = path ? open_without_waiting(path) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (input->descriptor < 0)
        return refuse_with_errno(ctx, input);

    VRI_TRY(examine_file(ctx, input));
    return read_piece(ctx, input);
}

vr_status vri_input_decode(vr_context *ctx, vri_input *input, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the encoding '%.120s' is not known here",
                        encoding);

    if (input->encoding)
        iconv_close(input->converter);
    input->converter = converter;
    input->encoding = encoding;
    return VR_OK;
}

/* The window */

static void take_pending(vri_input *input, size_t count)
{
    input->pending.start += count;
    input->pending.length -= count;
    input->taken += count;
}

/* Lengthens the window towards `length`, as far as a plain file is known to reach. */
static vr_status fill_on_threads(vr_context *ctx, vri_input *input, size_t length)
{
    const uint64_t unread = input->size > input->taken ? input->size - input->taken : 0;
    const size_t room = length - input->length;
    const size_t count = unread < room ? (size_t)unread : room;
    if (input->is_drained || count < WINDOW_TASK_BYTES)
        return VR_OK;

    VRI_TRY(copy_on_threads((file_copy){
        .ctx = ctx,
        .input = input,
        .offset = input->origin + input->taken,
        .destination = input->text + input->length,
        .length = count,
        .task_bytes = WINDOW_TASK_BYTES,
    }));
    if (lseek(input->descriptor, (off_t)count, SEEK_CUR) < 0)
        return refuse_with_errno(ctx, input);

    input->length += count;
    input->taken += count;
    return VR_OK;
}

static vr_status fill_plainly(vr_context *ctx, vri_input *input, size_t length)
{
    const size_t from_pending = vri_min_size(input->pending.length, length - input->length);
    memcpy(input->text + input->length, input->pending.start, from_pending);
    take_pending(input, from_pending);
    input->length += from_pending;

    VRI_TRY(fill_on_threads(ctx, input, length));

    const size_t length_before = input->length;
    VRI_TRY(read_bytes(ctx, input, input->text, length, &input->length));
    input->taken += input->length - length_before;

    input->has_ended = input->is_drained && !input->pending.length;
    return VR_OK;
}

/* Decodes pending bytes into the window, up to `length`. Returns 0 or iconv()'s errno. */
static int decode_pending(vri_input *input, size_t length, bool is_last)
{
    char *from = (char *)input->pending.start;
    size_t undecoded = input->pending.length;
    char *to = input->text + input->length;
    size_t room = length - input->length;

    /* Some decoders hold back a letter, until NULL tells them that no accent follows it. */
    const size_t result = iconv(input->converter, is_last ? NULL : &from, &undecoded, &to, &room);
    const int error = result == (size_t)-1 ? errno : 0;

    take_pending(input, input->pending.length - undecoded);
    input->length = length - room;
    return error;
}

static vr_status fill_decoded(vr_context *ctx, vri_input *input, size_t length)
{
    while (!input->has_ended) {
        const bool is_last = input->is_drained && !input->pending.length;
        const int error = decode_pending(input, length, is_last);

        const bool window_is_full = error == E2BIG;
        if (window_is_full)
            break;

        const bool character_goes_on = error == EINVAL && !input->is_drained;
        if (error && !character_goes_on)
            return vri_fail(ctx, VR_ERROR_FILE,
                            "byte %.0f is not %.120s text; check the option encoding=",
                            (double)input->taken + 1, input->encoding);

        input->has_ended = is_last;
        if (!input->is_drained)
            VRI_TRY(read_piece(ctx, input));
    }
    return VR_OK;
}

vr_status vri_input_fill(vr_context *ctx, vri_input *input, size_t length)
{
    if (input->has_ended || length <= input->length)
        return VR_OK;

    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, input->text, length));
    return input->encoding ? fill_decoded(ctx, input, length) : fill_plainly(ctx, input, length);
}

void vri_input_advance(vri_input *input, size_t count)
{
    input->length -= count;
    memmove(input->text, input->text + count, input->length);

    if (count)
        input->has_moved = true;
}

vr_status vri_input_rewind(vr_context *ctx, vri_input *input)
{
    if (!input->has_moved)
        return VR_OK;
    if (lseek(input->descriptor, (off_t)input->origin, SEEK_SET) < 0)
        return refuse_with_errno(ctx, input);

    input->taken = 0;
    input->pending.length = 0;
    input->is_drained = false;
    input->length = 0;
    input->has_moved = false;
    input->has_ended = false;

    /* A decoder that is only reset may remember that it has seen a byte-order mark. */
    return input->encoding ? vri_input_decode(ctx, input, input->encoding) : VR_OK;
}

/* The whole input */

/* A loaded file lies outside the context's allocator and limit, which need only hold the dataset
 * that is made from it. So that the limit still guards the host, a file is not loaded if it is
 * far too large for that dataset to fit: a cell takes 8 bytes there, and seldom 64 as text. */
static vr_status require_loadable(vr_context *ctx, const vri_input *input)
{
    enum { MOST_TIMES_THE_LIMIT = 8, ALWAYS_LOADED_BYTES = 64 << 20 };
    const double limit = (double)vri_heap_limit(ctx->pool.heap);
    const double size = (double)input->size;

    if (size > ALWAYS_LOADED_BYTES && size > MOST_TIMES_THE_LIMIT * limit)
        return vri_fail(ctx, VR_ERROR_MEMORY,
                        "out of memory: '%.400s' has %.4g MB, which is over %d times the memory "
                        "limit of %.3g MB",
                        input->name, size / 1e6, MOST_TIMES_THE_LIMIT, limit / 1e6);
    return VR_OK;
}

static void release_pages(void *object)
{
    const vri_span *pages = object;
    munmap((void *)pages->start, pages->length);
}

/* Memory straight from the system, until scratch is released. */
static vr_status take_pages(vr_context *ctx, const vri_input *input, char **out)
{
    vri_span *pages = VRI_SCRATCH(ctx, vri_span, 1);
    VRI_ALLOCATED(pages);

    const size_t length = (size_t)input->size;
    char *start = MAP_FAILED;
    if (input->size <= PTRDIFF_MAX)
        start = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return vri_fail(ctx, VR_ERROR_MEMORY, "out of memory: no room for the %.4g MB of '%.400s'",
                        (double)input->size / 1e6, input->name);

    /* Faulting in small pages would add half to the time that a CSV file takes. */
    madvise(start, length, MADV_HUGEPAGE);

    *pages = (vri_span){.start = start, .length = length};
    *out = start;
    return vri_defer(ctx, release_pages, pages);
}

static vr_status load_plain_file(vr_context *ctx, const vri_input *input, vri_span *text)
{
    char *bytes;
    VRI_TRY(require_loadable(ctx, input));
    VRI_TRY(take_pages(ctx, input, &bytes));

    *text = (vri_span){.start = bytes, .length = (size_t)input->size};
    return copy_on_threads((file_copy){
        .ctx = ctx,
        .input = input,
        .offset = input->origin,
        .destination = bytes,
        .length = text->length,
        .task_bytes = WHOLE_TASK_BYTES,
    });
}

/* For a pipe or decoded text, whose length is not known beforehand. */
static vr_status widen_window_to_the_end(vr_context *ctx, vri_input *input)
{
    const size_t file_size = input->size < PTRDIFF_MAX ? (size_t)input->size : PTRDIFF_MAX;
    VRI_TRY(vri_input_rewind(ctx, input));

    size_t length = vri_max_size(file_size, input->pending.length) + PIECE_BYTES;
    while (!input->has_ended) {
        VRI_TRY(vri_progress(ctx, reading_stage, 0));
        VRI_TRY(vri_input_fill(ctx, input, length));
        length = 2 * vri_max_size(length, input->length);
    }
    return VR_OK;
}

vr_status vri_input_whole(vr_context *ctx, vri_input *input, vri_span *text)
{
    *text = input->pending;

    const bool is_all_pending = input->is_drained && !input->taken;
    if (!input->encoding && is_all_pending)
        return VR_OK;
    if (!input->encoding && input->size)
        return load_plain_file(ctx, input, text);

    VRI_TRY(widen_window_to_the_end(ctx, input));
    *text = (vri_span){.start = input->text, .length = input->length};
    return VR_OK;
}

vr_status vri_file_load(vr_context *ctx, const char *path, vri_span *bytes)
{
    vri_input *input;
    VRI_TRY(vri_input_open(ctx, path, &input));
    return vri_input_whole(ctx, input, bytes);
}
