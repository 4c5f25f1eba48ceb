// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Plays each script of a file in new processes, and prints its title and transcript.
 *
 * Usage: play_verbs FILE PATIENCE LATER_PATIENCE
 *        play_verbs vocabulary
 *
 * A script is given up once it has made no progress for PATIENCE seconds. That already fails the
 * test, so the scripts after it get only LATER_PATIENCE.
 */

#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#include "actions.h"
#include "process.h"

#define TICKS_PER_S 4

enum outcome {
	PLAYING,
	COMPLETE,
	DIED,
	HUNG
};

static const char *const outcome_names[] = {
	[COMPLETE] = "complete",
	[DIED] = "died",
	[HUNG] = "hung",
};

static struct script script;
static sigset_t child_signal;

static void find_device(void)
{
	struct ibv_context *context;

	self.device = MUST(MUST(ibv_get_device_list(NULL))[0]);
	context = MUST(ibv_open_device(self.device));
	self.route = route_to_self(context);
	CHECK_EQ(ibv_close_device(context), 0);
}

static void start_processes(void)
{
	for (int process = 0; process < MAX_PROCESSES && script.nthreads[process]; process++) {
		pid_t pid = fork();

		CHECK(pid >= 0);
		if (!pid)
			process_play(&script, process);
		board->processes[process].pid = pid;
	}
}

static void end_processes(void)
{
	for (int process = 0; process < MAX_PROCESSES; process++) {
		pid_t pid = board->processes[process].pid;

		if (pid)
			CHECK(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
	}
}

static const struct step *first_unfinished(void)
{
	int index = 0;

	while (index < script.nsteps - 1 && board->finished[index])
		index++;
	return &script.steps[index];
}

static enum outcome note_departure(pid_t pid, int status)
{
	const struct step *step = first_unfinished();
	int process = 0;

	while (board->processes[process].pid != pid)
		process++;
	if (WIFSTOPPED(status)) {
		record(step, "%c stopped", 'a' + process);
	} else {
		board->processes[process].pid = 0;
		if (WIFEXITED(status))
			record(step, "%c exited with %d", 'a' + process, WEXITSTATUS(status));
		else
			record(step, "%c ended by SIG%s", 'a' + process,
			       sigabbrev_np(WTERMSIG(status)));
	}

	if (step->action->run != play_leave || step->process != process)
		return DIED;
	board_finish(step, false);
	return board->nfinished == script.nsteps ? COMPLETE : PLAYING;
}

static void note_hang(void)
{
	const struct step *step = first_unfinished();

	for (int i = step->index; i < script.nsteps && script.steps[i].stage_start <= step->index;
	     i++)
		if (!board->finished[i])
			record(&script.steps[i], "never finished, having got %d",
			       board->progress[i]);
}

static int total_progress(void)
{
	int total = board->nfinished;

	for (int i = 0; i < script.nsteps; i++)
		total += board->progress[i];
	return total;
}

/* Counts ticks and not seconds, so that a stall of the whole guest is not taken for a hang. */
static enum outcome supervise(int patience_s)
{
	const struct timespec tick = { .tv_nsec = 1000000000 / TICKS_PER_S };
	enum outcome outcome = PLAYING;
	int idle_ticks = 0, progress = 0, status;

	while (outcome == PLAYING) {
		pid_t pid = waitpid(-1, &status, WNOHANG | WUNTRACED);

		CHECK(pid >= 0);
		if (pid) {
			outcome = note_departure(pid, status);
		} else if (sigtimedwait(&child_signal, NULL, &tick) < 0) {
			int before = progress;

			progress = total_progress();
			idle_ticks = progress == before ? idle_ticks + 1 : 0;
			if (idle_ticks == patience_s * TICKS_PER_S) {
				note_hang();
				outcome = HUNG;
			}
		}
	}
	return outcome;
}

static enum outcome play(int patience_s)
{
	enum outcome outcome;

	/* Flushed first, so that a child's error message comes under this title. */
	puts(script.title);
	CHECK(!fflush(stdout));
	board_open(&script);
	start_processes();
	outcome = supervise(patience_s);
	end_processes();
	printf("%.*s%s\n\n", board->transcript_length, board->transcript, outcome_names[outcome]);
	board_close();
	return outcome;
}

int main(int argc, char **argv)
{
	int patience_s;
	char *scripts;
	size_t size = 0;
	FILE *file;

	if (argc == 2 && !strcmp(argv[1], "vocabulary")) {
		script_print_vocabulary();
		return 0;
	}
	CHECK_EQ(argc, 4);
	patience_s = atoi(argv[2]);

	/* Read whole, because a child's exit() would move the offset of a file that is open. */
	file = MUST(fopen(argv[1], "r"));
	scripts = NULL;
	CHECK(getdelim(&scripts, &size, '\0', file) > 0 && !fclose(file));
	file = MUST(fmemopen(scripts, strlen(scripts), "r"));

	sigaddset(&child_signal, SIGCHLD);
	CHECK(!sigprocmask(SIG_BLOCK, &child_signal, NULL));
	find_device();
	while (script_read(file, &script))
		if (play(patience_s) == HUNG)
			patience_s = atoi(argv[3]);
	return 0;
}
