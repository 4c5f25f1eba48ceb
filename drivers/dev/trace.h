/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Tracepoints for commands, events and resets. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM vmw_pvrdma

#if !defined(PVRDMA_DEV_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define PVRDMA_DEV_TRACE_H

#include <linux/pci.h>
#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(pvrdma_command,
	TP_PROTO(struct pci_dev *pdev, const char *name, int err),
	TP_ARGS(pdev, name, err),
	TP_STRUCT__entry(
		__array(char, device, 16)
		__array(char, name, 16)
		__field(int, err)
	),
	TP_fast_assign(
		strscpy(__entry->device, pci_name(pdev), sizeof(__entry->device));
		strscpy(__entry->name, name, sizeof(__entry->name));
		__entry->err = err;
	),
	TP_printk("%s %s err=%d", __entry->device, __entry->name, __entry->err)
);

TRACE_EVENT(pvrdma_event,
	TP_PROTO(struct pci_dev *pdev, u32 type, u32 info),
	TP_ARGS(pdev, type, info),
	TP_STRUCT__entry(
		__array(char, device, 16)
		__field(u32, type)
		__field(u32, info)
	),
	TP_fast_assign(
		strscpy(__entry->device, pci_name(pdev), sizeof(__entry->device));
		__entry->type = type;
		__entry->info = info;
	),
	TP_printk("%s type=%u info=%u", __entry->device, __entry->type, __entry->info)
);

TRACE_EVENT(pvrdma_cq_notification,
	TP_PROTO(struct pci_dev *pdev, u32 handle),
	TP_ARGS(pdev, handle),
	TP_STRUCT__entry(
		__array(char, device, 16)
		__field(u32, handle)
	),
	TP_fast_assign(
		strscpy(__entry->device, pci_name(pdev), sizeof(__entry->device));
		__entry->handle = handle;
	),
	TP_printk("%s handle=%u", __entry->device, __entry->handle)
);

DECLARE_EVENT_CLASS(pvrdma_change,
	TP_PROTO(struct pci_dev *pdev, const char *state),
	TP_ARGS(pdev, state),
	TP_STRUCT__entry(
		__array(char, device, 16)
		__array(char, state, 64)
	),
	TP_fast_assign(
		strscpy(__entry->device, pci_name(pdev), sizeof(__entry->device));
		strscpy(__entry->state, state, sizeof(__entry->state));
	),
	TP_printk("%s %s", __entry->device, __entry->state)
);

DEFINE_EVENT(pvrdma_change, pvrdma_state,
	TP_PROTO(struct pci_dev *pdev, const char *state),
	TP_ARGS(pdev, state)
);

DEFINE_EVENT(pvrdma_change, pvrdma_reset,
	TP_PROTO(struct pci_dev *pdev, const char *cause),
	TP_ARGS(pdev, cause)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH dev
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
