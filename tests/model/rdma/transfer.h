/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One attempt at one send WQE: by rc.c or ud.c, and deliver.c at the far end. */
#ifndef MODEL_TRANSFER_H
#define MODEL_TRANSFER_H

#include "fault.h"
#include "qp.h"

#define FOREVER UINT64_MAX

struct transfer {
	struct qp *qp;
	struct send_wqe wqe;
	struct buffer local;
	/* The response to this read or atomic cannot be stored, and @local is only a length. */
	bool bad_lkey;

	/* How long a RETRY_EXC_ERR or RNR_RETRY_EXC_ERR may be retried before it stands. */
	uint64_t patience_ns;
	struct wq *empty_queue;
	/* A receiver that is to enter the error state once the sender has its completion. */
	struct qp *casualty;
};

enum pvrdma_wc_status rc_transfer(struct transfer *transfer);
enum pvrdma_wc_status ud_transfer(struct transfer *transfer);

/* Whether an order spoils the data of this transfer in that way. GSI traffic is spared. */
bool transfer_suffers(const struct transfer *transfer, enum fault_kind fault);
void transfer_copy(const struct transfer *transfer, const struct buffer *to, uint32_t offset,
		   const struct buffer *from);

/* Of the next receive WQE, which must be there. A malformed one is left for receive() to fail. */
bool receive_is_too_short(struct qp *receiver, uint64_t length);

/*
 * Takes a receive WQE, which must be there, and completes it with @cqe. If @payload is set, it is
 * placed there, after @header_size bytes of @header; if not, @cqe may already hold an error.
 * Returns the status that the receiver got.
 */
enum pvrdma_wc_status receive(struct transfer *transfer, struct qp *receiver,
			      struct pvrdma_cqe *cqe, const struct buffer *payload,
			      const void *header, uint32_t header_size);

#endif
