/* Takes the path of works.toml, does what sim/examples/host.rs does, and prints the hash. On the way it tries every
 * other call, and bad arguments. It writes files in the working directory. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cogline.h"

#define EXPECT(holds) ((holds) ? (void)0 : fail(__LINE__))
#define OK(call) EXPECT((call) == COGLINE_STATUS_OK)
#define FAILS(call, status, words) EXPECT((call) == COGLINE_STATUS_##status && strstr(cogline_last_error(), words))
#define GIVES(call, words) (OK(call), EXPECT(strstr(text, words)), cogline_string_free(text))

static void fail(int line) {
    fprintf(stderr, "line %d; last error: %s\n", line, cogline_last_error());
    exit(EXIT_FAILURE);
}

static uint64_t hash_of(const CoglineSimulation *sim) {
    uint64_t hash;
    OK(cogline_hash(sim, &hash));
    return hash;
}

static void bad_calls_change_nothing(CoglineSimulation *sim) {
    uint64_t before = hash_of(sim);
    CoglineSimulation *other = NULL;
    const char *nothing[] = {NULL};
    char *text = NULL;
    FAILS(cogline_step(NULL, 1), BAD_ARGUMENT, "`sim` is null");
    FAILS(cogline_hash(sim, NULL), BAD_ARGUMENT, "`out` is null");
    FAILS(cogline_remove(sim, NULL), BAD_ARGUMENT, "`entity` is null");
    FAILS(cogline_put(sim, "bin", "\xff", 1, NULL), BAD_ARGUMENT, "`item` is not UTF-8");
    FAILS(cogline_set_input(sim, 256, COGLINE_EAST, false, false, false), BAD_ARGUMENT, "controller");
    FAILS(cogline_set_input(sim, 1, 5, false, false, false), BAD_ARGUMENT, "direction");
    FAILS(cogline_load_text("", nothing, 1, 0, &other), BAD_ARGUMENT, "overrides");
    FAILS(cogline_load_text("tick = 1", NULL, 0, 0, &other), BAD_SCENARIO, "ticks");
    FAILS(cogline_load_bytes((const uint8_t *)"junk", 4, 0, &other), FAILED, "snapshot");
    FAILS(cogline_entity(sim, "spars", &text), UNKNOWN_NAME, "spares");
    FAILS(cogline_name(sim, 0, &text), UNKNOWN_NAME, "no entity");
    FAILS(cogline_build(sim, "at = [0, 0]", NULL), REFUSED, "taken");
    FAILS(cogline_save(sim, "no/such/folder"), FAILED, "folder");
    EXPECT(!other && !text && hash_of(sim) == before);
    cogline_free(NULL);
    cogline_string_free(NULL);
    cogline_bytes_free(NULL, 0);
}

static void reads_agree(const CoglineSimulation *sim) {
    uint64_t tick, ids[2] = {0, 0};
    int64_t values[2] = {0, 0};
    size_t rows;
    char *text;
    OK(cogline_tick(sim, &tick));
    OK(cogline_field(sim, "contents:gear", ids, values, 1, &rows));
    EXPECT(tick == 300 && rows == 13 && values[0] == 15 && ids[1] == 0 && values[1] == 0);
    GIVES(cogline_name(sim, ids[0], &text), "spares");
    GIVES(cogline_entity(sim, "line[1].press", &text), "\"recipe\":\"pipe\"");
    GIVES(cogline_summary(sim, &text), "\"tick\":300");
    GIVES(cogline_statuses(sim, &text), "\"entity\":\"line[0].#1\"");
    GIVES(cogline_report(sim, &text), "\"bottlenecks\":[");
    OK(cogline_warnings(sim, &text));
    EXPECT(!*text);
    cogline_string_free(text);
    OK(cogline_write_report(sim, "report.html", "Works"));
}

static void copies_go_on_alike(CoglineSimulation *sim) {
    CoglineSimulation *copies[3];
    uint8_t *bytes;
    size_t len;
    char *text;
    OK(cogline_fork(sim, &copies[0]));
    OK(cogline_save(sim, "works.snapshot"));
    OK(cogline_load("works.snapshot", NULL, 0, 1, &copies[1]));
    OK(cogline_save_bytes(sim, &bytes, &len));
    OK(cogline_load_bytes(bytes, len, 0, &copies[2]));
    cogline_bytes_free(bytes, len);

    OK(cogline_take(sim, "spares", "gear", 1, NULL));
    GIVES(cogline_diff(sim, copies[0], &text), "spares");
    OK(cogline_roll_back(sim, copies[0]));
    OK(cogline_roll_back(sim, sim));
    OK(cogline_record(copies[0], 10, false));
    OK(cogline_step(sim, 100));
    for (int copy = 0; copy < 3; copy++) {
        OK(cogline_step(copies[copy], 100));
        OK(cogline_diff(sim, copies[copy], &text));
        EXPECT(!*text && hash_of(copies[copy]) == hash_of(sim));
        cogline_string_free(text);
        cogline_free(copies[copy]);
    }
}

int main(int count, char **arguments) {
    const char *overrides[] = {"line.count=4"};
    CoglineSimulation *sim;
    uint32_t moved;
    EXPECT(count == 2);
    OK(cogline_load(arguments[1], overrides, 1, 0, &sim));
    OK(cogline_step(sim, 100));
    OK(cogline_remove(sim, "line[3].out"));
    OK(cogline_build(sim, "name = 'bin'\nat = [4, 6]\nchest.slots = 1", NULL));
    OK(cogline_set_recipe(sim, "line[1].press", 0, "pipe"));
    OK(cogline_set_enabled(sim, "line[2].press", false));
    OK(cogline_put(sim, "bin", "gear", 7, NULL));
    OK(cogline_take(sim, "spares", "gear", 5, &moved));
    EXPECT(moved == 5);
    OK(cogline_set_input(sim, 1, COGLINE_CENTRE, false, true, false));
    OK(cogline_step(sim, 100));
    OK(cogline_set_enabled(sim, "line[2].press", true));
    bad_calls_change_nothing(sim);
    copies_go_on_alike(sim);
    reads_agree(sim);
    printf("%016" PRIx64 "\n", hash_of(sim));
    cogline_free(sim);
    return EXIT_SUCCESS;
}
