// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/vfio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "log.h"
#include "loop.h"
#include "vfio_user.h"

#define MAX_FDS 8
#define MAX_TRANSFER 4096
#define CAPABILITIES "{\"capabilities\":{\"max_msg_fds\":8,\"max_data_xfer_size\":4096}}"

enum message_type {
	MESSAGE_VERSION = 1,
	MESSAGE_DMA_MAP = 2,
	MESSAGE_DMA_UNMAP = 3,
	MESSAGE_DEVICE_INFO = 4,
	MESSAGE_REGION_INFO = 5,
	MESSAGE_IRQ_INFO = 7,
	MESSAGE_SET_IRQS = 8,
	MESSAGE_REGION_READ = 9,
	MESSAGE_REGION_WRITE = 10,
	MESSAGE_RESET = 13,
};

enum message_flag {
	FLAG_REPLY = 1 << 0,
	FLAG_NO_REPLY = 1 << 4,
	FLAG_ERROR = 1 << 5,
};

struct header {
	uint16_t id;
	uint16_t type;
	uint32_t size;
	uint32_t flags;
	uint32_t error;
};

/* A request is turned into its reply in place. */
struct message {
	struct header header;
	union {
		struct {
			uint16_t major, minor;
			char capabilities[sizeof(CAPABILITIES)];
		} version;
		struct {
			uint32_t argsz, flags;
			uint64_t offset, address, size;
		} map;
		struct {
			uint32_t argsz, flags;
			uint64_t address, size;
		} unmap;
		struct {
			uint32_t argsz, flags, nregions, nirqs;
		} device;
		struct {
			uint32_t argsz, flags, index, start, count;
		} irqs;
		struct {
			uint64_t offset;
			uint32_t region, count;
			uint8_t data[MAX_TRANSFER];
		} access;
		struct vfio_region_info region;
		struct vfio_irq_info irq;
	};
};

struct server {
	struct function *function;
	struct watch listener;
	struct watch client;
	uint8_t input[sizeof(struct message)];
	size_t input_size;
	int fds[MAX_FDS];
	unsigned int nfds;
};

static void reply_with(struct message *message, size_t payload_size)
{
	message->header.size = sizeof(message->header) + payload_size;
}

static int agree_version(struct message *message)
{
	message->version.minor = 0;
	strcpy(message->version.capabilities, CAPABILITIES);
	reply_with(message, sizeof(message->version.major) + sizeof(message->version.minor) +
				    sizeof(CAPABILITIES));
	return message->version.major ? ENOTSUP : 0;
}

/* What comes without a descriptor is ROM or another device's memory, and no place for DMA. */
static int map_memory(struct server *server, struct message *message, unsigned int nfds)
{
	reply_with(message, 0);
	if (!nfds)
		return 0;
	return ram_map(&server->function->ram, message->map.address, message->map.size,
		       server->fds[0], message->map.offset);
}

static int unmap_memory(struct function *function, struct message *message)
{
	bool all = message->unmap.flags & VFIO_DMA_UNMAP_FLAG_ALL;

	ram_unmap(&function->ram, message->unmap.address, all ? UINT64_MAX : message->unmap.size);
	return 0;
}

static int describe_device(struct message *message)
{
	message->device.argsz = sizeof(message->device);
	message->device.flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
	message->device.nregions = VFIO_PCI_NUM_REGIONS;
	message->device.nirqs = VFIO_PCI_NUM_IRQS;
	reply_with(message, sizeof(message->device));
	return 0;
}

static int describe_region(const struct function *function, struct message *message)
{
	uint32_t index = message->region.index;
	uint64_t size = function_region_size(function, index);

	message->region = (struct vfio_region_info){
		.argsz = sizeof(message->region),
		.flags = size ? VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE : 0,
		.index = index,
		.size = size,
	};
	reply_with(message, sizeof(message->region));
	return 0;
}

static uint32_t offered(const struct vectors *vectors, uint32_t type)
{
	return type < VECTOR_TYPES ? vectors->offered[type] : 0;
}

static int describe_irq(const struct vectors *vectors, struct message *message)
{
	struct vfio_irq_info *info = &message->irq;

	info->argsz = sizeof(*info);
	info->flags = VFIO_IRQ_INFO_EVENTFD;
	if (info->index == VFIO_PCI_INTX_IRQ_INDEX)
		info->flags |= VFIO_IRQ_INFO_MASKABLE | VFIO_IRQ_INFO_AUTOMASKED;
	info->count = offered(vectors, info->index);
	/* QEMU warns unless there is an error interrupt. It is never sent. */
	if (info->index == VFIO_PCI_ERR_IRQ_INDEX)
		info->count = 1;
	reply_with(message, sizeof(*info));
	return 0;
}

static void mask_intx(struct function *function, bool masked)
{
	function->vectors.intx_masked = masked;
	if (!masked)
		function->kind->intx_unmasked(function);
}

