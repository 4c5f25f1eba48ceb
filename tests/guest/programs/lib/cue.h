/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Keeps a program in step with the test that runs it, through the file "<program>.ready".
 * The other side is CuedProgram in tests/harness/device.py.
 */
#ifndef CUE_H
#define CUE_H

/* Creates the file. The test then does what it wants to the device. */
void say_ready(void);
/* Waits for the test to remove the file. */
void await_cue(void);

#endif
