import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import net.spy.memcached.ArcusClient;
import net.spy.memcached.ConnectionFactoryBuilder;

/** Lets a test drive the real Java client: one command a line in, one answer a line out. */
public final class Driver {
  private Driver() {}

  public static void main(String[] args) throws Exception {
    ArcusClient client = ArcusClient.createArcusClient(
        System.getenv("ARCUS_ADDRESS"), System.getenv("ARCUS_SERVICE_CODE"), new ConnectionFactoryBuilder().setOpTimeout(10_000));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      try {
        System.out.println("= " + execute(client, line.split(" ")));
      } catch (Exception e) {
        System.out.println("= failed: " + String.valueOf(e).replace('\n', ' '));
      }
    }
    client.shutdown();
  }

  private static Object execute(ArcusClient client, String[] words) throws Exception {
    switch (words[0]) {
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
