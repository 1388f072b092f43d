/* Numbered tasks on several threads, merged in order, so that results do not depend on how many. */
#ifndef VRI_PARALLEL_H
#define VRI_PARALLEL_H

#include "core/context.h"

typedef struct vri_job {
    const char *stage; /* for the progress callback: "reading the file" */
    size_t tasks;      /* fix these by the size of the problem, never by the thread count */
    size_t slots;      /* from vri_slots(): a task has its slot's workspace until it is merged */
    void *user;
    /* Runs on any thread. It must not use the context: it leaves its results in the slot. */
    void (*work)(void *user, size_t task, size_t slot);
    /* Optional. Runs on the calling thread, for each task in order; a failure ends the job. */
    vr_status (*merge)(void *user, size_t task, size_t slot);
} vri_job;

/* How many workspaces of this size a job should have. */
size_t vri_slots(const vr_context *ctx, size_t tasks, size_t bytes_each);

/* Runs the job, with progress and cancellation. Every thread has ended when this returns. */
vr_status vri_run_job(vr_context *ctx, const vri_job *job);

#endif
