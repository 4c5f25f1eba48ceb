// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Page directories, read back as the device would read them. */

#include <kunit/test.h>

#include "dev/pdir.c"

static struct pvrdma_dev *new_dev(struct kunit *test)
{
	struct pvrdma_dev *dev = kunit_kzalloc(test, sizeof(*dev), GFP_KERNEL);

	/* Any PCI device will do for DMA addresses. The host bridge never goes away. */
	KUNIT_ASSERT_NOT_NULL(test, dev);
	dev->pdev = pci_get_domain_bus_and_slot(0, 0, 0);
	pci_dev_put(dev->pdev);
	return dev;
}

static void a_buffer_spills_into_a_second_table(struct kunit *test)
{
	struct pvrdma_dev *dev = new_dev(test);
	const __le64 *directory, *second;
	struct pvrdma_buf buf = {};

	KUNIT_ASSERT_EQ(test, pvrdma_buf_alloc(dev, &buf, 513), 0);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&dev->npages), 513 + 2 + 1);

	directory = buf.pdir.directory.cpu;
	second = buf.pdir.tables[1].cpu;
	KUNIT_EXPECT_EQ(test, le64_to_cpu(directory[1]), buf.pdir.tables[1].dma);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(directory[2]), 0);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(second[0]), buf.pages[512].dma);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(second[1]), 0);
	KUNIT_EXPECT_PTR_EQ(test, pvrdma_buf_entry(&buf, 4096 + 64), buf.pages[2].cpu + 64);

	pvrdma_buf_free(dev, &buf);
	pvrdma_buf_free(dev, &buf);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&dev->npages), 0);
}

static void a_run_of_pages_crosses_tables(struct kunit *test)
{
	struct pvrdma_dev *dev = new_dev(test);
	struct pvrdma_pdir pdir = {};
	const __le64 *first, *second;

	KUNIT_ASSERT_EQ(test, pvrdma_pdir_alloc(dev, &pdir, 514), 0);
	pvrdma_pdir_set(&pdir, 511, 0x10000, 2);

	first = pdir.tables[0].cpu;
	second = pdir.tables[1].cpu;
	KUNIT_EXPECT_EQ(test, le64_to_cpu(first[510]), 0);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(first[511]), 0x10000);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(second[0]), 0x11000);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(second[1]), 0);
	pvrdma_pdir_free(dev, &pdir);
}

static void a_directory_ends_at_one_gibibyte(struct kunit *test)
{
	struct pvrdma_dev *dev = new_dev(test);
	struct pvrdma_pdir pdir = {};

	KUNIT_EXPECT_EQ(test, pvrdma_pdir_alloc(dev, &pdir, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, pvrdma_pdir_alloc(dev, &pdir, 262145), -EINVAL);
	KUNIT_EXPECT_EQ(test, pvrdma_pdir_alloc(dev, &pdir, BIT_ULL(32) + 1), -EINVAL);
	KUNIT_ASSERT_EQ(test, pvrdma_pdir_alloc(dev, &pdir, 262144), 0);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&dev->npages), 512 + 1);
	pvrdma_pdir_free(dev, &pdir);
}

static struct kunit_case cases[] = { KUNIT_CASE(a_buffer_spills_into_a_second_table),
				     KUNIT_CASE(a_run_of_pages_crosses_tables),
				     KUNIT_CASE(a_directory_ends_at_one_gibibyte),
				     {} };

static struct kunit_suite suite = { .name = "pvrdma_pdir", .test_cases = cases };
kunit_test_suite(suite);
