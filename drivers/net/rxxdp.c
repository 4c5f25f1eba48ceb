// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs the XDP program on a received packet, and carries out its verdict. */

#include <linux/bpf_trace.h>
#include <linux/filter.h>

#include "compat/net.h"
#include "net/rx.h"

/* Registers the head ring's page pool with XDP, so that xdp_return_frame() can recycle into it. */
int pvrdma_rxq_register_xdp(struct pvrdma_rxq *rxq)
{
	int err;

	err = xdp_rxq_info_reg(&rxq->xdp_info, rxq->napi->dev, rxq->index, rxq->napi->napi_id);
	if (err)
		return err;

	err = xdp_rxq_info_reg_mem_model(&rxq->xdp_info, MEM_TYPE_PAGE_POOL,
					 rxq->rings[PVRDMA_RX_HEAD].pool);
	if (err)
		xdp_rxq_info_unreg(&rxq->xdp_info);
	return err;
}

static bool pvrdma_rxq_xdp_transmit(struct pvrdma_rxq *rxq, struct xdp_buff *xdp)
{
	struct xdp_frame *frame = xdp_convert_buff_to_frame(xdp);

	if (!frame || pvrdma_txq_queue_frame(rxq->txq, frame))
		return false;

	rxq->xdp_transmitted = true;
	pvrdma_eth_count(rxq->counters, PVRDMA_XDP_TX, 1);
	return true;
}

static bool pvrdma_rxq_xdp_redirect(struct pvrdma_rxq *rxq, struct bpf_prog *prog,
				    struct xdp_buff *xdp)
{
	if (xdp_do_redirect(rxq->napi->dev, xdp, prog))
		return false;

	rxq->xdp_redirected = true;
	pvrdma_eth_count(rxq->counters, PVRDMA_XDP_REDIRECTS, 1);
	return true;
}

/*
 * Returns whether the packet goes on to the stack. If it does not, its buffer has been sent,
 * redirected or freed, and the caller must not use it again.
 */
bool pvrdma_rxq_run_xdp(struct pvrdma_rxq *rxq, struct bpf_prog *prog, struct xdp_buff *xdp)
{
	enum pvrdma_eth_counter loss = PVRDMA_XDP_DROPS;
	struct net_device *netdev = rxq->napi->dev;
	u32 verdict = bpf_prog_run_xdp(prog, xdp);

	pvrdma_eth_count(rxq->counters, PVRDMA_XDP_PACKETS, 1);

	switch (verdict) {
	case XDP_PASS:
		return true;
	case XDP_TX:
		if (pvrdma_rxq_xdp_transmit(rxq, xdp))
			return false;
		trace_xdp_exception(netdev, prog, verdict);
		break;
	case XDP_REDIRECT:
		if (pvrdma_rxq_xdp_redirect(rxq, prog, xdp))
			return false;
		break;
	case XDP_DROP:
		break;
	default:
		bpf_warn_invalid_xdp_action(netdev, prog, verdict);
		fallthrough;
	case XDP_ABORTED:
		trace_xdp_exception(netdev, prog, verdict);
		loss = PVRDMA_XDP_ABORTED;
	}

	pvrdma_eth_count(rxq->counters, loss, 1);
	page_pool_put_full_page(rxq->rings[PVRDMA_RX_HEAD].pool,
				virt_to_head_page(xdp->data_hard_start), true);
	return false;
}

/* Ends a poll's XDP work: sends what XDP_REDIRECT and XDP_TX have queued. */
void pvrdma_rxq_finish_xdp(struct pvrdma_rxq *rxq)
{
	if (rxq->xdp_redirected)
		xdp_do_flush();
	if (rxq->xdp_transmitted)
		pvrdma_txq_lock_and_end_batch(rxq->txq);
	rxq->xdp_redirected = false;
	rxq->xdp_transmitted = false;
}
