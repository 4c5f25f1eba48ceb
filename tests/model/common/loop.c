// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "loop.h"

/* Soonest first. */
static TAILQ_HEAD(timer_list, timer) timers = TAILQ_HEAD_INITIALIZER(timers);
static int epoll_fd;
static bool stopping;

uint64_t loop_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

void watch_start(struct watch *watch, int fd, void (*readable)(struct watch *watch))
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = watch };

	*watch = (struct watch){ .fd = fd, .readable = readable };
	if (epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event))
		error(EXIT_FAILURE, errno, "cannot watch a descriptor");
}

void watch_listen(struct watch *watch, const char *path, void (*readable)(struct watch *watch))
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	if (strlen(path) >= sizeof(address.sun_path))
		error(EXIT_FAILURE, ENAMETOOLONG, "%s", path);
	strcpy(address.sun_path, path);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, 4))
		error(EXIT_FAILURE, errno, "cannot listen on %s", path);
	watch_start(watch, fd, readable);
}

void watch_close(struct watch *watch)
{
	close(watch->fd);
	watch->fd = -1;
}

void timer_start(struct timer *timer, uint64_t delay_ns, void (*expired)(struct timer *timer))
{
	struct timer *earlier;

	timer_stop(timer);
	timer->expired = expired;
	timer->deadline_ns = loop_now_ns() + delay_ns;
	timer->running = true;
	timer->spinning = false;

	earlier = TAILQ_LAST(&timers, timer_list);
	while (earlier && earlier->deadline_ns > timer->deadline_ns)
		earlier = TAILQ_PREV(earlier, timer_list, link);
	if (earlier)
		TAILQ_INSERT_AFTER(&timers, earlier, timer, link);
	else
		TAILQ_INSERT_HEAD(&timers, timer, link);
}

void timer_spin(struct timer *timer, void (*expired)(struct timer *timer))
{
	timer_start(timer, 1, expired);
	timer->spinning = true;
}

void timer_stop(struct timer *timer)
{
	if (timer->running)
		TAILQ_REMOVE(&timers, timer, link);
	timer->running = false;
}

/* Returns the milliseconds until the next timer, or -1 if there is none. */
static int run_timers(void)
{
	uint64_t now = TAILQ_EMPTY(&timers) ? 0 : loop_now_ns();
	struct timer *timer;

	while ((timer = TAILQ_FIRST(&timers))) {
		if (timer->deadline_ns > now && timer->spinning)
			return 0;
		if (timer->deadline_ns > now)
			return MIN((timer->deadline_ns - now) / NS_PER_MS + 1, INT_MAX);
		timer_stop(timer);
		timer->expired(timer);
	}
	return -1;
}

static void stop(struct watch *watch UNUSED)
{
	stopping = true;
}

void loop_init(void)
{
	static struct watch signals;
	sigset_t set;

	epoll_fd = epoll_create1(0);
	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigprocmask(SIG_BLOCK, &set, NULL);
	watch_start(&signals, signalfd(-1, &set, 0), stop);
}

void loop_run(void)
{
	while (!stopping) {
		struct epoll_event event;

		/* One at a time, so that a handler may close any watch. */
		if (epoll_wait(epoll_fd, &event, 1, run_timers()) == 1) {
			struct watch *watch = event.data.ptr;

			watch->readable(watch);
		}
	}
}
