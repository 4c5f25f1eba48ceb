// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The command channel, against registers that give whatever answer a test has prepared. */

#include <kunit/test.h>

#include "dev/mbox.c"

struct fake {
	struct pvrdma_dev dev;
	struct pci_dev pdev;
	union pvrdma_cmd_req request_slot;
	union pvrdma_cmd_resp response_slot;
	union pvrdma_cmd_resp answer;
	u32 err;
	int nrequests;
};

u32 pvrdma_regs_request(struct pvrdma_dev *dev)
{
	struct fake *fake = container_of(dev, struct fake, dev);

	fake->nrequests++;
	fake->response_slot = fake->answer;
	pvrdma_mbox_interrupt(dev);
	return fake->err;
}

bool pvrdma_regs_present(struct pvrdma_dev *dev)
{
	return container_of(dev, struct fake, dev)->err != U32_MAX;
}

void pvrdma_dev_fail(struct pvrdma_dev *dev, const char *reason, ...)
{
	dev->state = PVRDMA_DEV_FAILED;
}

static int set_up(struct kunit *test)
{
	struct fake *fake = kunit_kzalloc(test, sizeof(*fake), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fake);
	fake->pdev.dev.init_name = "fake";
	fake->dev.pdev = &fake->pdev;
	fake->dev.state = PVRDMA_DEV_RUNNING;
	fake->dev.mbox.request.cpu = &fake->request_slot;
	fake->dev.mbox.response.cpu = &fake->response_slot;
	fake->answer.hdr.ack = cpu_to_le32(PVRDMA_CMD_FIRST_RESP + PVRDMA_CMD_CREATE_PD);
	mutex_init(&fake->dev.lock);
	init_completion(&fake->dev.mbox.interrupt);
	test->priv = fake;
	return 0;
}

static int create_pd(struct fake *fake)
{
	union pvrdma_cmd_req req = {};
	union pvrdma_cmd_resp resp;
	int err;

	mutex_lock(&fake->dev.lock);
	err = pvrdma_mbox_exec(&fake->dev, PVRDMA_CMD_CREATE_PD, &req, &resp);
	mutex_unlock(&fake->dev.lock);
	return err;
}

static void an_answer_needs_our_opcode_and_nothing_else(struct kunit *test)
{
	struct fake *fake = test->priv;

	fake->answer.hdr.response = cpu_to_le64(U64_MAX);
	KUNIT_EXPECT_EQ(test, create_pd(fake), 0);
	KUNIT_EXPECT_FALSE(test, pvrdma_mbox_answered(&fake->dev.mbox, PVRDMA_CMD_CREATE_CQ));
}

static void a_refusal_leaves_the_device_running(struct kunit *test)
{
	struct fake *fake = test->priv;

	fake->answer.hdr.err = 1;
	KUNIT_EXPECT_EQ(test, create_pd(fake), -EREMOTEIO);
	fake->answer.hdr.err = 0;
	fake->err = -EINVAL;
	KUNIT_EXPECT_EQ(test, create_pd(fake), -EREMOTEIO);
	KUNIT_EXPECT_TRUE(test, pvrdma_dev_is_running(&fake->dev));
	KUNIT_EXPECT_EQ(test, fake->dev.mbox.nfailures, 2);
}

static void a_dead_device_is_asked_nothing_more(struct kunit *test)
{
	struct fake *fake = test->priv;

	fake->err = U32_MAX;
	KUNIT_EXPECT_EQ(test, create_pd(fake), -EIO);
	KUNIT_EXPECT_EQ(test, create_pd(fake), -EIO);
	KUNIT_EXPECT_EQ(test, fake->nrequests, 1);
}

static struct kunit_case cases[] = { KUNIT_CASE(an_answer_needs_our_opcode_and_nothing_else),
				     KUNIT_CASE(a_refusal_leaves_the_device_running),
				     KUNIT_CASE(a_dead_device_is_asked_nothing_more),
				     {} };

static struct kunit_suite suite = { .name = "pvrdma_mbox", .init = set_up, .test_cases = cases };
kunit_test_suite(suite);
