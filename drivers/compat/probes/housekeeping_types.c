// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/sched/isolation.h>

const int probe = HK_TYPE_DOMAIN;
