// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* pvrdma-doctor: says whether RDMA works in this guest, and what to do if it does not. */

#include <err.h>
#include <getopt.h>
#include <stdlib.h>

#include "output.h"

#define DEFAULT_PORT "18516"

static const char usage[] =
	"Usage: pvrdma-doctor [OPTION...]\n"
	"Show whether RDMA works on VMware's PVRDMA adapter, and how to fix it if not.\n"
	"\n"
	"  --json            print JSON instead of text\n"
	"  --self-test       also test the adapter, by default in loopback\n"
	"  --device NAME     test this RDMA device, not the first that is ready\n"
	"  --listen ADDRESS  test with a peer: wait for it on this address of ours\n"
	"  --peer ADDRESS    test with the peer that listens there\n"
	"  --port NUMBER     the TCP port for those two (default " DEFAULT_PORT ")\n"
	"  --report FILE     test, and write a file for a bug report, with no addresses\n"
	"  --help, --version\n"
	"\n"
	"Exit status: 0 RDMA is ready; 1 there is a problem, or the self-test failed;\n"
	"2 bad usage, or output could not be written; 3 there is no PVRDMA adapter.\n";

struct options {
	bool json;
	bool self_test;
	const char *report;
	struct selftest_plan plan;
};

static const struct option long_options[] = {
	{ "json", no_argument, NULL, 'j' },	    { "self-test", no_argument, NULL, 's' },
	{ "device", required_argument, NULL, 'd' }, { "listen", required_argument, NULL, 'l' },
	{ "peer", required_argument, NULL, 'c' },   { "port", required_argument, NULL, 'p' },
	{ "report", required_argument, NULL, 'r' }, { "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },	    {},
};

static void take_option(struct options *options, int option)
{
	switch (option) {
	case 'j':
		options->json = true;
		break;
	case 'r':
		options->report = optarg;
		options->self_test = true;
		break;
	case 's':
		options->self_test = true;
		break;
	case 'd':
		options->plan.device = optarg;
		break;
	case 'l':
	case 'c':
		if (options->plan.address)
			errx(EXIT_TROUBLE, "give one --listen or one --peer");
		options->plan.address = optarg;
		options->plan.listen = option == 'l';
		break;
	case 'p':
		options->plan.port = optarg;
		break;
	case 'h':
		fputs(usage, stdout);
		exit(EXIT_READY);
	case 'V':
		puts("pvrdma-doctor " VERSION);
		exit(EXIT_READY);
	default:
		errx(EXIT_TROUBLE, "try --help");
	}
}

static bool is_port(const char *string)
{
	char *end;
	long number = strtol(string, &end, 10);

	return !*end && number > 0 && number <= UINT16_MAX;
}

static void parse_options(struct options *options, int argc, char **argv)
{
	struct selftest_plan *plan = &options->plan;
	int option;

	while ((option = getopt_long(argc, argv, "h", long_options, NULL)) != -1)
		take_option(options, option);

	if (optind < argc)
		errx(EXIT_TROUBLE, "unexpected argument \"%s\"; try --help", argv[optind]);
	if (!options->self_test && (plan->device || plan->address))
		errx(EXIT_TROUBLE, "--device, --listen and --peer need --self-test or --report");
	if (plan->port && !plan->address)
		errx(EXIT_TROUBLE, "--port needs --listen or --peer");
	if (plan->port && !is_port(plan->port))
		errx(EXIT_TROUBLE, "--port takes a number from 1 to 65535");
	plan->port = plan->port ?: DEFAULT_PORT;
}

static void finish_output(FILE *file, const char *name)
{
	if (ferror(file) || fclose(file))
		err(EXIT_TROUBLE, "cannot write %s", name);
}

int main(int argc, char **argv)
{
	struct results *results = NULL;
	struct options options = {};
	struct diagnosis diagnosis;
	struct machine machine;
	FILE *report = NULL;

	parse_options(&options, argc, argv);
	if (options.report) {
		report = fopen(options.report, "we");
		if (!report)
			err(EXIT_TROUBLE, "cannot write %s", options.report);
	}

	machine_examine(&machine);
	diagnose(&diagnosis, &machine);
	if (!options.json)
		screen_print(&machine, &diagnosis);
	fflush(stdout);
	if (options.self_test)
		results = selftest_run(&machine, &options.plan);

	if (options.json)
		json_print(&machine, &diagnosis, results);
	else if (results)
		screen_print_results(results);
	else
		screen_print_commands(&machine);

	if (report) {
		json_write_report(report, &machine, &diagnosis, results);
		finish_output(report, options.report);
	}
	finish_output(stdout, "the output");

	if (diagnosis.status == EXIT_READY && results && !results_passed(results))
		return EXIT_PROBLEM;
	return diagnosis.status;
}
