// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Lets a provider that is built on a new glibc load in a container with an old one.
 *
 * glibc 2.34 moved the functions below from libdl and libpthread into libc, under a symbol version
 * that older releases lack. Asking for the old symbol version is not enough: the reference would
 * still name libc, and before 2.30 the dynamic linker accepts that version from no other library.
 * So the provider is linked against this stub library first, which leaves its references to these
 * functions with no version at all.
 *
 * The stub library is never installed or run. It has the soname of libdl, so the provider loads the
 * real libdl, which every glibc has. Where libpthread is a separate library, libibverbs loads it.
 */

#include <dlfcn.h>
#include <pthread.h>

void *dlopen(const char *file, int mode)
{
	__builtin_trap();
}

void *dlsym(void *handle, const char *name)
{
	__builtin_trap();
}

char *dlerror(void)
{
	__builtin_trap();
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	__builtin_trap();
}
