// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Verdicts, and the messages that keep two sides in step even when one gives up early. */

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>

#include "trial.h"

/* Changes with the messages, and with the list or the steps of the trials. */
#define PROTOCOL "pvrdoc1"

struct message {
	char protocol[sizeof(PROTOCOL)];
	uint8_t is_verdict;
	uint8_t outcome;
	char body[DETAIL_SIZE];
};

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* The first failure is the cause, so it stands. */
static void record(struct trial *trial, enum outcome outcome, const char *format, va_list arguments)
{
	if (trial->ours.outcome == OUTCOME_FAILED)
		return;
	trial->ours.outcome = outcome;
	vsnprintf(trial->ours.detail, sizeof(trial->ours.detail), format, arguments);
}

bool trial_fail(struct trial *trial, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	record(trial, OUTCOME_FAILED, format, arguments);
	va_end(arguments);
	return false;
}

bool trial_fail_call(struct trial *trial, const char *call, int error)
{
	return trial_fail(trial, "%s: %s", call, strerror(error));
}

bool trial_pass_over(struct trial *trial, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	record(trial, OUTCOME_NOT_TRIED, format, arguments);
	va_end(arguments);
	return false;
}

bool trial_note(struct trial *trial, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	record(trial, OUTCOME_PASSED, format, arguments);
	va_end(arguments);
	return true;
}

static bool cut_off(struct trial *trial, const char *reason)
{
	trial->side->cut_off = true;
	return trial_fail(trial, "the other side %s", reason);
}

static bool send_message(struct trial *trial, struct message *message)
{
	memcpy(message->protocol, PROTOCOL, sizeof(PROTOCOL));
	return send(trial->side->socket, message, sizeof(*message), MSG_NOSIGNAL) ==
		       sizeof(*message) ||
	       cut_off(trial, "has gone");
}

/* False for a verdict too: the other side has nothing more to say in this trial. */
static bool receive_step(struct trial *trial, struct message *message)
{
	if (recv(trial->side->socket, message, sizeof(*message), MSG_WAITALL) != sizeof(*message))
		return cut_off(trial, "has gone, or does not answer");
	if (memcmp(message->protocol, PROTOCOL, sizeof(PROTOCOL)) ||
	    message->outcome > OUTCOME_FAILED)
		return cut_off(trial, "is not this version of pvrdma-doctor");
	if (!message->is_verdict)
		return true;

	trial->has_theirs = true;
	trial->theirs.outcome = message->outcome;
	memcpy(trial->theirs.detail, message->body, DETAIL_SIZE - 1);
	printable(trial->theirs.detail);
	return false;
}

bool trial_exchange(struct trial *trial, const void *ours, void *theirs, size_t size)
{
	struct message message = {};

	memcpy(message.body, ours, size);
	if (!send_message(trial, &message) || !receive_step(trial, &message))
		return false;
	memcpy(theirs, message.body, size);
	return true;
}

/* Waits until the other side has come as far. */
bool trial_meet(struct trial *trial)
{
	char nothing = 0;

	return trial_exchange(trial, &nothing, &nothing, sizeof(nothing));
}

/* Lowers a limit to what both devices allow. */
bool trial_agree(struct trial *trial, uint32_t *limit)
{
	uint32_t wire = htobe32(*limit);

	if (!trial_exchange(trial, &wire, &wire, sizeof(wire)))
		return false;
	*limit = MIN(*limit, be32toh(wire));
	return true;
}

/* Both sides come to the same verdict. Of two equal outcomes, the initiator's explains more. */
void trial_agree_verdict(struct trial *trial)
{
	struct message message = { .is_verdict = true, .outcome = trial->ours.outcome };
	const struct verdict *first = trial->initiator ? &trial->ours : &trial->theirs;
	const struct verdict *second = trial->initiator ? &trial->theirs : &trial->ours;

	memcpy(message.body, trial->ours.detail, DETAIL_SIZE);
	if (!trial->side->cut_off && send_message(trial, &message))
		while (!trial->has_theirs && receive_step(trial, &message))
			;
	trial->ours = second->outcome > first->outcome ? *second : *first;
	trial->has_theirs = false;
}
