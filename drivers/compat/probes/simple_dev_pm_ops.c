// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/pm.h>

static DEFINE_SIMPLE_DEV_PM_OPS(ops, NULL, NULL);

const struct dev_pm_ops *const probe = &ops;
