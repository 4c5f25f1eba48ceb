/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the files of this directory offer to the ops table and to each other. */
#ifndef PVRDMA_RDMA_VERBS_H
#define PVRDMA_RDMA_VERBS_H

#include "rdma/pvrdma.h"

/* ibdev.c */
int pvrdma_ibdev_register(struct pvrdma_adapter *adapter);
void pvrdma_ibdev_unregister(struct pvrdma_adapter *adapter);

/* reset.c */
void pvrdma_reset_init(struct pvrdma_adapter *adapter);
void pvrdma_reset_halted(struct pvrdma_dev *dev);
void pvrdma_reset_request(struct pvrdma_adapter *adapter);
void pvrdma_reset_hold(struct pvrdma_adapter *adapter);
int pvrdma_reset_release(struct pvrdma_adapter *adapter);

/* event.c */
extern const struct pvrdma_dev_ops pvrdma_event_ops;
void pvrdma_report(struct pvrdma_adapter *adapter, enum ib_event_type type);
void pvrdma_qp_report(struct pvrdma_qp *qp, enum ib_event_type type);
void pvrdma_cq_notify_init(struct pvrdma_cq *cq, u32 comp_vector);
void pvrdma_cq_notify_later(struct pvrdma_cq *cq);

/* port.c */
void pvrdma_port_work_init(struct pvrdma_adapter *adapter);
int pvrdma_port_init(struct pvrdma_adapter *adapter);
void pvrdma_port_cleanup(struct pvrdma_adapter *adapter);
int pvrdma_port_start(struct pvrdma_adapter *adapter);
void pvrdma_port_stop(struct pvrdma_adapter *adapter);
void pvrdma_port_update(struct pvrdma_adapter *adapter);
void pvrdma_port_raise(struct pvrdma_adapter *adapter, enum ib_event_type type);
int pvrdma_query_port(struct ib_device *ibdev, u32 port_num, struct ib_port_attr *attr);
int pvrdma_query_pkey(struct ib_device *ibdev, u32 port_num, u16 index, u16 *pkey);
int pvrdma_get_port_immutable(struct ib_device *ibdev, u32 port_num,
			      struct ib_port_immutable *immutable);
enum rdma_link_layer pvrdma_get_link_layer(struct ib_device *ibdev, u32 port_num);

/* gid.c */
int pvrdma_add_gid(const struct ib_gid_attr *attr, void **context);
int pvrdma_del_gid(const struct ib_gid_attr *attr, void **context);
void pvrdma_gids_detach(struct pvrdma_adapter *adapter);
void pvrdma_gids_restore(struct pvrdma_adapter *adapter);

/* context.c */
extern const struct uapi_definition pvrdma_uapi_defs[];
int pvrdma_alloc_ucontext(struct ib_ucontext *ibcontext, struct ib_udata *udata);
void pvrdma_dealloc_ucontext(struct ib_ucontext *ibcontext);
void pvrdma_disassociate_ucontext(struct ib_ucontext *ibcontext);
int pvrdma_mmap(struct ib_ucontext *ibcontext, struct vm_area_struct *vma);
void pvrdma_contexts_revoke_doorbells(struct pvrdma_adapter *adapter);
int pvrdma_context_handle(const struct pvrdma_context *context, u32 *handle);

/* pd.c */
int pvrdma_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int pvrdma_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);

/* ah.c */
int pvrdma_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int pvrdma_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int pvrdma_destroy_ah(struct ib_ah *ibah, u32 flags);

/* umem.c */
void pvrdma_umem_list(struct ib_umem *umem, struct pvrdma_pdir *pdir, u32 first_page);
int pvrdma_umem_pin_ring(struct ib_device *ibdev, u64 addr, u32 size, u32 npages,
			 struct ib_umem **umem);
int pvrdma_queue_alloc(struct pvrdma_adapter *adapter, struct pvrdma_buf *buf, u32 npages,
		       struct ib_umem *umem);

/* mr.c */
struct ib_mr *pvrdma_get_dma_mr(struct ib_pd *ibpd, int access);
struct ib_mr *pvrdma_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				 struct ib_dmah *dmah, struct ib_udata *udata);
struct ib_mr *pvrdma_reg_user_mr_dmabuf(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova,
					int fd, int access, struct ib_dmah *dmah,
					struct uverbs_attr_bundle *attrs);
struct ib_mr *pvrdma_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type, u32 max_num_sg);
int pvrdma_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents, unsigned int *offset);
int pvrdma_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);

/* cq.c */
int pvrdma_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *attrs);
int pvrdma_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);

/* srq.c */
int pvrdma_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata);
int pvrdma_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata);
int pvrdma_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int pvrdma_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);

/* qp.c */
int pvrdma_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata);
int pvrdma_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);
struct ib_qp_cap pvrdma_qp_cap(const struct pvrdma_qp *qp);
void pvrdma_qp_rewind(struct pvrdma_qp *qp);

/* qp_state.c */
int pvrdma_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata);
int pvrdma_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init);
int pvrdma_qp_restore_state(struct pvrdma_qp *qp);
void pvrdma_qp_watchdog_init(struct pvrdma_qp *qp);
void pvrdma_qp_watch_flush(struct pvrdma_qp *qp);

/* translate.c */
enum ib_mtu pvrdma_decode_mtu(__le32 mtu);
u32 pvrdma_encode_access(int access);
void pvrdma_encode_qp_attr(struct pvrdma_qp_attr *to, const struct ib_qp_attr *from, int mask);
int pvrdma_decode_qp_attr(struct ib_qp_attr *to, const struct pvrdma_qp_attr *from);
void pvrdma_decode_cqe(struct ib_wc *wc, const struct pvrdma_cqe *cqe);

/* post.c */
int pvrdma_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr);
int pvrdma_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr);
int pvrdma_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr);

/* poll.c */
int pvrdma_poll_cq(struct ib_cq *ibcq, int nwcs, struct ib_wc *wcs);
int pvrdma_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);
void pvrdma_qp_fetch_srq_cqes(struct pvrdma_qp *qp);
void pvrdma_cq_purge(struct pvrdma_cq *cq, struct pvrdma_qp *qp);

/* inspect.c */
extern const struct ib_device_ops pvrdma_inspect_ops;

/* stats.c */
extern const struct ib_device_ops pvrdma_stats_ops;
int pvrdma_counter_page_alloc(struct pvrdma_adapter *adapter, struct pvrdma_counter_page *counters);
void pvrdma_counter_page_free(struct pvrdma_adapter *adapter, struct pvrdma_counter_page *counters);

#endif
