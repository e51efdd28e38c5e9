import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import net.spy.memcached.ArcusClient;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.ReadPriority;
import net.spy.memcached.collection.CollectionAttributes;

/** Keeps the real Java client busy from several threads, checks its answers, and prints a tally for each line that it reads. */
public final class Application implements Runnable {
  private static final int THREADS = 4;
  private static final int KEYS = 8;
  private static final int PIPED = 40;

  private static final AtomicInteger failed = new AtomicInteger();
  private static final AtomicInteger cancelled = new AtomicInteger();
  private static final AtomicInteger wrong = new AtomicInteger();
  private static volatile String lastFailure = "none";
  private static volatile String lastWrong = "none";
  private static ArcusClient client;
  private static ArcusClient slaveReader;

  private String name;
  // An increment that fails may have counted, so each counter lies between two bounds.
  private final long[] atLeast = new long[KEYS];
  private final long[] atMost = new long[KEYS];
  private volatile int rounds;

  private Application(String name) throws Exception {
    this.name = name;
    resetCounters();
  }

  private void resetCounters() throws Exception {
    for (int i = 0; i < KEYS; i++) {
      atLeast[i] = 0;
      atMost[i] = 0;
      client.set(name + ":counter" + i, 0, "0").get();
    }
  }

  public static void main(String[] args) throws Exception {
    client = connect(ReadPriority.MASTER);
    slaveReader = connect(ReadPriority.SLAVE);
    List<Application> workers = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      workers.add(new Application("thread" + i));
      new Thread(workers.get(i)).start();
    }
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    while (in.readLine() != null) {
      int rounds = workers.stream().mapToInt(worker -> worker.rounds).min().getAsInt();
      String last = ("failure: " + lastFailure + "; wrong: " + lastWrong).replaceAll("\\s+", " ");
      System.out.println("= rounds " + rounds + " failed " + failed + " cancelled " + cancelled + " wrong " + wrong + " (last " + last + ")");
    }
    System.exit(0);
  }

  private static ArcusClient connect(ReadPriority priority) {
    return ArcusClient.createArcusClient(System.getenv("ARCUS_ADDRESS"), System.getenv("ARCUS_SERVICE_CODE"),
        new ConnectionFactoryBuilder().setOpTimeout(10_000).setReadPriority(priority));
  }

  @Override
  public void run() {
    boolean wasCancelled = false;
    for (int attempt = 0; ; attempt++) {
      try {
        if (wasCancelled) {
          // A cancelled write may still be on its way, and overtake the next one. So the thread takes other keys.
          name += "x";
          resetCounters();
          wasCancelled = false;
        }
        Thread.sleep(5); // It leaves the machine to the agents.
        ArcusClient reader = attempt % 2 == 0 ? client : slaveReader;
        increment();
        overwrite(attempt, reader);
        insertPiped(attempt, reader);
        rounds++;
      } catch (Exception e) {
        if (e.toString().contains("node removed")) {
          cancelled.incrementAndGet();
          wasCancelled = true;
        } else {
          failed.incrementAndGet();
          lastFailure = e + " at " + e.getStackTrace()[0];
        }
        e.printStackTrace();
      }
    }
  }

  /** Has all increments in flight at once, so that a redirect finds some behind it on the connection. */
  private void increment() throws Exception {
    List<Future<Long>> replies = new ArrayList<>();
    for (int i = 0; i < KEYS; i++) {
      atMost[i]++;
      replies.add(client.asyncIncr(name + ":counter" + i, 1));
    }
    for (int i = 0; i < KEYS; i++) {
      long count = replies.get(i).get();
      require(count >= 0, "incr");
      expect(count > atLeast[i] && count <= atMost[i], "counter " + i + " is " + count + ", not " + (atLeast[i] + 1) + " to " + atMost[i]);
      atLeast[i] = count;
      atMost[i] = count;
    }
  }

  private void overwrite(int attempt, ArcusClient reader) throws Exception {
    String key = name + ":value" + attempt / 2 % KEYS;
    String value = "attempt " + attempt;
    require(client.set(key, 0, value).get(), "set");
    Object read = reader.asyncGet(key).get();
    expect(value.equals(read), key + " is " + read + ", not " + value);
  }

  /** Fills a list, where an insert that is run twice would show. */
  private void insertPiped(int attempt, ArcusClient reader) throws Exception {
    String key = name + ":list" + attempt;
    List<Object> elements = new ArrayList<>();
    for (int i = 0; i < PIPED; i++) {
      elements.add("element" + i);
    }
    Object refused = client.asyncLopPipedInsertBulk(key, -1, elements, new CollectionAttributes()).get();
    require(refused.toString().equals("{}"), "piped insert " + refused);
    List<Object> read = reader.asyncLopGet(key, 0, -1, false, false).get();
    expect(elements.equals(read), key + " is " + read);
    client.delete(key).get();
  }

  private static void require(boolean succeeded, String request) {
    if (!succeeded) {
      throw new IllegalStateException(request + " has failed");
    }
  }

  private static void expect(boolean right, String otherwise) {
    if (!right) {
      wrong.incrementAndGet();
      lastWrong = otherwise;
      System.err.println("Wrong: " + otherwise);
    }
  }
}
