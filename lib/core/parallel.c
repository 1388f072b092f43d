#include "core/parallel.h"

#include <pthread.h>
#include <signal.h>

enum { WORKSPACE_BUDGET = 512 << 20, STACK_BYTES = 1 << 20 };

typedef struct team {
    const vri_job *job;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t started, merged;
    bool *finished; /* by slot */
    bool stopping;
} team;

size_t vri_slots(const vr_context *ctx, size_t tasks, size_t bytes_each)
{
    /* Spare slots let a thread go on while its last task waits for its turn to be merged. */
    const size_t wanted = ctx->threads > 1 ? vri_min_size(4 * ctx->threads, tasks) : 1;
    return vri_max_size(1, vri_min_size(wanted, WORKSPACE_BUDGET / vri_max_size(bytes_each, 1)));
}

/* With the lock held: does the next task if its slot is free, and otherwise waits for news. */
static void work_or_wait(team *t)
{
    const vri_job *job = t->job;
    if (t->started == job->tasks || t->started == t->merged + job->slots) {
        pthread_cond_wait(&t->changed, &t->lock);
        return;
    }
    const size_t task = t->started++, slot = task % job->slots;
    pthread_mutex_unlock(&t->lock);
    job->work(job->user, task, slot);
    pthread_mutex_lock(&t->lock);
    t->finished[slot] = true;
    pthread_cond_broadcast(&t->changed);
}

static void *help(void *shared)
{
    team *t = shared;
    pthread_mutex_lock(&t->lock);
    while (!t->stopping && t->started < t->job->tasks)
        work_or_wait(t);
    pthread_mutex_unlock(&t->lock);
    return NULL;
}

static vr_status merge(vr_context *ctx, const vri_job *job, size_t task)
{
    if (job->merge)
        VRI_TRY(job->merge(job->user, task, task % job->slots));
    return vri_progress(ctx, job->stage, (double)(task + 1) / (double)job->tasks);
}

static vr_status lead(vr_context *ctx, team *t)
{
    vr_status status = VR_OK;
    pthread_mutex_lock(&t->lock);
    while (status == VR_OK && t->merged < t->job->tasks) {
        bool *finished = &t->finished[t->merged % t->job->slots];
        if (!*finished) {
            work_or_wait(t);
            continue;
        }
        pthread_mutex_unlock(&t->lock);
        status = merge(ctx, t->job, t->merged);
        pthread_mutex_lock(&t->lock);
        *finished = false;
        t->merged++;
        t->stopping = status != VR_OK;
        pthread_cond_broadcast(&t->changed);
    }
    pthread_mutex_unlock(&t->lock);
    return status;
}

/* Starts as many as the system allows. The host's signals stay with the host's threads. */
static size_t start_helpers(team *t, pthread_t *helpers, size_t wanted)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return 0;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    size_t count = 0;
    while (count < wanted && !pthread_create(&helpers[count], &attributes, help, t))
        count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return count;
}

vr_status vri_run_job(vr_context *ctx, const vri_job *job)
{
    const size_t threads = vri_min_size(ctx->threads, vri_min_size(job->slots, job->tasks));
    if (threads <= 1) {
        for (size_t task = 0; task < job->tasks; task++) {
            job->work(job->user, task, task % job->slots);
            VRI_TRY(merge(ctx, job, task));
        }
        return VR_OK;
    }

    team t = {.job = job, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    t.finished = VRI_SCRATCH(ctx, bool, job->slots);
    pthread_t *helpers = VRI_SCRATCH(ctx, pthread_t, threads - 1);
    VRI_ALLOCATED(t.finished && helpers);

    const size_t count = start_helpers(&t, helpers, threads - 1);
    const vr_status status = lead(ctx, &t);
    for (size_t i = 0; i < count; i++)
        pthread_join(helpers[i], NULL);
    pthread_cond_destroy(&t.changed);
    pthread_mutex_destroy(&t.lock);
    vri_free(&ctx->scratch, helpers);
    vri_free(&ctx->scratch, t.finished);
    return status;
}
