"""The module can come and go without leaving anything behind."""

from harness.workloads import cost_of, rping


def test_load_traffic_unload_again_and_again(unloaded, stack, effort):
    cluster = unloaded
    for _ in range(4 * effort):
        cluster.run_on_both(stack.load_command())
        cluster.links_up()
        with cost_of(cluster, cluster.client) as cost:
            rping(cluster)
        assert cost.messages
        cluster.run_on_both("rmmod vmw_pvrdma; rmmod vmxnet3")

        # The model complains of whatever is still alive when the driver resets it.
        assert not cluster.take_problems()
        for guest in cluster.guests:
            status = cluster.status(guest)
            assert not status["active"]
            assert not any(status["objects"].values())
