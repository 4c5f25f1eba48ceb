// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Parses scripts. */

#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "actions.h"
#include "lib/check.h"

#define ACTION(name) { #name, play_##name }
#define KEY(name) { #name, offsetof(struct arguments, name) }

static const struct action actions[] = {
	ACTION(send),	     ACTION(receive),	   ACTION(poll),	  ACTION(poll_once),
	ACTION(gather),	     ACTION(tally),	   ACTION(watch),	  ACTION(checksum),
	ACTION(arm),	     ACTION(await_events), ACTION(list_events),	  ACTION(await_async),
	ACTION(open),	     ACTION(close),	   ACTION(create_cq),	  ACTION(create_srq),
	ACTION(create_qp),   ACTION(modify),	   ACTION(query),	  ACTION(limit),
	ACTION(destroy),     ACTION(destroy_busy), ACTION(borrow),	  ACTION(give_back),
	ACTION(move_memory), ACTION(fill),	   ACTION(top_up),	  ACTION(stream),
	ACTION(collect),     ACTION(pause),	   ACTION(count_threads), ACTION(leave),
	ACTION(resume),
};

static const struct key {
	const char *name;
	size_t offset;
} keys[] = {
	KEY(qp),	 KEY(id),      KEY(count),  KEY(length),       KEY(local),
	KEY(sges),	 KEY(cq),      KEY(op),	    KEY(chain),	       KEY(to),
	KEY(peer),	 KEY(batch),   KEY(remote), KEY(signal_every), KEY(signal_last),
	KEY(solicited),	 KEY(srq),     KEY(us),	    KEY(inlined),      KEY(size),
	KEY(send_cq),	 KEY(recv_cq), KEY(type),   KEY(sends),	       KEY(receives),
	KEY(signal_all), KEY(by),      KEY(target), KEY(or_fewer),     KEY(borrowed),
	KEY(asleep),	 KEY(spare),
};

static const char *const words[] = {
	[TYPE_RC] = "rc",
	[TYPE_UD] = "ud",
	[OP_SEND] = "send",
	[OP_SEND_IMM] = "send_imm",
	[OP_WRITE] = "write",
	[OP_WRITE_IMM] = "write_imm",
	[OP_READ] = "read",
	[OP_FETCH_ADD] = "fetch_add",
	[OP_COMPARE_SWAP] = "compare_swap",
	[TO_RESET] = "reset",
	[TO_INIT] = "init",
	[TO_RTS] = "rts",
	[TO_ERROR] = "error",
	[BY_EXIT] = "exit",
	[BY_QUICK_EXIT] = "_exit",
	[BY_LAST_THREAD] = "pthread_exit",
	[BY_EXEC] = "exec",
	[BY_KILL] = "kill",
	[BY_STOP] = "stop",
};

static int parse_value(const char *text)
{
	if (isdigit(*text))
		return atoi(text);
	for (size_t word = WORD_NONE + 1; word < ARRAY_SIZE(words); word++)
		if (!strcmp(words[word], text))
			return word;
	error(1, 0, "no such word: %s", text);
	return WORD_NONE;
}

static void parse_argument(char *text, struct arguments *arguments)
{
	const char *name = strsep(&text, "=");
	const struct key *key = keys;

	while (strcmp(key->name, name))
		if (++key == keys + ARRAY_SIZE(keys))
			error(1, 0, "no such argument: %s", name);
	*(int *)((char *)arguments + key->offset) = parse_value(MUST(text));
}

static const struct action *parse_action(const char *name)
{
	const struct action *action = actions;

	while (strcmp(action->name, name))
		if (++action == actions + ARRAY_SIZE(actions))
			error(1, 0, "no such action: %s", name);
	return action;
}

static void parse_step(char *line, struct script *script)
{
	int index = script->nsteps++;
	struct step *step = &script->steps[index];
	const char *actor = strsep(&line, " ");

	CHECK(index < MAX_STEPS);
	*step = (struct step){ .index = index, .stage_start = index };
	if (index && !strcmp(actor, "&")) {
		step->stage_start = step[-1].stage_start;
		actor = MUST(strsep(&line, " "));
	}
	step->process = actor[0] - 'a';
	step->thread = actor[1] - '0';
	CHECK(step->process >= 0 && step->process < MAX_PROCESSES);
	CHECK(step->thread >= 0 && step->thread < MAX_THREADS);
	if (script->nthreads[step->process] <= step->thread)
		script->nthreads[step->process] = step->thread + 1;

	step->action = parse_action(MUST(strsep(&line, " ")));
	while (line)
		parse_argument(strsep(&line, " "), &step->arg);
}

static bool read_line(FILE *file, char *line, int size)
{
	if (!fgets(line, size, file))
		return false;
	*MUST(strchr(line, '\n')) = '\0';
	return *line;
}

bool script_read(FILE *file, struct script *script)
{
	char line[256];

	if (!read_line(file, script->title, sizeof(script->title)))
		return false;
	script->nsteps = 0;
	memset(script->nthreads, 0, sizeof(script->nthreads));
	while (read_line(file, line, sizeof(line)))
		parse_step(line, script);
	return true;
}

void script_print_vocabulary(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		printf("%s\n", actions[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		printf("%s=\n", keys[i].name);
	for (size_t i = WORD_NONE + 1; i < ARRAY_SIZE(words); i++)
		printf("=%s\n", words[i]);
}
