// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* gcov's runtime calls this, and an old glibc lacks it. Only a counted provider is linked with it.
 */

#include <stdlib.h>

long __isoc23_strtol(const char *text, char **end, int base)
{
	return strtol(text, end, base);
}
