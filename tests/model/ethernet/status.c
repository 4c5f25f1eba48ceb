// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "coalesce.h"
#include "nic.h"
#include "status.h"
#include "tx_ring.h"
#include "wake.h"

const struct field tx_stats_fields[] = {
	FIELD(struct UPT1_TxStats, TSOPktsTxOK),
	FIELD(struct UPT1_TxStats, TSOBytesTxOK),
	FIELD(struct UPT1_TxStats, ucastPktsTxOK),
	FIELD(struct UPT1_TxStats, ucastBytesTxOK),
	FIELD(struct UPT1_TxStats, mcastPktsTxOK),
	FIELD(struct UPT1_TxStats, mcastBytesTxOK),
	FIELD(struct UPT1_TxStats, bcastPktsTxOK),
	FIELD(struct UPT1_TxStats, bcastBytesTxOK),
	FIELD(struct UPT1_TxStats, pktsTxError),
	FIELD(struct UPT1_TxStats, pktsTxDiscard),
	{},
};

const struct field rx_stats_fields[] = {
	FIELD(struct UPT1_RxStats, LROPktsRxOK),
	FIELD(struct UPT1_RxStats, LROBytesRxOK),
	FIELD(struct UPT1_RxStats, ucastPktsRxOK),
	FIELD(struct UPT1_RxStats, ucastBytesRxOK),
	FIELD(struct UPT1_RxStats, mcastPktsRxOK),
	FIELD(struct UPT1_RxStats, mcastBytesRxOK),
	FIELD(struct UPT1_RxStats, bcastPktsRxOK),
	FIELD(struct UPT1_RxStats, bcastBytesRxOK),
	FIELD(struct UPT1_RxStats, pktsRxOutOfBuf),
	FIELD(struct UPT1_RxStats, pktsRxError),
	{},
};

static const struct field exit_fields[] = {
	FIELD(struct nic_exits, total),	      FIELD(struct nic_exits, mask),
	FIELD(struct nic_exits, tx_doorbell), FIELD(struct nic_exits, rx_doorbell),
	FIELD(struct nic_exits, command),     {},
};

static const struct field counter_fields[] = {
	FIELD(struct nic_counters, activations),
	FIELD(struct nic_counters, refusals),
	FIELD(struct nic_counters, interrupts),
	FIELD(struct nic_counters, wakeups),
	FIELD(struct nic_counters, stranded),
	FIELD(struct nic_counters, tx_packets),
	FIELD(struct nic_counters, tx_checksum),
	FIELD(struct nic_counters, tx_tso),
	FIELD(struct nic_counters, tx_tunnel_checksum),
	FIELD(struct nic_counters, tx_tunnel_tso),
	FIELD(struct nic_counters, tx_tagged),
	FIELD(struct nic_counters, tx_from_slot),
	FIELD(struct nic_counters, tx_polled),
	FIELD(struct nic_counters, tx_too_long),
	FIELD(struct nic_counters, rx_packets),
	FIELD(struct nic_counters, rx_data_ring),
	FIELD(struct nic_counters, rx_merged),
	FIELD(struct nic_counters, rx_type4),
	FIELD(struct nic_counters, rx_inner),
	FIELD(struct nic_counters, rx_verified),
	FIELD(struct nic_counters, rx_hashed),
	FIELD(struct nic_counters, rx_untagged),
	FIELD(struct nic_counters, rx_filtered),
	FIELD(struct nic_counters, rx_no_buffer),
	FIELD(struct nic_counters, rx_skipped),
	FIELD(struct nic_counters, rx_empty),
	{},
};

static const struct field driver_fields[] = {
	FIELD(struct Vmxnet3_DriverInfo, version),
	FIELD(struct Vmxnet3_DriverInfo, gos),
	{},
};

static const struct field misc_fields[] = {
	FIELD(struct Vmxnet3_MiscConf, uptFeatures), FIELD(struct Vmxnet3_MiscConf, ddPA),
	FIELD(struct Vmxnet3_MiscConf, ddLen),	     FIELD(struct Vmxnet3_MiscConf, mtu),
	FIELD(struct Vmxnet3_MiscConf, maxNumRxSG),  FIELD(struct Vmxnet3_MiscConf, numTxQueues),
	FIELD(struct Vmxnet3_MiscConf, numRxQueues), {},
};

