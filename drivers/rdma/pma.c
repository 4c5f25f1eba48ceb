// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The port's standard counters. To read a file in ports/1/counters, the RDMA core builds a MAD for
 * an InfiniBand port's performance management agent (PMA), and takes one field from our reply.
 */

#include <rdma/ib_pma.h>

#include "rdma/pma.h"
#include "rdma/stats.h"

#define PVRDMA_PMA_OCTETS_PER_WORD 4
#define PVRDMA_PMA_MAX_HIDDEN_DROP SZ_4G

/*
 * Only link_downed is filled in. The other error counters stand for faults of a cable or a switch,
 * and monitors raise alerts for them. The driver cannot see such faults: a failed completion is as
 * likely to mean that the peer has exited.
 */
static void pvrdma_pma_errors(struct pvrdma_adapter *adapter, struct ib_pma_portcounters *errors)
{
	errors->link_downed_counter = min_t(u32, READ_ONCE(adapter->port.ndowns), U8_MAX);
}

/*
 * The bytes sent are the bytes posted less those of RDMA reads, whose data arrives instead.
 *
 * Posts go on while the counters are summed, so a read may be in READ_BYTES and not yet in
 * TX_BYTES. The difference then drops for a moment, which a monitor would treat as a restart from
 * zero. So a small drop is hidden by repeating the last value. A drop of more than
 * PVRDMA_PMA_MAX_HIDDEN_DROP is shown, or else one absurd value in an application's counter page
 * would freeze the count for good.
 */
static u64 pvrdma_pma_sent_bytes(struct pvrdma_adapter *adapter, const u64 *sums)
{
	u64 nbytes = sums[PVRDMA_COUNTER_TX_BYTES] - sums[PVRDMA_COUNTER_READ_BYTES];

	lockdep_assert_held(&adapter->dev.lock);

	/* The subtraction wraps if the count has grown, so any growth passes this test too. */
	if (adapter->port.sent_bytes - nbytes > PVRDMA_PMA_MAX_HIDDEN_DROP)
		adapter->port.sent_bytes = nbytes;
	return adapter->port.sent_bytes;
}

/* How the host cuts a message into packets is unknown, so each message counts as one. */
static void pvrdma_pma_traffic(struct pvrdma_adapter *adapter,
			       struct ib_pma_portcounters_ext *traffic)
{
	u64 sums[PVRDMA_NUM_COUNTERS], sent, received;

	mutex_lock(&adapter->dev.lock);
	pvrdma_counters_sum(adapter, sums);
	sent = pvrdma_pma_sent_bytes(adapter, sums);
	mutex_unlock(&adapter->dev.lock);
	received = sums[PVRDMA_COUNTER_RX_BYTES] + sums[PVRDMA_COUNTER_READ_BYTES];

	traffic->port_xmit_data = cpu_to_be64(sent / PVRDMA_PMA_OCTETS_PER_WORD);
	traffic->port_rcv_data = cpu_to_be64(received / PVRDMA_PMA_OCTETS_PER_WORD);
	traffic->port_xmit_packets = cpu_to_be64(sums[PVRDMA_COUNTER_TX_MESSAGES]);
	traffic->port_rcv_packets =
		cpu_to_be64(sums[PVRDMA_COUNTER_RX_MESSAGES] + sums[PVRDMA_COUNTER_READ_MESSAGES]);
	traffic->port_unicast_xmit_packets = traffic->port_xmit_packets;
	traffic->port_unicast_rcv_packets = traffic->port_rcv_packets;
}

int pvrdma_process_mad(struct ib_device *ibdev, int flags, u32 port_num, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *request, struct ib_mad *reply,
		       size_t *reply_size, u16 *reply_pkey_index)
{
	void *data = ((struct ib_pma_mad *)reply)->data;
	__be16 attribute = request->mad_hdr.attr_id;

	/*
	 * The RDMA core also passes in each MAD that arrives from the network, with @wc set.
	 * SUCCESS without REPLY makes the core go on as if the driver had no process_mad op, so a
	 * peer can neither read the counters nor delay the connection manager.
	 */
	if (wc || request->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT ||
	    request->mad_hdr.method != IB_MGMT_METHOD_GET)
		return IB_MAD_RESULT_SUCCESS;

	memset(reply, 0, sizeof(*reply));
	if (attribute == IB_PMA_CLASS_PORT_INFO)
		((struct ib_class_port_info *)data)->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
	else if (attribute == IB_PMA_PORT_COUNTERS)
		pvrdma_pma_errors(to_adapter(ibdev), data);
	else if (attribute == IB_PMA_PORT_COUNTERS_EXT)
		pvrdma_pma_traffic(to_adapter(ibdev), data);
	else
		return IB_MAD_RESULT_FAILURE;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}
