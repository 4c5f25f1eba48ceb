// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Socket buffers and transmit queues, in their plainest form. */

struct stack stack;

struct sk_buff *napi_build_skb(void *head, u32 size)
{
	struct sk_buff *skb = kernel_alloc(sizeof(*skb));

	if (skb)
		*skb = (struct sk_buff){ .head = head, .data = head };
	return skb;
}

static void skb_free_data(struct sk_buff *skb)
{
	kernel_free(skb->recycles ? skb->head - POOL_OFFSET : skb->head);
	while (skb->info.nr_frags)
		kernel_free(skb->info.frags[--skb->info.nr_frags].page);
}

void dev_kfree_skb(struct sk_buff *skb)
{
	if (!skb)
		return;

	skb_free_data(skb);
	kernel_free(skb);
}

void skb_add_rx_frag(struct sk_buff *skb, int i, struct page *page, u32 offset, u32 size,
		     u32 truesize)
{
	assert_in_range(i, 0, MAX_SKB_FRAGS - 1);
	skb->info.frags[i] = (struct skb_frag){ page, offset, size };
	skb->info.nr_frags = i + 1;
	skb->len += size;
	skb->data_len += size;
}

int skb_copy_bits(const struct sk_buff *skb, int offset, void *to, u32 len)
{
	u32 done = min_t(u32, len, skb_headlen(skb));

	assert_int_equal(offset, 0);
	memcpy(to, skb->data, done);
	for (const struct skb_frag *frag = skb->info.frags; done < len; frag++) {
		u32 part = min_t(u32, len - done, frag->size);

		memcpy(to + done, page_address(frag->page) + frag->offset, part);
		done += part;
	}
	return 0;
}

int skb_linearize(struct sk_buff *skb)
{
	u8 *linear = kernel_alloc(skb->len);

	if (!linear)
		return -ENOMEM;

	skb_copy_bits(skb, 0, linear, skb->len);
	skb_free_data(skb);
	skb->head = linear;
	skb->data = linear;
	skb->data_len = 0;
	return 0;
}

static u16 pseudo_header_sum(const void *addresses, size_t size, u16 len)
{
	const u16 *words = addresses;
	u32 sum = htons(IPPROTO_TCP) + htons(len);

	for (size_t i = 0; i < size / sizeof(*words); i++)
		sum += words[i];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum;
}

__sum16 tcp_v4_check(u16 len, __be32 source, __be32 destination, u32 base)
{
	__be32 addresses[] = { source, destination };

	return ~pseudo_header_sum(addresses, sizeof(addresses), len);
}

void tcp_v6_gso_csum_prep(struct sk_buff *skb)
{
	struct ipv6hdr *ip = ipv6_hdr(skb);

	ip->payload_len = 0;
	tcp_hdr(skb)->check = pseudo_header_sum(&ip->saddr, 2 * sizeof(ip->saddr), 0);
}

void stack_stop_queues(struct net_device *netdev, bool stopped)
{
	for (size_t i = 0; i < ARRAY_SIZE(netdev->queues); i++)
		netdev->queues[i].stopped = stopped;
}

void netif_txq_completed_wake(struct netdev_queue *queue, u32 packets, u32 bytes, u32 room,
			      u32 wake_room)
{
	assert_in_range(bytes, 0, queue->bytes_in_flight);
	queue->bytes_in_flight -= bytes;
	if (packets && room >= wake_room)
		queue->stopped = false;
}

void napi_gro_receive(struct napi_struct *napi, struct sk_buff *skb)
{
	assert_true(skb->recycles);
	dev_kfree_skb(stack.received);
	stack.received = skb;
	stack.nreceived++;
}
