// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_verbs.h>

const size_t probe = offsetof(struct ib_device, uverbs_ex_cmd_mask);
