import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Future;
import net.spy.memcached.ArcusClient;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.auth.AuthDescriptor;
import net.spy.memcached.collection.CollectionAttributes;
import net.spy.memcached.collection.ElementValueType;

/** Says whether the real Java client may send a command, as the user that "as NAME PASSWORD" has named. */
public final class Permissions {
  private static ArcusClient client;

  private Permissions() {}

  public static void main(String[] args) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split(" ", 3);
      System.out.println("= " + (words[0].equals("as") ? connect(words[1], words[2]) : attempt(words[0])));
    }
  }

  private static String connect(String user, String password) {
    if (client != null) {
      client.shutdown();
    }
    ConnectionFactoryBuilder settings = new ConnectionFactoryBuilder().setOpTimeout(10_000).setMaxReconnectDelay(1);
    if (!user.isEmpty()) {
      settings.setAuthDescriptor(AuthDescriptor.scramSha256(user, password));
    }
    client = ArcusClient.createArcusClient(System.getenv("ARCUS_ADDRESS"), System.getenv("ARCUS_SERVICE_CODE"), settings);
    return "connected";
  }

  private static String attempt(String command) throws InterruptedException {
    // The client connects again after a refusal, and cancels what it is given meanwhile.
    for (int attempts = 0; ; attempts++) {
      try {
        send(command).get();
        return "allowed";
      } catch (Exception e) {
        if (String.valueOf(e).contains("unauthorized")) {
          return "refused";
        }
        if (attempts == 600) {
          return "failed: " + String.valueOf(e).replace('\n', ' ');
        }
        Thread.sleep(50);
      }
    }
  }

  private static Future<?> send(String command) {
    CollectionAttributes attributes = new CollectionAttributes();
    return switch (command) {
      case "get" -> client.asyncGet("k");
      case "set" -> client.set("k", 0, "1");
      case "incr" -> client.asyncIncr("counter", 1);
      case "mget" -> client.asyncGetBulk(List.of("k", "other"));
      case "lop" -> client.asyncLopCreate("l", ElementValueType.STRING, attributes);
      case "sop" -> client.asyncSopCreate("s", ElementValueType.STRING, attributes);
      case "mop" -> client.asyncMopCreate("m", ElementValueType.STRING, attributes);
      case "bop" -> client.asyncBopCreate("b", ElementValueType.STRING, attributes);
      case "delete" -> client.delete("k");
      case "touch" -> client.touch("k", 9);
      case "getattr" -> client.asyncGetAttr("k");
      case "gat" -> client.asyncGetAndTouch("k", 9);
      case "flush_prefix" -> client.flush("prefix");
      default -> throw new IllegalArgumentException(command);
    };
  }
}
