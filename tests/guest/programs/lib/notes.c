// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#include "../../../../include/uapi/pvrdma/abi.h"
#include "check.h"
#include "notes.h"

struct pvrdma_backstop_page *map_notes(struct ibv_context *context)
{
	void *page = mmap(NULL, PVRDMA_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			  context->cmd_fd, PVRDMA_MMAP_BACKSTOP * PVRDMA_PAGE_SIZE);

	CHECK(page != MAP_FAILED);
	return page;
}

int count_notes(const struct pvrdma_backstop_page *page)
{
	int count = 0;

	for (int slot = 0; slot < PVRDMA_BACKSTOP_SLOTS; slot++) {
		uint64_t note = __atomic_load_n(&page->slots[slot].note, __ATOMIC_SEQ_CST);

		count += pvrdma_note_queue(note) != PVRDMA_NOTE_CLEAR;
	}
	return count;
}

void await_notes(const struct pvrdma_backstop_page *page)
{
	time_t deadline = time(NULL) + NOTES_TIMEOUT_S;

	while (count_notes(page))
		CHECK(time(NULL) < deadline);
}

int start_backstop(struct ibv_context *context)
{
	struct ib_uverbs_ioctl_hdr request = {
		.length = sizeof(request),
		.object_id = UVERBS_OBJECT_DEVICE,
		.method_id = PVRDMA_METHOD_START_BACKSTOP,
		.driver_id = RDMA_DRIVER_VMW_PVRDMA,
	};

	return ioctl(context->cmd_fd, RDMA_VERBS_IOCTL, &request) ? errno : 0;
}
