// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Counts what the driver acquires, and fails any one acquisition on request. */

#define MAX_IRQS 32

struct kernel kernel;

static struct {
	irqreturn_t (*handler)(int irq, void *data);
	void *data;
} irqs[MAX_IRQS];

bool kernel_acquire(void)
{
	if (kernel.failing_allocation && !--kernel.failing_allocation)
		return false;

	kernel.resources++;
	return true;
}

void *kernel_alloc(size_t size)
{
	return kernel_acquire() ? calloc(1, size) : NULL;
}

void kernel_free(void *memory)
{
	kernel.resources--;
	free(memory);
}

void kernel_log(const void *source, const char *format, ...)
{
	size_t used = strlen(kernel.log);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(kernel.log + used, sizeof(kernel.log) - used, format, arguments);
	va_end(arguments);
}

void kernel_barrier(void (*hook)(void))
{
	if (hook)
		hook();
}

u32 find_next_bit(const unsigned long *map, u32 bits, u32 from)
{
	while (from < bits && !test_bit(from, map))
		from++;
	return from;
}

u32 FIELD_PREP(u32 mask, u32 value)
{
	assert_in_range(value, 0, FIELD_GET(mask, mask));
	return value << __builtin_ctz(mask);
}

void spin_set(bool *lock, bool held)
{
	assert_int_not_equal(*lock, held);
	*lock = held;
}

void *dma_alloc_coherent(struct device *dev, size_t size, dma_addr_t *dma, gfp_t gfp)
{
	void *memory = NULL;

	if (!kernel_acquire())
		return NULL;

	assert_int_equal(posix_memalign(&memory, PAGE_SIZE, size), 0);
	*dma = (uintptr_t)memory;
	return memset(memory, 0, size);
}

void dma_free_coherent(struct device *dev, size_t size, void *memory, dma_addr_t dma)
{
	assert_int_equal(dma, (uintptr_t)memory);
	kernel_free(memory);
}

int pci_alloc_irq_vectors(struct pci_dev *pdev, int least, int most, unsigned int types)
{
	if ((types & PCI_IRQ_MSIX) && kernel.msix_vectors >= least) {
		pdev->irq_type = PCI_IRQ_MSIX;
		return min_t(int, most, kernel.msix_vectors);
	}
	if ((types & PCI_IRQ_MSI) && kernel.has_msi) {
		pdev->irq_type = PCI_IRQ_MSI;
		return most;
	}
	pdev->irq_type = PCI_IRQ_INTX;
	return types & PCI_IRQ_INTX ? 1 : -ENOSPC;
}

int request_irq(int irq, irqreturn_t (*handler)(int, void *), int flags, const char *name,
		void *data)
{
	if (!kernel_acquire())
		return -ENOMEM;

	assert_null(irqs[irq].handler);
	irqs[irq].handler = handler;
	irqs[irq].data = data;
	return 0;
}

void free_irq(int irq, void *data)
{
	assert_ptr_equal(irqs[irq].data, data);
	memset(&irqs[irq], 0, sizeof(irqs[irq]));
	kernel.resources--;
}

irqreturn_t kernel_interrupt(int irq)
{
	assert_non_null(irqs[irq].handler);
	return irqs[irq].handler(irq, irqs[irq].data);
}
