#include "procedure/charts/charts.h"

const vri_painting vri_model_paintings[] = {{"lm", vri_paint_lm}, {"glm", vri_paint_glm}, {NULL}};
