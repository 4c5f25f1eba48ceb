// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Instantiates the tracepoints. */

#define CREATE_TRACE_POINTS
#include "dev/trace.h"
