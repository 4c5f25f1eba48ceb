// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Lets a provider that is built on a new glibc load in a container with an old one.
 *
 * glibc 2.34 moved these functions into libc from libdl and libpthread, under a new symbol
 * version that older releases lack. Asking for the old version is not enough: before 2.30, the
 * dynamic linker insists on finding it in libc too. So the provider is linked against this
 * library first, which leaves its references with no version at all.
 *
 * This is never installed or run. It has the soname of libdl, which every glibc has, and
 * libibverbs brings in libpthread wherever that is a library of its own.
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
