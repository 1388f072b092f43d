#include "procedure/dataset/procedures.h"

const vri_procedure *const vri_dataset_procedures[] = {&vri_info_procedure, &vri_convert_procedure,
                                                       &vri_sample_procedure, NULL};
