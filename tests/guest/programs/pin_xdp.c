// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Assembles an XDP program from steps, and pins it for "ip link set DEV xdp pinned PATH".
 * The program takes its steps on UDP over IPv4, and passes all else untouched.
 *
 * Usage: pin_xdp PATH [untag] [reflect] [tag|mark] pass|drop|abort|invalid|tx|redirect=DEV
 *        pin_xdp PATH require-mark
 *
 * The second form makes a tc program, which drops such UDP unless XDP has marked it.
 */

#include <arpa/inet.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <net/if.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/check.h"

/* Offsets in an untagged frame, with no IP options. */
enum {
	ETHER_TYPE = 12,
	FRAGMENT = 20,
	PROTOCOL = 23,
	ADDRESSES = 26,
	PORTS = 34,
};

#define FRAGMENT_OFFSET 0x1fff
#define TAG_BYTES 4
#define MARK 0x4b52414d
#define UNKNOWN_VERDICT 99

/* Registers. Helpers leave the context's alone. */
enum {
	RESULT = BPF_REG_0,
	ARG1 = BPF_REG_1,
	ARG2 = BPF_REG_2,
	LEFT = BPF_REG_3,
	RIGHT = BPF_REG_4,
	CONTEXT = BPF_REG_6,
	DATA = BPF_REG_7,
};

/* Where a kind of program finds the packet's bounds in its context. */
struct kind {
	enum bpf_prog_type type;
	int meta, data, end;
	int pass, drop;
};

static const struct kind xdp = {
	.type = BPF_PROG_TYPE_XDP,
	.meta = offsetof(struct xdp_md, data_meta),
	.data = offsetof(struct xdp_md, data),
	.end = offsetof(struct xdp_md, data_end),
	.pass = XDP_PASS,
	.drop = XDP_ABORTED,
};

static const struct kind tc = {
	.type = BPF_PROG_TYPE_SCHED_CLS,
	.meta = offsetof(struct __sk_buff, data_meta),
	.data = offsetof(struct __sk_buff, data),
	.end = offsetof(struct __sk_buff, data_end),
	.pass = TC_ACT_OK,
	.drop = TC_ACT_SHOT,
};

static const struct kind *kind;
static struct bpf_insn program[256];
static unsigned int length;

static void emit(int code, int dst, int src, int offset, int immediate)
{
	CHECK(length < ARRAY_SIZE(program));
	program[length++] = (struct bpf_insn){ code, dst, src, offset, immediate };
}

static void set(int dst, int value)
{
	emit(BPF_ALU64 | BPF_MOV | BPF_K, dst, 0, 0, value);
}

static void load(int size, int dst, int base, int offset)
{
	emit(BPF_LDX | BPF_MEM | size, dst, base, offset, 0);
}

static void store(int size, int base, int offset, int src)
{
	emit(BPF_STX | BPF_MEM | size, base, src, offset, 0);
}

