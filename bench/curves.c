#include "curves.h"

static double four_pl_at(void *user, double x, const double *b, double *gradient)
{
    const double power = pow(x / b[2], b[3]);
    const double share = 1 / (1 + power);
    (void)user;
    if (gradient) {
        const double bend = (b[0] - b[1]) * share * share * power;
        gradient[0] = share;
        gradient[1] = 1 - share;
        gradient[2] = bend * b[3] / b[2];
        gradient[3] = -bend * log(x / b[2]);
    }
    return b[1] + (b[0] - b[1]) * share;
}

static double decay_at(void *user, double x, const double *b, double *gradient)
{
    const double left = exp(b[2] * x);
    (void)user;
    if (gradient) {
        gradient[0] = 1;
        gradient[1] = left;
        gradient[2] = b[1] * x * left;
    }
    return b[0] + b[1] * left;
}

const curve four_pl = {.name = "4pl",
                       .formula = "y ~ b2 + (b1 - b2)/(1 + (x1/b3)^b4)",
                       .start_text = "b1=0, b2=2, b3=5, b4=1",
                       .parameters = 4,
                       .start = {0, 2, 5, 1},
                       .function = four_pl_at};

const curve decay = {.name = "asymptotic",
                     .formula = "y ~ b1 + b2*exp(b3*x1)",
                     .start_text = "b1=0.5, b2=3, b3=-0.2",
                     .parameters = 3,
                     .start = {0.5, 3, -0.2},
                     .function = decay_at};