static const struct field tx_fields[] = {
	FIELD(struct Vmxnet3_TxQueueConf, txRingSize),
	FIELD(struct Vmxnet3_TxQueueConf, txDataRingDescSize),
	FIELD(struct Vmxnet3_TxQueueConf, ddPA),
	FIELD(struct Vmxnet3_TxQueueConf, ddLen),
	FIELD(struct Vmxnet3_TxQueueConf, intrIdx),
	{},
};

static const struct field rx_fields[] = {
	FIELD(struct Vmxnet3_RxQueueConf, rxDataRingDescSize),
	FIELD(struct Vmxnet3_RxQueueConf, ddPA),
	FIELD(struct Vmxnet3_RxQueueConf, ddLen),
	FIELD(struct Vmxnet3_RxQueueConf, intrIdx),
	{},
};

void nic_describe_features(json_object *object, struct nic *nic)
{
	put_number(object, "uptFeatures", nic->misc.uptFeatures);
}

static void describe_rx_conf(json_object *object, const struct Vmxnet3_RxQueueConf *conf)
{
	json_object *sizes = put_array(object, "rxRingSize");

	for (int ring = 0; ring < RX_RINGS; ring++)
		append_number(sizes, conf->rxRingSize[ring]);
	fields_write(object, rx_fields, conf);
}

void nic_describe_activation(json_object *object, struct nic *nic)
{
	json_object *config = put_object(object, "config");
	json_object *tx = put_array(object, "tx_queues"), *rx = put_array(object, "rx_queues");

	put_number(object, "revision", nic->revision);
	fields_write(config, driver_fields, &nic->misc.driverInfo);
	fields_write(config, misc_fields, &nic->misc);
	intr_describe(put_object(object, "interrupts"), nic);
	filter_describe(put_object(object, "filter"), nic);
	rss_describe(put_object(object, "rss"), nic);
	for (int i = 0; i < nic->misc.numTxQueues; i++)
		fields_write(append_object(tx), tx_fields, &nic->tx[i].conf);
	for (int i = 0; i < nic->misc.numRxQueues; i++)
		describe_rx_conf(append_object(rx), &nic->rx[i].conf);
}

static json_object *element(json_object *object, const char *array, int index)
{
	return json_object_array_get_idx(json_object_object_get(object, array), index);
}

static void describe_tx_state(json_object *object, const struct tx_queue *queue)
{
	put_number(object, "packets", queue->packets);
	put_boolean(object, "stopped", queue->status.stopped);
	put_boolean(object, "polling", queue->polling);
	put_boolean(object, "waiting", nic_is_running(queue->nic) && tx_ring_has_packet(queue));
	fields_write(put_object(object, "stats"), tx_stats_fields, &queue->stats);
}

static void describe_rx_state(json_object *object, const struct rx_queue *queue)
{
	put_number(object, "packets", queue->packets);
	put_boolean(object, "stopped", queue->status.stopped);
	fields_write(put_object(object, "stats"), rx_stats_fields, &queue->stats);
}

void nic_describe(json_object *object, struct nic *nic)
{
	json_object *commands = put_object(object, "commands");

	for (uint32_t index = 0; index < NIC_COMMANDS; index++)
		put_number(commands, nic_command_name(index), nic->commands[index]);
	put_boolean(object, "active", nic->active);
	put_boolean(object, "ours", nic->ours);
	put_number(object, "faults", nic->orders.strikes);
	fields_write(put_object(object, "exits"), exit_fields, &nic->exits);
	fields_write(put_object(object, "counters"), counter_fields, &nic->counters);
	coalesce_describe(object, nic);
	wake_describe(put_object(object, "wake"), nic);

	nic_describe_activation(object, nic);
	for (int i = 0; i < nic->misc.numTxQueues; i++)
		describe_tx_state(element(object, "tx_queues", i), &nic->tx[i]);
	for (int i = 0; i < nic->misc.numRxQueues; i++)
		describe_rx_state(element(object, "rx_queues", i), &nic->rx[i]);
}
