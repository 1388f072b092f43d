/* Sets the host's floating-point environment aside, and restores it. */
#include "core/floating_point.h"

static void set_aside_whole(vri_fp_environment *host)
{
    host->is_whole = true;
    fegetenv(&host->whole);
    fesetenv(FE_DFL_ENV);
}

#ifdef __x86_64__

/* Here <fenv.h> moves the whole state of the x87 unit, which takes many times as long as adding a
 * row to an accumulator. Reading the registers is quick, and mostly shows that nothing need be
 * written. The x87 unit matters because printf, strtod and some BLAS kernels consult or use it. */
enum {
    SSE_FLAGS = 0x003F,
    SSE_DEFAULT_CONTROL = 0x1F80,
    X87_DEFAULT_CONTROL = 0x037F,
};

static uint32_t read_sse_status(void)
{
    uint32_t status;
    __asm__ volatile("stmxcsr %0" : "=m"(status));
    return status;
}

static void write_sse_status(uint32_t status)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(status));
}

static uint16_t read_x87_control(void)
{
    uint16_t control;
    __asm__ volatile("fnstcw %0" : "=m"(control));
    return control;
}

static uint16_t read_x87_status(void)
{
    uint16_t status;
    __asm__ volatile("fnstsw %0" : "=a"(status));
    return status;
}

void vri_fp_set_aside(vri_fp_environment *host)
{
    host->is_whole = false;
    host->sse_status = read_sse_status();
    host->x87_status = read_x87_status();

    const bool is_default = (host->sse_status & ~(uint32_t)SSE_FLAGS) == SSE_DEFAULT_CONTROL &&
                            read_x87_control() == X87_DEFAULT_CONTROL;
    if (!is_default)
        set_aside_whole(host);
}

void vri_fp_restore(const vri_fp_environment *host)
{
    if (host->is_whole) {
        fesetenv(&host->whole);
        return;
    }

    /* The constants of <fenv.h> are the bits of the x87 status word. */
    const int raised_by_us = read_x87_status() & ~host->x87_status & FE_ALL_EXCEPT;
    if (raised_by_us)
        feclearexcept(raised_by_us);

    if (read_sse_status() != host->sse_status)
        write_sse_status(host->sse_status);
}

#else

void vri_fp_set_aside(vri_fp_environment *host)
{
    set_aside_whole(host);
}

void vri_fp_restore(const vri_fp_environment *host)
{
    fesetenv(&host->whole);
}

#endif
