/* Keeps the real C client busy from several threads, checks its answers, and prints a tally for each line that it reads. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libmemcached/memcached.h>

enum { THREADS = 3, KEYS = 8 };

struct worker {
  int number;
  atomic_int rounds;
  /* An increment that fails may have counted, so each counter lies between two bounds. */
  uint64_t at_least[KEYS], at_most[KEYS];
};

static memcached_pool_st *pool;
static atomic_int failed, wrong;
static const char *_Atomic last_failure = "none", *_Atomic last_wrong = "none";

static bool succeeded(memcached_return_t result) {
  if (result != MEMCACHED_SUCCESS) {
    failed++;
    last_failure = memcached_strerror(NULL, result);
  }
  return result == MEMCACHED_SUCCESS;
}

static void expect(bool right, const char *otherwise) {
  if (!right) {
    wrong++;
    last_wrong = otherwise;
  }
}

static bool increment(memcached_st *client, struct worker *worker, int slot, bool first) {
  char key[64];
  size_t length = snprintf(key, sizeof key, "thread%d:counter%d", worker->number, slot);
  if (first) return succeeded(memcached_set(client, key, length, "0", 1, 0, 0));
  uint64_t count;
  worker->at_most[slot]++;
  memcached_return_t result = memcached_increment(client, key, length, 1, &count);
  /* A get could not tell: the client may report a broken connection as a miss. */
  expect(result != MEMCACHED_NOTFOUND, "a key is lost");
  if (!succeeded(result)) return false;
  expect(count > worker->at_least[slot], "an increment is lost");
  expect(count <= worker->at_most[slot], "an increment is doubled");
  worker->at_least[slot] = worker->at_most[slot] = count;
  return true;
}

static bool overwrite(memcached_st *client, struct worker *worker, int slot, int attempt) {
  char key[64], value[64];
  size_t length = snprintf(key, sizeof key, "thread%d:value%d", worker->number, slot);
  size_t size = snprintf(value, sizeof value, "attempt %d", attempt), read_size;
  if (!succeeded(memcached_set(client, key, length, value, size, 0, 0))) return false;
  uint32_t flags;
  memcached_return_t result;
  char *read = memcached_get(client, key, length, &read_size, &flags, &result);
  if (!succeeded(result)) return false;
  expect(read_size == size && memcmp(read, value, size) == 0, "a value is old");
  free(read);
  return true;
}

static void *work(void *argument) {
  struct worker *worker = argument;
  for (int attempt = 0;; attempt++) {
    usleep(10000); /* It leaves the machine to the agents. */
    /* A client hears of a new ring only as it is taken from the pool. */
    memcached_return_t result;
    memcached_st *client = memcached_pool_pop(pool, true, &result);
    if (!succeeded(result)) continue;
    bool well = true;
    for (int slot = 0; slot < KEYS; slot++) {
      well &= increment(client, worker, slot, attempt == 0) && overwrite(client, worker, slot, attempt);
    }
    worker->rounds += well;
    memcached_pool_push(pool, client);
  }
  return NULL;
}

int main(void) {
  pool = memcached_pool_create(memcached_create(NULL), THREADS, THREADS);
  arcus_return_t connected = arcus_pool_connect(pool, getenv("ARCUS_ADDRESS"), getenv("ARCUS_SERVICE_CODE"));
  if (connected != ARCUS_SUCCESS) {
    fprintf(stderr, "%s\n", arcus_strerror(connected));
    return 1;
  }
  static struct worker workers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    pthread_t thread;
    workers[i].number = i;
    pthread_create(&thread, NULL, work, &workers[i]);
  }
  for (char line[64]; fgets(line, sizeof line, stdin) != NULL;) {
    int rounds = workers[0].rounds;
    for (int i = 1; i < THREADS; i++) {
      if (workers[i].rounds < rounds) rounds = workers[i].rounds;
    }
    printf("= rounds %d failed %d cancelled 0 wrong %d (last failure: %s; wrong: %s)\n", rounds, failed, wrong, last_failure, last_wrong);
    fflush(stdout);
  }
  _exit(0);
}
