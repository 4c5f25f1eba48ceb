// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Ends the connections whose QPs a reset has killed.
 *
 * The connection managers at both ends still consider such a connection established, so an
 * application that waits for its peer would wait for ever. A driver has no access to those
 * connections. But when a connection manager gets a connection request (REQ) from a QP to which it
 * is already connected, it concludes that the old connection is stale: it rejects the REQ, and
 * disconnects. So the driver sends each peer a REQ with the dead QP's number, for a service that
 * nobody offers. A peer whose QP was connected without the connection manager only rejects the REQ.
 */

#include <rdma/ib_cache.h>
#include <rdma/ib_cm.h>

#include "rdma/pvrdma.h"

/* A REQ is repeated every 0.27 s, for 4 s in all. */
#define PVRDMA_DISCONNECT_TIMEOUT_CODE 16
#define PVRDMA_DISCONNECT_RETRIES 15
/* How many REQs may be unanswered at a time: well within the 512 receives of a peer's GSI QP. */
#define PVRDMA_DISCONNECT_MAX_SENT 64

enum pvrdma_disconnect_state {
	PVRDMA_DISCONNECT_WAITING, /* the REQ has not been sent yet */
	PVRDMA_DISCONNECT_SENT,
	PVRDMA_DISCONNECT_DONE, /* answered, or given up */
};

/**
 * struct pvrdma_disconnect - one dead connection, whose peer is to get a REQ
 * @added_node: in &pvrdma_disconnects.added at first
 * @node: in &pvrdma_disconnects.pending afterwards
 * @adapter: the adapter that had the QP
 * @state: how far the REQ has got. The connection manager's callback sets it without a lock.
 * @cm_id: the ID through which the REQ was sent, or NULL
 * @qpn: the dead QP's number
 * @pkey: the dead QP's P_Key
 * @path: the dead QP's path to its peer
 */
struct pvrdma_disconnect {
	struct llist_node added_node;
	struct list_head node;
	struct pvrdma_adapter *adapter;
	enum pvrdma_disconnect_state state;
	struct ib_cm_id *cm_id;
	u32 qpn;
	u16 pkey;
	struct rdma_ah_attr path;
};

/* If memory is short, the peer gets no REQ, and finds out only when its next send fails. */
void pvrdma_disconnect_add(struct pvrdma_qp *qp)
{
	struct pvrdma_adapter *adapter = qp->object.adapter;
	struct pvrdma_disconnect *disconnect;

	/* If the device still runs, the owner of the QP can disconnect for itself. */
	if (adapter->registration != PVRDMA_REGISTERED || pvrdma_dev_is_running(&adapter->dev))
		return;

	disconnect = kzalloc(sizeof(*disconnect), GFP_NOIO);
	if (!disconnect)
		return;

	disconnect->adapter = adapter;
	disconnect->qpn = qp->ibqp.qp_num;
	disconnect->pkey = adapter->port.pkeys[qp->pkey_index];
	disconnect->path = qp->path;
	llist_add(&disconnect->added_node, &adapter->disconnects.added);
}

static int pvrdma_disconnect_answered(struct ib_cm_id *cm_id, const struct ib_cm_event *event)
{
	struct pvrdma_disconnect *disconnect = cm_id->context;

	WRITE_ONCE(disconnect->state, PVRDMA_DISCONNECT_DONE);
	schedule_work(&disconnect->adapter->disconnects.work);
	return 0;
}

static int pvrdma_disconnect_send_req(const struct pvrdma_disconnect *disconnect,
				      const struct ib_gid_attr *sgid)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(&disconnect->path);
	struct sa_path_rec path = {
		.rec_type = sa_conv_gid_to_pathrec_type(sgid->gid_type),
		.sgid = sgid->gid,
		.dgid = grh->dgid,
		.flow_label = cpu_to_be32(grh->flow_label),
		.hop_limit = grh->hop_limit,
		.traffic_class = grh->traffic_class,
		.pkey = cpu_to_be16(disconnect->pkey),
		.mtu = IB_MTU_256,
		.roce.route_resolved = true,
	};
	struct ib_cm_req_param req = {
		.primary_path = &path,
		.ppath_sgid_attr = sgid,
		.qp_num = disconnect->qpn,
		.qp_type = IB_QPT_RC,
		.remote_cm_response_timeout = PVRDMA_DISCONNECT_TIMEOUT_CODE,
		.local_cm_response_timeout = PVRDMA_DISCONNECT_TIMEOUT_CODE,
		.max_cm_retries = PVRDMA_DISCONNECT_RETRIES,
	};

	memcpy(path.roce.dmac, disconnect->path.roce.dmac, sizeof(path.roce.dmac));
	return ib_send_cm_req(disconnect->cm_id, &req);
}

