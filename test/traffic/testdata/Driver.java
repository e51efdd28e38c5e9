import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import net.spy.memcached.ArcusClient;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.auth.AuthDescriptor;

/** Lets a test drive the real Java client: one command a line in, one answer a line out. */
public final class Driver {
  private static final AtomicInteger logins = new AtomicInteger();
  private static final AtomicInteger refusedLogins = new AtomicInteger();
  private static ArcusClient client;

  private Driver() {}

  public static void main(String[] args) throws Exception {
    countLogins();
    client = connect(System.getenv("ARCUS_USERNAME"), System.getenv("ARCUS_PASSWORD"));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      try {
        System.out.println("= " + execute(line.split(" ")));
      } catch (Exception e) {
        System.out.println("= failed: " + String.valueOf(e).replace('\n', ' '));
      }
    }
    client.shutdown();
  }

  private static ArcusClient connect(String username, String password) {
    ConnectionFactoryBuilder settings = new ConnectionFactoryBuilder().setOpTimeout(10_000);
    if (username != null) {
      settings.setAuthDescriptor(AuthDescriptor.scramSha256(username, password));
    }
    return ArcusClient.createArcusClient(System.getenv("ARCUS_ADDRESS"), System.getenv("ARCUS_SERVICE_CODE"), settings);
  }

  /** The client tells of logins only in its log. One that it cancels has lost its connection, and was not refused. */
  private static void countLogins() {
    System.setErr(new PrintStream(System.err, true) {
      @Override
      public PrintStream printf(String format, Object... arguments) {
        String line = String.format(format, arguments);
        if (line.contains("Authenticated to ")) {
          logins.incrementAndGet();
        } else if (line.contains("Authentication failed to ") && !line.toLowerCase().contains("cancel")) {
          refusedLogins.incrementAndGet();
        }
        print(line);
        return this;
      }
    });
  }

  private static Object execute(String[] words) throws Exception {
    switch (words[0]) {
      case "restart":
        client.shutdown();
        client = words.length == 3 ? connect(words[1], words[2]) : connect(null, null);
        return true;
      case "logins":
        return logins + " " + refusedLogins;
      case "set":
        return client.set(words[1], 0, words[2]).get();
      case "get":
        return client.asyncGet(words[1]).get();
      case "owner":
        InetSocketAddress owner = (InetSocketAddress) client.getNodeLocator().getPrimary(words[1]).getSocketAddress();
        return owner.getAddress().getHostAddress() + ":" + owner.getPort();
      default:
        throw new IllegalArgumentException(words[0]);
    }
  }
}
