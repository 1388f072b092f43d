#include "regression/glm/glm.h"

const vri_procedure *const vri_glm_procedures[] = {&vri_glm, &vri_multinomial, NULL};