/* A REQ that cannot be sent, for example because the source GID has been removed, is given up. */
static void pvrdma_disconnect_send(struct pvrdma_disconnect *disconnect)
{
	struct ib_device *ibdev = &disconnect->adapter->ibdev;
	const struct ib_gid_attr *sgid;
	struct ib_cm_id *cm_id;

	disconnect->state = PVRDMA_DISCONNECT_DONE;
	sgid = rdma_get_gid_attr(ibdev, PVRDMA_PORT_NUM, disconnect->path.grh.sgid_index);
	if (IS_ERR(sgid))
		return;

	cm_id = ib_create_cm_id(ibdev, pvrdma_disconnect_answered, disconnect);
	if (!IS_ERR(cm_id)) {
		disconnect->cm_id = cm_id;
		disconnect->state = PVRDMA_DISCONNECT_SENT;
		if (pvrdma_disconnect_send_req(disconnect, sgid))
			disconnect->state = PVRDMA_DISCONNECT_DONE;
	}
	rdma_put_gid_attr(sgid);
}

/* Takes the lock, and moves the newly added connections to the pending list. */
static void pvrdma_disconnects_lock(struct pvrdma_disconnects *disconnects)
{
	struct pvrdma_disconnect *disconnect, *next;

	mutex_lock(&disconnects->lock);
	llist_for_each_entry_safe(disconnect, next, llist_del_all(&disconnects->added), added_node)
		list_add_tail(&disconnect->node, &disconnects->pending);
}

/* Call without the lock: destroying a CM ID waits for its sends on the GSI QP to complete. */
static void pvrdma_disconnects_free(struct list_head *list)
{
	struct pvrdma_disconnect *disconnect, *next;

	list_for_each_entry_safe(disconnect, next, list, node) {
		if (disconnect->cm_id)
			ib_destroy_cm_id(disconnect->cm_id);
		kfree(disconnect);
	}
}

static void pvrdma_disconnects_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, typeof(*adapter), disconnects.work);
	struct pvrdma_disconnects *disconnects = &adapter->disconnects;
	struct pvrdma_disconnect *disconnect, *next;
	LIST_HEAD(done);
	u32 nsent = 0;

	pvrdma_disconnects_lock(disconnects);
	list_for_each_entry_safe(disconnect, next, &disconnects->pending, node) {
		if (disconnect->state == PVRDMA_DISCONNECT_WAITING &&
		    READ_ONCE(adapter->port.is_active))
			pvrdma_disconnect_send(disconnect);

		if (READ_ONCE(disconnect->state) == PVRDMA_DISCONNECT_DONE)
			list_move(&disconnect->node, &done);
		else if (++nsent == PVRDMA_DISCONNECT_MAX_SENT)
			break;
	}
	mutex_unlock(&disconnects->lock);
	pvrdma_disconnects_free(&done);
}

void pvrdma_disconnects_start(struct pvrdma_adapter *adapter)
{
	if (adapter->registration == PVRDMA_REGISTERED)
		schedule_work(&adapter->disconnects.work);
}

void pvrdma_disconnect_before_reuse(struct pvrdma_adapter *adapter, u32 qpn)
{
	struct pvrdma_disconnects *disconnects = &adapter->disconnects;
	struct pvrdma_disconnect *disconnect, *next;
	LIST_HEAD(done);

	pvrdma_disconnects_lock(disconnects);
	list_for_each_entry_safe(disconnect, next, &disconnects->pending, node) {
		if (disconnect->qpn != qpn)
			continue;

		/* The REQ goes out now, with no retry: a later one would disconnect the new QP. */
		if (disconnect->state == PVRDMA_DISCONNECT_WAITING)
			pvrdma_disconnect_send(disconnect);
		list_move(&disconnect->node, &done);
	}
	mutex_unlock(&disconnects->lock);

	if (list_empty(&done))
		return;

	pvrdma_disconnects_free(&done);
	schedule_work(&disconnects->work);
}

void pvrdma_disconnects_init(struct pvrdma_adapter *adapter)
{
	struct pvrdma_disconnects *disconnects = &adapter->disconnects;

	INIT_WORK(&disconnects->work, pvrdma_disconnects_work);
	init_llist_head(&disconnects->added);
	mutex_init(&disconnects->lock);
	INIT_LIST_HEAD(&disconnects->pending);
}

void pvrdma_disconnects_cancel(struct pvrdma_adapter *adapter)
{
	struct pvrdma_disconnects *disconnects = &adapter->disconnects;
	LIST_HEAD(all);

	pvrdma_disconnects_lock(disconnects);
	list_splice_init(&disconnects->pending, &all);
	mutex_unlock(&disconnects->lock);

	pvrdma_disconnects_free(&all);
	cancel_work_sync(&disconnects->work);
}
