/* Runs a job's tasks on a team of threads. Any thread starts the next task, in slot
 * task % slots. The calling thread also merges the finished ones in order, which frees their
 * slots. */
#include "core/parallel.h"

#include <pthread.h>
#include <signal.h>

enum {
    WORKSPACE_BUDGET = 512 << 20, /* bytes, for all the slots of a job */
    STACK_BYTES = 1 << 20,
    SLOTS_PER_THREAD = 4, /* so that a thread can go on while its last task waits to be merged */
};

typedef struct team {
    const vri_job *job;
    pthread_mutex_t lock; /* over the fields below */
    pthread_cond_t changed;
    size_t started; /* tasks */
    size_t merged;
    bool *finished; /* by slot */
    bool stopping;
} team;

size_t vri_slots(const vr_context *ctx, size_t tasks, size_t bytes_each)
{
    if (ctx->threads <= 1)
        return 1;

    const size_t wanted = vri_min_size(SLOTS_PER_THREAD * ctx->threads, tasks);
    const size_t affordable = WORKSPACE_BUDGET / vri_max_size(bytes_each, 1);
    return vri_max_size(1, vri_min_size(wanted, affordable));
}

/* With the lock held: does the next task if its slot is free, and otherwise waits for news. */
static void work_or_wait(team *t)
{
    const vri_job *job = t->job;
    const bool all_are_started = t->started == job->tasks;
    const bool all_slots_are_taken = t->started == t->merged + job->slots;
    if (all_are_started || all_slots_are_taken) {
        pthread_cond_wait(&t->changed, &t->lock);
        return;
    }

    const size_t task = t->started++;
    const size_t slot = task % job->slots;

    pthread_mutex_unlock(&t->lock);
    job->work(job->user, task, slot);
    pthread_mutex_lock(&t->lock);

    t->finished[slot] = true;
    pthread_cond_broadcast(&t->changed);
}

static void *run_worker(void *shared)
{
    team *t = shared;

    pthread_mutex_lock(&t->lock);
    while (!t->stopping && t->started < t->job->tasks)
        work_or_wait(t);
    pthread_mutex_unlock(&t->lock);
    return NULL;
}

static vr_status merge_task(vr_context *ctx, const vri_job *job, size_t task)
{
    if (job->merge)
        VRI_TRY(job->merge(job->user, task, task % job->slots));
    return vri_progress(ctx, job->stage, (double)(task + 1) / (double)job->tasks);
}

/* The calling thread's part: it merges when it can, and works when it cannot. */
static vr_status merge_all(vr_context *ctx, team *t)
{
    vr_status status = VR_OK;

    pthread_mutex_lock(&t->lock);
    while (status == VR_OK && t->merged < t->job->tasks) {
        const size_t slot = t->merged % t->job->slots;
        if (!t->finished[slot]) {
            work_or_wait(t);
            continue;
        }

        pthread_mutex_unlock(&t->lock);
        status = merge_task(ctx, t->job, t->merged);
        pthread_mutex_lock(&t->lock);

        t->finished[slot] = false;
        t->merged++;
        t->stopping = status != VR_OK;
        pthread_cond_broadcast(&t->changed);
    }
    pthread_mutex_unlock(&t->lock);
    return status;
}

/* Starts as many as the system allows, and returns their number. They inherit this thread's
 * floating-point environment, which during a public call is the default one. */
static size_t start_workers(team *t, pthread_t *workers, size_t wanted)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return 0;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    /* They inherit the signal mask too, and the host's signals must go to the host's threads. */
    sigset_t all_signals;
    sigset_t hosts_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &hosts_mask);

    size_t count = 0;
    while (count < wanted && pthread_create(&workers[count], &attributes, run_worker, t) == 0)
        count++;

    pthread_sigmask(SIG_SETMASK, &hosts_mask, NULL);
    pthread_attr_destroy(&attributes);
    return count;
}

static vr_status run_in_team(vr_context *ctx, const vri_job *job, size_t threads)
{
    team t = {.job = job, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    t.finished = VRI_SCRATCH(ctx, bool, job->slots);
    pthread_t *workers = VRI_SCRATCH(ctx, pthread_t, threads - 1);
    VRI_ALLOCATED(t.finished && workers);

    const size_t count = start_workers(&t, workers, threads - 1);
    const vr_status status = merge_all(ctx, &t);
    for (size_t i = 0; i < count; i++)
        pthread_join(workers[i], NULL);

    pthread_cond_destroy(&t.changed);
    pthread_mutex_destroy(&t.lock);
    vri_free(&ctx->scratch, workers);
    vri_free(&ctx->scratch, t.finished);
    return status;
}

vr_status vri_run_job(vr_context *ctx, const vri_job *job)
{
    const size_t threads = vri_min_size(ctx->threads, vri_min_size(job->slots, job->tasks));
    if (threads > 1)
        return run_in_team(ctx, job, threads);

    for (size_t task = 0; task < job->tasks; task++) {
        job->work(job->user, task, task % job->slots);
        VRI_TRY(merge_task(ctx, job, task));
    }
    return VR_OK;
}
