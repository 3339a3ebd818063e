/*
 * cogline: a deterministic factory simulation.
 *
 * Errors. A call that can fail returns a CoglineStatus. Unless that is COGLINE_STATUS_OK, cogline_last_error() says
 * why, and nothing has been written through the call's pointers. Null pointers and text that is not UTF-8 are errors.
 * A refused call changes nothing.
 *
 * Ownership. What you pass in is borrowed for the call. What you are given is yours: free a simulation with
 * cogline_free(), a string with cogline_string_free(), bytes with cogline_bytes_free().
 *
 * Threads. A simulation may move between threads, but only one call at a time may use it, even to read. Different
 * simulations share no state, a fork and its origin included.
 *
 * Safety. A pointer that is not null must be valid for its type, a string must end in a zero byte, and a handle must
 * not have been freed.
 *
 * Entities go by name, such as "gears" or "line[3].out". One without a name goes by what cogline_name() gives.
 */

#ifndef COGLINE_H
#define COGLINE_H

/* Written by `.ci/c --update` from sim/capi/src. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * No direction is pressed.
 */
#define COGLINE_CENTRE 0

/**
 * Towards smaller `y`.
 */
#define COGLINE_NORTH 1

/**
 * Towards larger `x`.
 */
#define COGLINE_EAST 2

/**
 * Towards larger `y`.
 */
#define COGLINE_SOUTH 3

/**
 * Towards smaller `x`.
 */
#define COGLINE_WEST 4

/**
 * How a call went. More codes may be added: treat any but `COGLINE_STATUS_OK` as a failure.
 */
typedef enum CoglineStatus {
  /**
   * It worked.
   */
  COGLINE_STATUS_OK = 0,
  /**
   * A null pointer, text that is not UTF-8, or a number out of range.
   */
  COGLINE_STATUS_BAD_ARGUMENT = 1,
  /**
   * A scenario or an entity's table has mistakes.
   */
  COGLINE_STATUS_BAD_SCENARIO = 2,
  /**
   * No entity, item, recipe or field has that name.
   */
  COGLINE_STATUS_UNKNOWN_NAME = 3,
  /**
   * The action does not suit the entity or its place.
   */
  COGLINE_STATUS_REFUSED = 4,
  /**
   * A file or a snapshot could not be read or written, or a brain failed during a tick.
   */
  COGLINE_STATUS_FAILED = 5,
  /**
   * A bug in the library. The simulation can only be freed.
   */
  COGLINE_STATUS_PANIC = 6,
} CoglineStatus;

/**
 * A factory, its clock and its recorded history.
 */
typedef struct CoglineSimulation CoglineSimulation;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Runs this many ticks. If a brain fails, its tick still counts, and is the last.
 */
enum CoglineStatus cogline_step(struct CoglineSimulation *sim, uint64_t ticks);

/**
 * Forgets the history and records anew, with the first `warm_up` ticks left out of rates. Ticks are a little faster
 * without `bottlenecks`. A new simulation records with no warm-up, and with bottlenecks.
 */
enum CoglineStatus cogline_record(struct CoglineSimulation *sim, uint64_t warm_up, bool bottlenecks);

/**
 * Builds an entity from its keys, written as TOML: `"name = 'bin'\nchest.slots = 4"`. `id` may be null.
 */
enum CoglineStatus cogline_build(struct CoglineSimulation *sim, const char *toml, uint64_t *id);

/**
 * Removes an entity. What it held counts as consumed.
 */
enum CoglineStatus cogline_remove(struct CoglineSimulation *sim, const char *entity);

/**
 * Enables or disables an entity.
 */
enum CoglineStatus cogline_set_enabled(struct CoglineSimulation *sim, const char *entity, bool enabled);

/**
 * Changes the recipe of one of an entity's assemblers, counted from 0. What its slots held counts as consumed.
 */
enum CoglineStatus cogline_set_recipe(struct CoglineSimulation *sim,
                                      const char *entity,
                                      size_t instance,
                                      const char *recipe);

/**
 * Puts in up to `count` items, which count as produced. `moved` gets how many fitted, and may be null.
 */
enum CoglineStatus cogline_put(struct CoglineSimulation *sim,
                               const char *entity,
                               const char *item,
                               uint32_t count,
                               uint32_t *moved);

/**
 * Takes out up to `count` items, which count as consumed. `moved` gets how many there were, and may be null.
 */
enum CoglineStatus cogline_take(struct CoglineSimulation *sim,
                                const char *entity,
                                const char *item,
                                uint32_t count,
                                uint32_t *moved);

/**
 * Sets what is pressed on a controller, from 1 to 255. `direction` is `COGLINE_CENTRE`, `COGLINE_NORTH` and so on.
 */
enum CoglineStatus cogline_set_input(struct CoglineSimulation *sim,
                                     uint32_t controller,
                                     uint32_t direction,
                                     bool action_button,
                                     bool start_button,
                                     bool exit_button);

