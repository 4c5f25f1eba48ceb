/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which members of a QP's attributes each bit of the attribute mask selects. */
#ifndef MODEL_QP_ATTR_H
#define MODEL_QP_ATTR_H

#include "base.h"
#include "common/fields.h"

#define ALL_QP_ATTRS ((PVRDMA_QP_DEST_QPN << 1) - 1)

void qp_attr_merge(struct pvrdma_qp_attr *to, const struct pvrdma_qp_attr *from, uint32_t mask);
void qp_attr_write(json_object *object, const struct pvrdma_qp_attr *attr, uint32_t mask);

#endif
