// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The limit on locked memory: this process's and, where root asks, that of ordinary users. */

#include <glob.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "facts.h"

#define DEFAULT_LIMIT (8 * MIB)

/*
 * The RDMA core exempts those who have CAP_IPC_LOCK in the first user namespace, whatever their
 * user ID. Under a limit of 0, mlock() makes the same test.
 */
static bool is_exempt(const struct rlimit *limit)
{
	bool exempt;

	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, limit->rlim_max });
	exempt = !mlock(limit, 0);
	setrlimit(RLIMIT_MEMLOCK, limit);
	return exempt;
}

/* Both files write "unlimited", and limits.conf also "infinity" or -1. */
static rlim_t parse_limit(const char *value, rlim_t unit)
{
	char *end;
	rlim_t number = strtoull(value, &end, 10);

	return end == value || number >= RLIM_INFINITY / unit ? RLIM_INFINITY : number * unit;
}

static long status_number(pid_t pid, const char *key)
{
	const char *value = find_value(text("/proc/%d/status", pid), key);

	return value ? atol(value) : -1;
}

/* sudo and su change the limit, but the shell that ran them still has the user's. */
static bool ask_invoking_user(struct memlock *memlock)
{
	for (pid_t pid = getppid(); pid > 0; pid = status_number(pid, "PPid:")) {
		const char *ids = find_value(text("/proc/%d/status", pid), "Uid:");
		const char *limit = find_value(text("/proc/%d/limits", pid), "Max locked memory");
		const struct passwd *account;
		uid_t effective;

		if (!ids || !limit || sscanf(ids, "%*u %u", &effective) != 1 || !effective)
			continue;
		account = getpwuid(effective);
		memlock->user = account ? text("%s", account->pw_name) : text("%u", effective);
		memlock->users_limit = parse_limit(limit, 1);
		return true;
	}
	return false;
}

/* What pam_limits is told for all users, and the most that it is told for any one or any group. */
struct login_limits {
	struct rlimit all, some;
	bool all_soft_set, all_hard_set, root_set;
};

static void take_setting(struct login_limits *limits, const char *line)
{
	char domain[256], type[8], item[16], value[32];
	bool soft, hard;
	rlim_t limit;

	if (sscanf(line, " %255[^# \t] %7s %15s %31s", domain, type, item, value) != 4 ||
	    strcasecmp(item, "memlock"))
		return;
	soft = strcasecmp(type, "hard");
	hard = strcasecmp(type, "soft");
	limit = parse_limit(value, 1024);

	if (equal(domain, "root")) {
		limits->root_set = true;
	} else if (equal(domain, "*")) {
		limits->all.rlim_cur = soft ? limit : limits->all.rlim_cur;
		limits->all.rlim_max = hard ? limit : limits->all.rlim_max;
		limits->all_soft_set |= soft;
		limits->all_hard_set |= hard;
	} else {
		limits->some.rlim_cur = MAX(limits->some.rlim_cur, soft ? limit : 0);
		limits->some.rlim_max = MAX(limits->some.rlim_max, hard ? limit : 0);
	}
}

static void read_settings(struct login_limits *limits, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0)
		take_setting(limits, line);
	fclose(file);
	free(line);
}

/*
 * Root's own limit does not show what a login gets, since Debian's pam_limits does not apply "*"
 * to root. It does show what a login starts from, unless root has a line of its own.
 */
static rlim_t estimate_login_limit(struct rlimit start)
{
	struct login_limits limits = {};
	rlim_t soft, hard;
	glob_t files;

	if (!glob("/etc/security/{limits.conf,limits.d/*.conf}", GLOB_BRACE, NULL, &files)) {
		for (size_t i = 0; i < files.gl_pathc; i++)
			read_settings(&limits, files.gl_pathv[i]);
		globfree(&files);
	}
	if (limits.root_set)
		start = (struct rlimit){ DEFAULT_LIMIT, DEFAULT_LIMIT };

	soft = limits.all_soft_set ? limits.all.rlim_cur : start.rlim_cur;
	hard = limits.all_hard_set ? limits.all.rlim_max : start.rlim_max;
	return MIN(MAX(soft, limits.some.rlim_cur), MAX(hard, limits.some.rlim_max));
}

void memlock_examine(struct memlock *memlock)
{
	struct rlimit limit;

	getrlimit(RLIMIT_MEMLOCK, &limit);
	*memlock = (struct memlock){
		.limit = limit.rlim_cur,
		.exempt = is_exempt(&limit),
		.users_limit = RLIM_INFINITY,
	};
	if (memlock->exempt && !geteuid() && !ask_invoking_user(memlock))
		memlock->users_limit = estimate_login_limit(limit);
}

/* The limit that binds this process. */
rlim_t memlock_in_force(const struct memlock *memlock)
{
	return memlock->exempt ? RLIM_INFINITY : memlock->limit;
}

/* What counts against a process's limit, or -1. */
int64_t pinned_bytes(const char *process_dir)
{
	const char *kib = find_value(text("%s/status", process_dir), "VmPin:");

	return kib ? 1024 * atoll(kib) : -1;
}
