/* Runs a small factory, tries a change on a copy of it, and compares the two. See docs/c.md for how to build it. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cogline.h"

static const char *SCENARIO =
    "items = { plate.stack = 100, gear.stack = 100 }\n"
    "recipes.gear = { time = '0.5s', in.plate = 2, out.gear = 1 }\n"
    "entities = [\n"
    "    { name = 'plates', source.item = 'plate' },\n"
    "    { name = 'press', assembler.recipe = 'gear' },\n"
    "    { name = 'out', sink = {} },\n"
    "    { inserter = { from = 'plates', to = 'press', cycle = '1s' } },\n"
    "    { inserter = { from = 'press', to = 'out', cycle = '0.25s' } },\n"
    "]\n";

static void check(CoglineStatus status) {
    if (status != COGLINE_STATUS_OK) {
        fprintf(stderr, "%s\n", cogline_last_error());
        exit(EXIT_FAILURE);
    }
}

static void run_ten_seconds(CoglineSimulation *sim, const char *title) {
    int64_t gears;
    size_t sinks;
    check(cogline_step(sim, 600));
    check(cogline_field(sim, "received:gear", NULL, &gears, 1, &sinks));
    printf("%s: %" PRId64 " gears\n", title, gears);
}

int main(void) {
    CoglineSimulation *sim, *trial;
    check(cogline_load_text(SCENARIO, NULL, 0, 0, &sim));
    check(cogline_fork(sim, &trial));
    check(cogline_build(trial, "inserter = { from = 'plates', to = 'press', cycle = '1s' }", NULL));
    run_ten_seconds(sim, "one inserter");
    run_ten_seconds(trial, "two inserters");

    if (cogline_remove(sim, "pres") != COGLINE_STATUS_OK) {
        printf("refused: %s\n", cogline_last_error());
    }

    char *summary;
    check(cogline_summary(trial, &summary));
    puts(summary);

    cogline_string_free(summary);
    cogline_free(trial);
    cogline_free(sim);
    return EXIT_SUCCESS;
}