static int set_irqs(struct server *server, struct message *message, unsigned int nfds)
{
	uint32_t flags = message->irqs.flags, start = message->irqs.start;
	uint32_t count = message->irqs.count, type = message->irqs.index;
	struct vectors *vectors = &server->function->vectors;

	reply_with(message, 0);
	if (!offered(vectors, type))
		return 0;
	if ((uint64_t)start + count > offered(vectors, type))
		return EINVAL;

	if (!(flags & VFIO_IRQ_SET_ACTION_TRIGGER)) {
		if (flags & VFIO_IRQ_SET_DATA_NONE)
			mask_intx(server->function, flags & VFIO_IRQ_SET_ACTION_MASK);
	} else if (flags & VFIO_IRQ_SET_DATA_EVENTFD) {
		for (uint32_t i = 0; i < count; i++)
			vector_connect(vectors, type, start + i,
				       i < nfds ? dup(server->fds[i]) : -1);
	} else if (!count) {
		vectors_disconnect(vectors, type);
	}
	return 0;
}

static int access_region(struct function *function, struct message *message)
{
	uint32_t region = message->access.region, count = message->access.count;
	uint64_t offset = message->access.offset, size = function_region_size(function, region);
	size_t fixed_size = sizeof(message->access) - MAX_TRANSFER;

	if (count > MAX_TRANSFER || offset > size || count > size - offset)
		return EINVAL;

	if (message->header.type == MESSAGE_REGION_READ) {
		function_read(function, region, offset, message->access.data, count);
		reply_with(message, fixed_size + count);
	} else {
		function_write(function, region, offset, message->access.data, count);
		reply_with(message, fixed_size);
	}
	return 0;
}

static int execute(struct server *server, struct message *message, unsigned int nfds)
{
	switch (message->header.type) {
	case MESSAGE_VERSION:
		return agree_version(message);
	case MESSAGE_DMA_MAP:
		return map_memory(server, message, nfds);
	case MESSAGE_DMA_UNMAP:
		return unmap_memory(server->function, message);
	case MESSAGE_DEVICE_INFO:
		return describe_device(message);
	case MESSAGE_REGION_INFO:
		return describe_region(server->function, message);
	case MESSAGE_IRQ_INFO:
		return describe_irq(&server->function->vectors, message);
	case MESSAGE_SET_IRQS:
		return set_irqs(server, message, nfds);
	case MESSAGE_REGION_READ:
	case MESSAGE_REGION_WRITE:
		return access_region(server->function, message);
	case MESSAGE_RESET:
		server->function->kind->reset(server->function);
		return 0;
	default:
		return ENOTSUP;
	}
}

static void close_fds(struct server *server)
{
	while (server->nfds)
		close(server->fds[--server->nfds]);
}

static bool answer(struct server *server, struct message *message)
{
	struct header *header = &message->header;
	/* A read ends where descriptors are attached, so they belong to its last message. */
	bool has_fds = !server->input_size;

	header->error = execute(server, message, has_fds ? server->nfds : 0);
	if (has_fds)
		close_fds(server);
	if (header->flags & FLAG_NO_REPLY)
		return true;

	header->flags = FLAG_REPLY;
	if (header->error) {
		header->flags |= FLAG_ERROR;
		reply_with(message, 0);
	}
	return write(server->client.fd, message, header->size) == header->size;
}

static bool answer_all(struct server *server)
{
	static struct message message;

	while (server->input_size >= sizeof(message.header)) {
		size_t size;

		memcpy(&message.header, server->input, sizeof(message.header));
		size = message.header.size;
		if (size < sizeof(message.header) || size > sizeof(message))
			return false;
		if (size > server->input_size)
			break;

		memcpy(&message, server->input, size);
		server->input_size -= size;
		memmove(server->input, server->input + size, server->input_size);
		if (!answer(server, &message))
			return false;
	}
	return true;
}

static bool receive(struct server *server)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(server->fds))];
	} control;
	struct iovec room = { server->input + server->input_size,
			      sizeof(server->input) - server->input_size };
	struct msghdr request = {
		.msg_iov = &room,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t size = recvmsg(server->client.fd, &request, 0);

	if (size <= 0)
		return false;
	server->input_size += size;
	if (request.msg_controllen && control.header.cmsg_type == SCM_RIGHTS) {
		close_fds(server);
		server->nfds = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(server->fds, CMSG_DATA(&control.header), server->nfds * sizeof(int));
	}
	return true;
}

static void disconnect(struct server *server)
{
	log_note(server->function, "QEMU left");
	watch_close(&server->client);
	close_fds(server);
	server->input_size = 0;
	server->function->kind->reset(server->function);
	for (uint32_t type = 0; type < VECTOR_TYPES; type++)
		vectors_disconnect(&server->function->vectors, type);
	ram_unmap(&server->function->ram, 0, UINT64_MAX);
}

static void client_readable(struct watch *client)
{
	struct server *server = container_of(client, struct server, client);

	if (!receive(server) || !answer_all(server))
		disconnect(server);
}

static void client_arrived(struct watch *listener)
{
	struct server *server = container_of(listener, struct server, listener);
	int fd = accept(listener->fd, NULL, NULL);

	if (fd < 0)
		return;
	if (server->client.fd >= 0)
		close(fd);
	else
		watch_start(&server->client, fd, client_readable);
}

void vfio_user_serve(struct function *function, const char *path)
{
	struct server *server = zalloc(1, sizeof(*server));

	server->function = function;
	server->client.fd = -1;
	watch_listen(&server->listener, path, client_arrived);
}
