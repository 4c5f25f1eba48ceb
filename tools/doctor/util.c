// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Strings, growing arrays and reading small files. */

#include <ctype.h>
#include <err.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util.h"

void out_of_memory(void)
{
	errx(EXIT_TROUBLE, "out of memory");
}

void *must_have(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

char *text(const char *format, ...)
{
	va_list arguments;
	char *string;
	int length;

	va_start(arguments, format);
	length = vasprintf(&string, format, arguments);
	va_end(arguments);
	return must_have(length < 0 ? NULL : string);
}

void *grow(void *array, size_t count, size_t size)
{
	char *larger = must_have(reallocarray(array, count + 1, size));

	memset(larger + count * size, 0, size);
	return larger;
}

/* The first line that contains part, without its newline. */
char *find_line(const char *path, const char *part)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	while (!found && getline(&line, &size, file) > 0)
		found = strstr(line, part) != NULL;
	fclose(file);

	if (!found) {
		free(line);
		return NULL;
	}
	line[strcspn(line, "\n")] = '\0';
	return line;
}

/* What follows the key and any blanks, on the last line that starts with it. */
char *find_value(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char *line = NULL, *value = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	while (getline(&line, &size, file) > 0) {
		char *rest = line + strspn(line, " \t");

		if (!starts_with(rest, key))
			continue;
		rest += strlen(key);
		rest += strspn(rest, " \t");
		value = text("%.*s", (int)strcspn(rest, "\n"), rest);
	}
	fclose(file);
	free(line);
	return value;
}

char *read_line(const char *dir, const char *name)
{
	return find_line(text("%s/%s", dir, name), "");
}

int64_t read_number(const char *dir, const char *name)
{
	const char *line = read_line(dir, name);

	return line ? strtoll(line, NULL, 0) : -1;
}

char *first_match(const char *pattern)
{
	glob_t matches;
	char *path;

	if (glob(pattern, 0, NULL, &matches))
		return NULL;
	path = text("%s", matches.gl_pathv[0]);
	globfree(&matches);
	return path;
}

char *resolve(const char *path)
{
	return realpath(path, NULL);
}

const char *last_part(const char *path)
{
	return path ? basename(path) : NULL;
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

bool equal(const char *string, const char *expected)
{
	return string && !strcmp(string, expected);
}

bool starts_with(const char *string, const char *prefix)
{
	return string && !strncmp(string, prefix, strlen(prefix));
}

/* For what another user or machine wrote, before it reaches a terminal. */
char *printable(char *string)
{
	for (char *c = string; *c; c++)
		if (!isprint((unsigned char)*c))
			*c = '?';
	return string;
}

char *size_text(uint64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	double size = bytes;
	size_t unit = 0;

	for (; size >= 1024; unit++)
		size /= 1024;
	return text("%.4g %s", size, units[unit]);
}
