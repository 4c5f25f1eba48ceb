// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_verbs.h>

const int probe = IB_QP_ATTR_STANDARD_BITS;
