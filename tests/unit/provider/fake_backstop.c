// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The driver's side of the backstop page. Its timer expires only when a test says so. */

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compat/compat.h"

#include <pvrdma/abi.h>
#include <pvrdma/backstop.h>

#include "fake_objects.h"

static struct pvrdma_backstop_page *page;
static pid_t owner;
static unsigned int nstarts;

int fake_open_command_file(void)
{
	int file = memfd_create("uverbs", 0);

	assert(file >= 0 && !ftruncate(file, (PVRDMA_MMAP_BACKSTOP + 1) * PVRDMA_PAGE_SIZE));
	if (page)
		munmap(page, PVRDMA_PAGE_SIZE);
	page = mmap(NULL, PVRDMA_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file,
		    PVRDMA_MMAP_BACKSTOP * PVRDMA_PAGE_SIZE);
	assert(page != MAP_FAILED);
	owner = getpid();
	nstarts = 0;
	return file;
}

int pvrdma_call_device_method(int cmd_fd, uint32_t driver_id, uint16_t method)
{
	assert(method == PVRDMA_METHOD_START_BACKSTOP);

	LOCK_OBJECTS();
	nstarts++;
	if (fake.refuses_backstop)
		return EPERM;
	__atomic_store_n(&page->is_ticking, true, __ATOMIC_SEQ_CST);
	return 0;
}

/* A child of fork() has a copy of the device, but the page is its parent's. */
unsigned int fake_ring_notes(void)
{
	unsigned int nmisses = 0;

	for (int slot = 0; slot < PVRDMA_BACKSTOP_SLOTS && owner == getpid(); slot++) {
		__u64 note = __atomic_fetch_and(&page->slots[slot].note, PVRDMA_NOTE_SERIAL,
						__ATOMIC_SEQ_CST);

		if (pvrdma_note_queue(note) != PVRDMA_NOTE_CLEAR) {
			fake_ring(pvrdma_note_offset(note), pvrdma_note_doorbell(note));
			nmisses += !(note & PVRDMA_NOTE_RINGING);
		}
	}
	return nmisses;
}

unsigned int fake_expire_timer(void)
{
	unsigned int nmisses;

	LOCK_OBJECTS();
	if (!__atomic_load_n(&page->is_ticking, __ATOMIC_SEQ_CST))
		return 0;
	nmisses = fake_ring_notes();
	__atomic_fetch_add(&page->nmisses, nmisses, __ATOMIC_RELAXED);
	return nmisses;
}

void fake_stop_timer(void)
{
	__atomic_store_n(&page->is_ticking, false, __ATOMIC_SEQ_CST);
}

unsigned int fake_count_timer_starts(void)
{
	LOCK_OBJECTS();
	return nstarts;
}
