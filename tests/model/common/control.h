/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The socket on which tests give orders and read counters: docs/model.md. */
#ifndef MODEL_CONTROL_H
#define MODEL_CONTROL_H

void control_serve(const char *path);

#endif
