// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/bitops.h>

bool probe(const unsigned long *bits)
{
	return test_bit_acquire(0, bits);
}
