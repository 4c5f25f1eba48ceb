// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Checks every element of an all-reduce and an all-to-all, at eager and rendezvous sizes. */

#include <mpi.h>
#include <stdio.h>

#include "../programs/lib/check.h"

#define MAX_COUNT 65536
#define RANKS 2

static int sent[RANKS * MAX_COUNT], received[RANKS * MAX_COUNT];

static int element(int from, int to, int index)
{
	return (from * RANKS + to + 1) * 1000003 + index;
}

static void check_allreduce(int rank, int count)
{
	for (int i = 0; i < count; i++)
		sent[i] = element(rank, 0, i);
	CHECK(!MPI_Allreduce(sent, received, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
	for (int i = 0; i < count; i++)
		CHECK_EQ(received[i], element(0, 0, i) + element(1, 0, i));
}

static void check_alltoall(int rank, int count)
{
	for (int i = 0; i < RANKS * count; i++)
		sent[i] = element(rank, i / count, i % count);
	CHECK(!MPI_Alltoall(sent, count, MPI_INT, received, count, MPI_INT, MPI_COMM_WORLD));
	for (int i = 0; i < RANKS * count; i++)
		CHECK_EQ(received[i], element(i / count, rank, i % count));
}

int main(int argc, char **argv)
{
	int rank, size;

	CHECK(!MPI_Init(&argc, &argv));
	CHECK(!MPI_Comm_rank(MPI_COMM_WORLD, &rank));
	CHECK(!MPI_Comm_size(MPI_COMM_WORLD, &size));
	CHECK_EQ(size, RANKS);
	for (int count = 1; count <= MAX_COUNT; count *= 16) {
		check_allreduce(rank, count);
		check_alltoall(rank, count);
	}
	printf("rank %d is right\n", rank);
	return MPI_Finalize();
}
