// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "control.h"
#include "log.h"
#include "loop.h"
#include "record.h"

#define MAX_LINE 16384

struct client {
	struct watch watch;
	char input[MAX_LINE];
	size_t input_size;
};

static const char *do_complaints(json_object *request, json_object *reply)
{
	json_object *complaints = take_complaints(get_string(request, "against") ?: "");

	if (!complaints)
		return failure("complaints are \"against\" the \"driver\" or the \"user\"");
	json_object_object_add(reply, "complaints", complaints);
	return NULL;
}

static struct function *addressee(json_object *request)
{
	for (struct function *function = functions; function; function = function->next) {
		json_object *number = json_object_object_get(request, function->kind->name);

		if (json_object_is_type(number, json_type_int) &&
		    json_object_get_int64(number) == function->number)
			return function;
	}
	return NULL;
}

/* Returns NULL or a failure(). */
static const char *dispatch(json_object *request, json_object *reply)
{
	const char *name = get_string(request, "command");
	struct function *function = addressee(request);

	if (!name)
		return failure("a request is a JSON object with a \"command\"");
	if (!strcmp(name, "complaints"))
		return do_complaints(request, reply);
	if (!function)
		return failure("%s needs the number of a device or a nic", name);
	if (!strcmp(name, "trace"))
		return record_to(function, get_string(request, "path"));
	for (const struct action *action = function->kind->actions; action->name; action++)
		if (!strcmp(action->name, name))
			return action->run(function, request, reply);
	return failure("there is no command \"%s\"", name);
}

static void answer(int fd, const char *line)
{
	json_object *request = json_tokener_parse(line), *reply = json_object_new_object();
	const char *problem = dispatch(request, reply);

	if (problem)
		put_string(reply, "error", problem);
	dprintf(fd, "%s\n", json_object_to_json_string_ext(reply, JSON_C_TO_STRING_PLAIN));
	json_object_put(request);
	json_object_put(reply);
}

static void client_readable(struct watch *watch)
{
	struct client *client = container_of(watch, struct client, watch);
	ssize_t size = read(watch->fd, client->input + client->input_size,
			    MAX_LINE - client->input_size);
	char *end;

	if (size <= 0) {
		watch_close(watch);
		free(client);
		return;
	}

	client->input_size += size;
	while ((end = memchr(client->input, '\n', client->input_size))) {
		*end++ = '\0';
		answer(watch->fd, client->input);
		client->input_size -= end - client->input;
		memmove(client->input, end, client->input_size);
	}
}

static void client_arrived(struct watch *listener)
{
	int fd = accept(listener->fd, NULL, NULL);
	struct client *client;

	if (fd < 0)
		return;
	client = zalloc(1, sizeof(*client));
	watch_start(&client->watch, fd, client_readable);
}

void control_serve(const char *path)
{
	static struct watch listener;

	watch_listen(&listener, path, client_arrived);
}