static void finish(int verdict)
{
	set(RESULT, verdict);
	emit(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void require_equal(int reg, int value, int verdict_otherwise)
{
	emit(BPF_JMP | BPF_JEQ | BPF_K, reg, 0, 2, value);
	finish(verdict_otherwise);
}

/* Points DATA at one bound in the context, and shows the verifier that bytes lie before another. */
static void require_bytes(int start, int end, int bytes, int verdict_otherwise)
{
	load(BPF_W, DATA, CONTEXT, start);
	load(BPF_W, RIGHT, CONTEXT, end);
	emit(BPF_ALU64 | BPF_MOV | BPF_X, LEFT, DATA, 0, 0);
	emit(BPF_ALU64 | BPF_ADD | BPF_K, LEFT, 0, 0, bytes);
	emit(BPF_JMP | BPF_JLE | BPF_X, LEFT, RIGHT, 2, 0);
	finish(verdict_otherwise);
}

static void find_headers(int bytes)
{
	require_bytes(kind->data, kind->end, bytes, kind->drop);
}

static void adjust(int helper, int delta)
{
	emit(BPF_ALU64 | BPF_MOV | BPF_X, ARG1, CONTEXT, 0, 0);
	set(ARG2, delta);
	emit(BPF_JMP | BPF_CALL, 0, 0, 0, helper);
	require_equal(RESULT, 0, kind->drop);
}

static void pass_all_but_udp(int tag_bytes)
{
	require_bytes(kind->data, kind->end, PORTS + tag_bytes, kind->pass);
	load(BPF_H, LEFT, DATA, ETHER_TYPE + tag_bytes);
	require_equal(LEFT, htons(ETH_P_IP), kind->pass);
	load(BPF_B, LEFT, DATA, PROTOCOL + tag_bytes);
	require_equal(LEFT, IPPROTO_UDP, kind->pass);
}

/* Swaps a field with its neighbour. That changes no checksum. */
static void swap(int offset, int bytes)
{
	for (int at = offset; at < offset + bytes; at += 2) {
		load(BPF_H, LEFT, DATA, at);
		load(BPF_H, RIGHT, DATA, at + bytes);
		store(BPF_H, DATA, at, RIGHT);
		store(BPF_H, DATA, at + bytes, LEFT);
	}
}

/* Makes a datagram its own echo. Only its first fragment has ports. */
static void reflect(void)
{
	unsigned int skip;

	find_headers(PORTS + 1);
	swap(0, ETH_ALEN);
	swap(ADDRESSES, 4);
	load(BPF_H, LEFT, DATA, FRAGMENT);
	skip = length;
	emit(BPF_JMP | BPF_JSET | BPF_K, LEFT, 0, 0, htons(FRAGMENT_OFFSET));
	find_headers(PORTS + 4);
	swap(PORTS, 2);
	program[skip].off = length - skip - 1;
}

static void move_word(int from, int to)
{
	load(BPF_W, LEFT, DATA, from);
	store(BPF_W, DATA, to, LEFT);
}

/* Grows the head by a tag of VLAN 0, which Linux takes for no VLAN. */
static void tag(void)
{
	adjust(BPF_FUNC_xdp_adjust_head, -TAG_BYTES);
	find_headers(ETHER_TYPE + TAG_BYTES);
	for (int at = 0; at < ETHER_TYPE; at += 4)
		move_word(at + TAG_BYTES, at);
	set(LEFT, htonl(ETH_P_8021Q << 16));
	store(BPF_W, DATA, ETHER_TYPE, LEFT);
}

static void untag(void)
{
	for (int at = ETHER_TYPE; at; at -= 4)
		move_word(at - TAG_BYTES, at);
	adjust(BPF_FUNC_xdp_adjust_head, TAG_BYTES);
}

static void mark(void)
{
	adjust(BPF_FUNC_xdp_adjust_meta, -4);
	require_bytes(kind->meta, kind->data, 4, kind->drop);
	set(LEFT, MARK);
	store(BPF_W, DATA, 0, LEFT);
}

static void require_mark(void)
{
	require_bytes(kind->meta, kind->data, 4, kind->drop);
	load(BPF_W, LEFT, DATA, 0);
	require_equal(LEFT, MARK, kind->drop);
	finish(kind->pass);
}

static void redirect(const char *netdev)
{
	set(ARG1, MUST(if_nametoindex(netdev)));
	set(ARG2, 0);
	emit(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_redirect);
	emit(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static const struct {
	const char *name;
	void (*assemble)(void);
	int verdict;
} steps[] = {
	{ "untag", .assemble = untag },
	{ "reflect", .assemble = reflect },
	{ "tag", .assemble = tag },
	{ "mark", .assemble = mark },
	{ "require-mark", .assemble = require_mark },
	{ "pass", .verdict = XDP_PASS },
	{ "drop", .verdict = XDP_DROP },
	{ "abort", .verdict = XDP_ABORTED },
	{ "invalid", .verdict = UNKNOWN_VERDICT },
	{ "tx", .verdict = XDP_TX },
};

static void add_step(const char *name)
{
	if (!strncmp(name, "redirect=", strlen("redirect="))) {
		redirect(strchr(name, '=') + 1);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		if (strcmp(name, steps[i].name))
			continue;
		if (steps[i].assemble)
			steps[i].assemble();
		else
			finish(steps[i].verdict);
		return;
	}
	error(1, 0, "no such step: %s", name);
}

static int load_program(void)
{
	static char log[1 << 16];
	static union bpf_attr request;
	int fd;

	request.prog_type = kind->type;
	request.insns = (uintptr_t)program;
	request.insn_cnt = length;
	request.license = (uintptr_t)"Dual BSD/GPL";
	request.log_buf = (uintptr_t)log;
	request.log_size = sizeof(log);
	request.log_level = 1;
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof(request));
	if (fd < 0)
		error(1, errno, "%sthe kernel refused the program", log);
	return fd;
}

static void pin(int fd, const char *path)
{
	static union bpf_attr request;

	request.pathname = (uintptr_t)path;
	request.bpf_fd = fd;
	CHECK(!unlink(path) || errno == ENOENT);
	CHECK(!syscall(SYS_bpf, BPF_OBJ_PIN, &request, sizeof(request)));
}

int main(int argc, char **argv)
{
	CHECK(argc >= 3);
	kind = strcmp(argv[2], "require-mark") ? &xdp : &tc;

	emit(BPF_ALU64 | BPF_MOV | BPF_X, CONTEXT, ARG1, 0, 0);
	pass_all_but_udp(strcmp(argv[2], "untag") ? 0 : TAG_BYTES);
	for (int i = 2; i < argc; i++)
		add_step(argv[i]);
	pin(load_program(), argv[1]);
	return 0;
}
