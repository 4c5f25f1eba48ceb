/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The one thread's event loop: sockets and timers. */
#ifndef MODEL_LOOP_H
#define MODEL_LOOP_H

#include "base.h"

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL

struct watch {
	int fd;
	void (*readable)(struct watch *watch);
};

struct timer {
	void (*expired)(struct timer *timer);
	uint64_t deadline_ns;
	bool running;
	bool spinning;

	TAILQ_ENTRY(timer) link;
};

void loop_init(void);
/* Returns on SIGTERM or SIGINT. */
void loop_run(void);
uint64_t loop_now_ns(void);

void watch_start(struct watch *watch, int fd, void (*readable)(struct watch *watch));
void watch_listen(struct watch *watch, const char *path, void (*readable)(struct watch *watch));
void watch_close(struct watch *watch);

void timer_start(struct timer *timer, uint64_t delay_ns, void (*expired)(struct timer *timer));
/* Expires as soon as a waiting socket has had its turn. Until then the loop does not sleep. */
void timer_spin(struct timer *timer, void (*expired)(struct timer *timer));
void timer_stop(struct timer *timer);

#endif
