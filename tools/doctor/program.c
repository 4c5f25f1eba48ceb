// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Asks another program a question. */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"
#include "util.h"

/* Reads to the end, so that the program never waits for us. */
static const char *read_last_line(int fd)
{
	FILE *file = must_have(fdopen(fd, "r"));
	const char *last = NULL;
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, file) > 0)
		last = printable(text("%.*s", (int)strcspn(line, "\n"), line));
	fclose(file);
	return last;
}

static int start(pid_t *pid, const char *const *arguments, int output)
{
	posix_spawn_file_actions_t actions;
	int error;

	if (posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
	    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO))
		out_of_memory();
	error = posix_spawn(pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

static struct reply cannot_run(const char *path, int error)
{
	return (struct reply){ .line = text("cannot run %s: %s", path, strerror(error)) };
}

struct reply program_ask(const char *const *arguments)
{
	int ends[2], error, status;
	const char *line;
	pid_t pid;

	/* If our parent left it ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	if (pipe2(ends, O_CLOEXEC))
		return cannot_run(arguments[0], errno);
	error = start(&pid, arguments, ends[1]);
	close(ends[1]);
	line = read_last_line(ends[0]);

	if (error || waitpid(pid, &status, 0) < 0)
		return cannot_run(arguments[0], error ?: errno);
	if (WIFSIGNALED(status))
		line = text("%s ended: %s", arguments[0], strsignal(WTERMSIG(status)));
	return (struct reply){ .succeeded = !status, .line = line };
}
