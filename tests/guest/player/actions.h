/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the steps of a script can do. A verb that fails unexpectedly ends the process. */
#ifndef ACTIONS_H
#define ACTIONS_H

#include "script.h"

/* objects.c */
void play_open(const struct step *step);
void play_close(const struct step *step);
void play_create_cq(const struct step *step);
void play_create_srq(const struct step *step);
void play_create_qp(const struct step *step);
void play_modify(const struct step *step);
void play_query(const struct step *step);
void play_limit(const struct step *step);
void play_destroy(const struct step *step);
void play_destroy_busy(const struct step *step);

/* memory.c */
void play_borrow(const struct step *step);
void play_give_back(const struct step *step);
void play_move_memory(const struct step *step);
void play_watch(const struct step *step);
void play_checksum(const struct step *step);

/* post.c */
void play_send(const struct step *step);
void play_receive(const struct step *step);

/* poll.c */
void play_poll(const struct step *step);
void play_poll_once(const struct step *step);
void play_gather(const struct step *step);
void play_tally(const struct step *step);

/* events.c */
void play_arm(const struct step *step);
void play_await_events(const struct step *step);
void play_list_events(const struct step *step);
void play_await_async(const struct step *step);

/* full_queue.c */
void play_fill(const struct step *step);
void play_top_up(const struct step *step);
void play_stream(const struct step *step);
void play_collect(const struct step *step);

/* process.c */
void play_pause(const struct step *step);
void play_count_threads(const struct step *step);
void play_leave(const struct step *step);
void play_resume(const struct step *step);

#endif
