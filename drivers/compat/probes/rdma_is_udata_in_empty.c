// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/uverbs_ioctl.h>

void *probe = ib_is_udata_in_empty;
