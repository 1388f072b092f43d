/* The calendar of a dataset's dates. It lies a layer down, because expressions need it too. */
#include "expression/calendar.h"
