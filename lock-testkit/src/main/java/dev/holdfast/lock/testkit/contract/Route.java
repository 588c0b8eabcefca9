package dev.holdfast.lock.testkit.contract;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.Network;
import java.util.List;
import java.util.function.Function;

/**
 * A way to the store that one test can break without touching others.
 *
 * @param network the proxies on the way
 * @param opener opens a factory behind them, given options as in a URL's query
 */
public record Route(Network network, Function<String, LockFactory> opener) {
  /** Returns a route for a URL that names these proxies in place of the servers. */
  public static Route of(String url, List<? extends Network> proxies) {
    return new Route(Network.of(proxies), options -> LockFactory.open(Scenario.join(url, options)));
  }
}
