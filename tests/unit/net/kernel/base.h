/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* As much of the kernel's core, DMA and PCI interfaces as the Ethernet driver uses, on one thread.
 */
#ifndef KERNEL_BASE_H
#define KERNEL_BASE_H

#include <endian.h>
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <linux/types.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef u64 dma_addr_t;
#define gfp_t int

/* What tests set and observe. */
extern struct kernel {
	int failing_allocation; /* counts down; the one that takes it to 0 fails */
	int resources; /* allocations, mappings and handlers that have not been given back */
	int msix_vectors; /* the most on offer */
	bool has_msi;
	void (*on_write_barrier)(void);
	void (*on_read_barrier)(void);
	struct work_struct *pending_work;
	char log[1024];
} kernel;

bool kernel_acquire(void);
void *kernel_alloc(size_t size);
void kernel_free(void *memory);
void kernel_log(const void *source, const char *format, ...);
void kernel_barrier(void (*hook)(void));

#define __iomem
#define ____cacheline_aligned_in_smp
#define likely(x) (x)
#define unlikely(x) (x)
#define static_assert _Static_assert
#define IS_ENABLED(CONFIG_option) (CONFIG_option)
#define CONFIG_64BIT (sizeof(long) == 8)
#define U16_MAX UINT16_MAX
#define U64_MAX UINT64_MAX
#define SZ_2K 2048
#define SZ_4K 4096

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define struct_size(pointer, array, n) (sizeof(*(pointer)) + (n) * sizeof((pointer)->array[0]))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define min_t(type, a, b) ((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))
#define ALIGN(n, unit) (DIV_ROUND_UP(n, unit) * (unit))
#define rounddown_pow_of_two(n) (1 << (31 - __builtin_clz(n)))
#define lower_32_bits(n) ((u32)(n))
#define upper_32_bits(n) ((u32)((n) >> 32))

#define ERR_PTR(err) ((void *)(long)(err))
#define PTR_ERR(pointer) ((long)(pointer))
#define IS_ERR(pointer) ((unsigned long)(pointer) >= -4095UL)

#define BIT(n) (1UL << (n))
#define DECLARE_BITMAP(name, bits) unsigned long name[(bits) / 64]
#define test_bit(n, map) ((map)[(n) / 64] >> ((n) % 64) & 1)
#define assign_bit(n, map, value) ((map)[(n) / 64] ^= (test_bit(n, map) ^ (value)) << ((n) % 64))
#define for_each_set_bit(n, map, bits) for (n = 0; (n = find_next_bit(map, bits, n)) < (bits); n++)
u32 find_next_bit(const unsigned long *map, u32 bits, u32 from);

#define FIELD_GET(mask, word) (((word) & (mask)) >> __builtin_ctz(mask))
#define le32_get_bits(word, mask) FIELD_GET(mask, le32toh(word))
/* Unlike the kernel's, this fails the test if the value does not fit. */
u32 FIELD_PREP(u32 mask, u32 value);

#define cpu_to_le16 htole16
#define cpu_to_le32 htole32
#define cpu_to_le64 htole64
#define le32_to_cpu le32toh
#define le64_to_cpu le64toh
#define get_unaligned_le16(pointer) le16toh(*(const u16 *)(pointer))
#define get_unaligned_le32(pointer) le32toh(*(const u32 *)(pointer))
#define put_unaligned_le16(value, pointer) (*(u16 *)(pointer) = htole16(value))
#define put_unaligned_le32(value, pointer) (*(u32 *)(pointer) = htole32(value))

#define READ_ONCE(x) (x)
#define WRITE_ONCE(x, value) ((x) = (value))
#define smp_load_acquire(pointer) (*(pointer)) /* one thread needs no ordering */
#define smp_store_release(pointer, value) (*(pointer) = (value)) /* nor here */
#define mb() ((void)0) /* nor here */
#define dma_wmb() kernel_barrier(kernel.on_write_barrier) /* the device may look now */
#define dma_rmb() kernel_barrier(kernel.on_read_barrier) /* or still be writing */

#define spinlock_t bool
void spin_set(bool *lock, bool held);
#define spin_lock_irqsave(lock, flags) ((flags) = true, spin_set(lock, true))
#define spin_unlock_irqrestore(lock, flags) spin_set(lock, !(flags))
#define lockdep_assert_held(lock) assert_true(*(lock))

#define atomic_t u32
#define atomic_set(atomic, value) (*(atomic) = (value))
#define atomic_or(bits, atomic) (*(atomic) |= (bits))
#define atomic_xchg(atomic, value) __atomic_exchange_n(atomic, value, __ATOMIC_RELAXED)

struct u64_stats_sync {
};
#define u64_stats_t u64
#define u64_stats_update_begin(sync) ((void)(sync))
#define u64_stats_update_end(sync) ((void)(sync))
#define u64_stats_add(counter, amount) (*(counter) += (amount))

struct list_head {
};
struct notifier_block {
};
struct work_struct {
};
#define schedule_work(work) (kernel.pending_work = (work))

#define dev_err kernel_log
#define dev_err_ratelimited kernel_log

enum {
	GFP_KERNEL,
	GFP_ATOMIC,
	__GFP_NOWARN,
	NUMA_NO_NODE
};
#define kvzalloc(size, gfp) kernel_alloc(size)
#define kvcalloc(n, size, gfp) kernel_alloc((n) * (size))
#define kvfree kernel_free

/* A page is its own memory, and a DMA address is a pointer. */
struct page;
#define PAGE_SIZE 4096
#define page_address(page) ((void *)(page))
#define offset_in_page(pointer) ((uintptr_t)(pointer) % PAGE_SIZE)
#define virt_to_page(pointer) ((struct page *)((uintptr_t)(pointer) - offset_in_page(pointer)))

struct device {
};
enum dma_data_direction {
	DMA_TO_DEVICE,
	DMA_FROM_DEVICE
};
void *dma_alloc_coherent(struct device *dev, size_t size, dma_addr_t *dma, gfp_t gfp);
void dma_free_coherent(struct device *dev, size_t size, void *memory, dma_addr_t dma);
#define dma_map_page(dev, page, offset, len, dir) \
	(kernel_acquire() ? (uintptr_t)(page) + (offset) : 0)
#define dma_mapping_error(dev, dma) ((dev) && !(dma))
#define dma_unmap_page(dev, dma, len, dir) (kernel.resources--)
#define dma_sync_single_range_for_cpu(dev, dma, offset, len, dir) ((void)(len))

/* host.c is behind these. */
u32 readl(const void *address);
void writel(u32 value, void *address);

enum {
	PCI_IRQ_INTX = 1,
	PCI_IRQ_MSI = 2,
	PCI_IRQ_MSIX = 4
};

struct pci_dev {
	struct device dev;
	unsigned int irq_type;
};

#define PCI_POSSIBLE_ERROR(value) ((value) == UINT32_MAX)
#define pci_dev_msi_enabled(pdev) ((pdev)->irq_type != PCI_IRQ_INTX)
#define pci_irq_vector(pdev, index) (index)
int pci_alloc_irq_vectors(struct pci_dev *pdev, int least, int most, unsigned int types);

enum irqreturn {
	IRQ_NONE,
	IRQ_HANDLED
};
#define irqreturn_t enum irqreturn
#define IRQF_SHARED 1
int request_irq(int irq, irqreturn_t (*handler)(int, void *), int flags, const char *name,
		void *data);
void free_irq(int irq, void *data);
irqreturn_t kernel_interrupt(int irq);

#endif
