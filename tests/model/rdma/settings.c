// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "common/fields.h"
#include "pci.h"
#include "port.h"
#include "settings.h"

static const char *const completion_modes[] = {
	[COMPLETIONS_AT_ONCE] = "at_once",
	[COMPLETIONS_HELD] = "held",
	[COMPLETIONS_HELD_PAST_ARM] = "held_past_arm",
	NULL,
};

#define SETTING(member) FIELD(struct settings, member)

static const struct field behaviours[] = {
	NAMED_FIELD(struct settings, completions, completion_modes),
	SETTING(version),
	SETTING(roce),
	SETTING(pedantic),
	SETTING(physical_ids),
	SETTING(reuse_handles),
	SETTING(stray_interrupts),
	SETTING(no_cookie),
	SETTING(poll_limit),
	SETTING(late_slots),
	SETTING(lazy_flush),
	SETTING(no_last_wqe),
	SETTING(no_header_type),
	SETTING(early_lkey_check),
	SETTING(early_rkey_check),
	SETTING(long_datagram_fails),
	SETTING(reply_delay_ms),
	{},
};

static const struct field port_attributes[] = {
	SETTING(port.max_mtu),	   SETTING(port.active_mtu),   SETTING(port.active_width),
	SETTING(port.gid_tbl_len), SETTING(port.pkey_tbl_len), {},
};

#define CAP(member) FIELD(struct pvrdma_device_caps, member)

static const struct field capabilities[] = {
	CAP(fw_ver),
	CAP(node_guid),
	CAP(sys_image_guid),
	CAP(max_mr_size),
	CAP(page_size_cap),
	CAP(atomic_arg_sizes),
	CAP(ex_comp_mask),
	CAP(device_cap_flags2),
	CAP(max_fa_bit_boundary),
	CAP(log_max_atomic_inline_arg),
	CAP(vendor_id),
	CAP(vendor_part_id),
	CAP(hw_ver),
	CAP(max_qp),
	CAP(max_qp_wr),
	CAP(device_cap_flags),
	CAP(max_sge),
	CAP(max_sge_rd),
	CAP(max_cq),
	CAP(max_cqe),
	CAP(max_mr),
	CAP(max_pd),
	CAP(max_qp_rd_atom),
	CAP(max_ee_rd_atom),
	CAP(max_res_rd_atom),
	CAP(max_qp_init_rd_atom),
	CAP(max_ee_init_rd_atom),
	CAP(max_ee),
	CAP(max_rdd),
	CAP(max_mw),
	CAP(max_raw_ipv6_qp),
	CAP(max_raw_ethy_qp),
	CAP(max_mcast_grp),
	CAP(max_mcast_qp_attach),
	CAP(max_total_mcast_qp_attach),
	CAP(max_ah),
	CAP(max_fmr),
	CAP(max_map_per_fmr),
	CAP(max_srq),
	CAP(max_srq_wr),
	CAP(max_srq_sge),
	CAP(max_uar),
	CAP(gid_tbl_len),
	CAP(max_pkeys),
	CAP(local_ca_ack_delay),
	CAP(phys_port_cnt),
	CAP(mode),
	CAP(atomic_ops),
	CAP(bmme_flags),
	CAP(gid_types),
	CAP(max_fast_reg_page_list_len),
	{},
};

static const struct pvrdma_device_caps default_caps = {
	/* As the one report from ESXi has them: docs/abi/pvrdma-device.md, 9. */
	.fw_ver = 3ULL << 32,
	.vendor_id = 0x15ad,
	.hw_ver = 1,
	.max_mr_size = UINT32_MAX,
	.page_size_cap = 0xc,
	.max_qp = 32768,
	.max_cq = 4096,
	.max_mr = 262144,
	.max_qp_wr = 1024,
	.max_sge = 16,
	.max_sge_rd = 16,
	.max_cqe = 262144,
	.phys_port_cnt = 1,
	.bmme_flags = PVRDMA_BMME_FLAG_LOCAL_INV | PVRDMA_BMME_FLAG_REMOTE_INV |
		      PVRDMA_BMME_FLAG_FAST_REG_WR,

	/* That report does not show these. */
	.vendor_part_id = PCI_DEVICE_ID_VMWARE_PVRDMA,
	.max_pd = 4096,
	.max_ah = 1048576,
	.max_qp_rd_atom = 16,
	.max_qp_init_rd_atom = 16,
	.local_ca_ack_delay = 5,
	.max_srq = 4096,
	.max_srq_wr = 1024,
	.max_srq_sge = 16,
	.max_uar = UAR_PAGES,
	.gid_tbl_len = 32,
	.max_pkeys = 1,
	.atomic_ops = PVRDMA_ATOMIC_OP_COMP_SWAP | PVRDMA_ATOMIC_OP_FETCH_ADD,
	.max_fast_reg_page_list_len = PVRDMA_MAX_FAST_REG_PAGES,
};

static void derive_caps(struct settings *settings, const uint8_t *mac)
{
	const uint8_t guid[] = { mac[0], mac[1], mac[2], 0, 0, mac[3], mac[4], mac[5] };
	struct pvrdma_device_caps *caps = &settings->caps;

	*caps = default_caps;
	memcpy(&caps->node_guid, guid, sizeof(guid));
	caps->gid_types = settings->roce == 1 ? PVRDMA_GID_TYPE_FLAG_ROCE_V1 :
						PVRDMA_GID_TYPE_FLAG_ROCE_V2;
	if (settings->version < PVRDMA_ROCEV2_VERSION) {
		caps->max_sge_rd = 0;
		caps->max_fast_reg_page_list_len = 0;
	}
}

static bool is_setting(const char *name)
{
	return field_find(behaviours, name) || field_find(capabilities, name) ||
	       field_find(port_attributes, name);
}

static const char *parse(const struct field *fields, void *base, json_object *object)
{
	if (!object)
		return NULL;
	json_object_object_foreach(object, name, value) {
		const struct field *field = field_find(fields, name);

		if (!is_setting(name))
			return failure("there is no setting \"%s\"", name);
		if (field && !field_parse(field, base, value))
			return failure("%s cannot be %s", name, json_object_to_json_string(value));
	}
	return NULL;
}

const char *settings_parse(struct settings *settings, const uint8_t *mac, json_object *object)
{
	const char *problem;

	*settings = (struct settings){ .version = PVRDMA_VERSION };
	problem = parse(behaviours, settings, object);
	if (problem)
		return problem;
	if (settings->roce > 2)
		return failure("roce must be 1 or 2");
	if (!settings->roce)
		settings->roce = settings->version < PVRDMA_ROCEV2_VERSION ? 1 : 2;

	derive_caps(settings, mac);
	problem = parse(capabilities, &settings->caps, object);
	if (problem)
		return problem;

	settings->port = port_default_attr(&settings->caps);
	return parse(port_attributes, settings, object);
}
