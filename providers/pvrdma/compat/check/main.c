// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * check-provider tests whether the libpvrdma.so in its own directory works with the libibverbs that
 * the dynamic linker finds. It needs no device and no privilege.
 *
 * If the provider works, it prints the number of libibverbs's private ABI and exits with 0. If not,
 * it prints the reason in one line on stderr and exits with 1.
 */

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

/* Only a check that hangs takes this long. It would otherwise hold up a package manager. */
#define CHECK_TIMEOUT_S 60

/* Falls back to @invoked_as, because a package's script may run in a chroot that has no /proc. */
static void *load_provider(const char *invoked_as)
{
	char *program = realpath("/proc/self/exe", NULL) ?: realpath(invoked_as, NULL);
	char path[PATH_MAX];
	void *provider;

	if (!program)
		check_fail("cannot find the directory of %s: %m", invoked_as);
	snprintf(path, sizeof(path), "%s/libpvrdma.so", dirname(program));
	free(program);
	provider = dlopen(path, RTLD_NOW);
	if (!provider)
		check_fail("%s", dlerror());
	return provider;
}

static void examine(const char *invoked_as)
{
	void *provider = load_provider(invoked_as);
	const char *const *refusal = dlsym(provider, "pvrdma_provider_refusal");
	const struct verbs_device_ops *ops = dlsym(provider, "verbs_provider_pvrdma");
	const char *reason;

	if (!refusal || !ops)
		check_fail("libpvrdma.so is of another release than check-provider");
	reason = *refusal ?: pvrdma_library_find();
	if (reason)
		check_fail("%s", reason);
	check_rehearse(ops);
	printf("%u\n", libibverbs.abi);
}

/* The check runs in a child, since a library whose private functions have changed can crash it. */
int main(int argc, char **argv)
{
	pid_t child;
	int status;

	if (argc != 1)
		check_fail("usage: check-provider");
	/* An ignored SIGCHLD is inherited, and would make the child's status get lost. */
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (!child) {
		/* A crash is an expected result, and should leave no core dump. */
		prctl(PR_SET_DUMPABLE, 0);
		alarm(CHECK_TIMEOUT_S);
		examine(argv[0]);
		return EXIT_SUCCESS;
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		check_fail("cannot run the check: %m");
	if (WIFSIGNALED(status))
		check_fail("a trial of the verbs crashed: %s", strsignal(WTERMSIG(status)));
	return WEXITSTATUS(status) ? EXIT_FAILURE : EXIT_SUCCESS;
}