/**
 * The message of this thread's latest failure; empty if there has been none. It stays the library's, and lasts until
 * the thread's next failure.
 */
const char *cogline_last_error(void);

/**
 * Loads a scenario file or a snapshot file. Each of the `count` overrides is `"path=value"`, such as
 * `"line.count=10"`; with none, `overrides` may be null. With `threads` 0, it uses one pool for the whole process, with
 * a thread for each core.
 */
enum CoglineStatus cogline_load(const char *path,
                                const char *const *overrides,
                                size_t count,
                                uint32_t threads,
                                struct CoglineSimulation **out);

/**
 * As `cogline_load`, for the text of a scenario.
 */
enum CoglineStatus cogline_load_text(const char *toml,
                                     const char *const *overrides,
                                     size_t count,
                                     uint32_t threads,
                                     struct CoglineSimulation **out);

/**
 * As `cogline_load`, for the bytes of a snapshot.
 */
enum CoglineStatus cogline_load_bytes(const uint8_t *bytes,
                                      size_t len,
                                      uint32_t threads,
                                      struct CoglineSimulation **out);

/**
 * Writes a snapshot file, whole or not at all.
 */
enum CoglineStatus cogline_save(const struct CoglineSimulation *sim, const char *path);

/**
 * Gives a snapshot in memory, and its length.
 */
enum CoglineStatus cogline_save_bytes(const struct CoglineSimulation *sim, uint8_t **bytes, size_t *len);

/**
 * Makes a copy that goes on independently. Kept aside, it is a checkpoint for `cogline_roll_back`.
 */
enum CoglineStatus cogline_fork(const struct CoglineSimulation *sim, struct CoglineSimulation **out);

/**
 * Goes back to a fork, which stays yours and can be used again.
 */
enum CoglineStatus cogline_roll_back(struct CoglineSimulation *sim, const struct CoglineSimulation *checkpoint);

/**
 * Gives what differs between two simulations, as text; empty if nothing does.
 */
enum CoglineStatus cogline_diff(const struct CoglineSimulation *sim, const struct CoglineSimulation *other, char **out);

/**
 * Frees a simulation. Null is fine.
 */
void cogline_free(struct CoglineSimulation *sim);

/**
 * Frees a string that the library gave. Null is fine.
 */
void cogline_string_free(char *string);

/**
 * Frees what `cogline_save_bytes` gave. Null is fine.
 */
void cogline_bytes_free(uint8_t *bytes, size_t len);

/**
 * The library's version, such as `"0.1.0"`. It stays the library's.
 */
const char *cogline_version(void);

/**
 * Gives how many ticks have been run.
 */
enum CoglineStatus cogline_tick(const struct CoglineSimulation *sim, uint64_t *out);

/**
 * Gives the hash of the state, which the command prints as 16 hexadecimal digits.
 */
enum CoglineStatus cogline_hash(const struct CoglineSimulation *sim, uint64_t *out);

/**
 * Gives the scenario's warnings as text; empty if there are none.
 */
enum CoglineStatus cogline_warnings(const struct CoglineSimulation *sim, char **out);

/**
 * Gives what `cogline run --json` prints, less `seconds`.
 */
enum CoglineStatus cogline_summary(const struct CoglineSimulation *sim, char **out);

/**
 * Gives what each machine and inserter is doing, as a JSON array.
 */
enum CoglineStatus cogline_statuses(const struct CoglineSimulation *sim, char **out);

/**
 * Gives rates, bottlenecks and stopped machines, as JSON.
 */
enum CoglineStatus cogline_report(const struct CoglineSimulation *sim, char **out);

/**
 * Writes the report as one HTML page, whole or not at all.
 */
enum CoglineStatus cogline_write_report(const struct CoglineSimulation *sim, const char *path, const char *title);

/**
 * Gives one entity as JSON: its id, place, contents and statuses.
 */
enum CoglineStatus cogline_entity(const struct CoglineSimulation *sim, const char *entity, char **out);

/**
 * Gives the name by which calls know the living entity with this id.
 */
enum CoglineStatus cogline_name(const struct CoglineSimulation *sim, uint64_t id, char **out);

/**
 * Reads one field of all entities that have it, in order of id: `"x"`, `"y"`, `"enabled"`, `"status"`,
 * `"stored_joules"`, `"departures"`, `"contents:ITEM"` or `"received:ITEM"`. It writes at most `capacity` rows to `ids`
 * and `values`, of which either may be null. `out` gets how many rows there are, which may be more.
 */
enum CoglineStatus cogline_field(const struct CoglineSimulation *sim,
                                 const char *field,
                                 uint64_t *ids,
                                 int64_t *values,
                                 size_t capacity,
                                 size_t *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* COGLINE_H */
