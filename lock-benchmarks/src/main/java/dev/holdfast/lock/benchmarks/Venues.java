package dev.holdfast.lock.benchmarks;

import dev.holdfast.lock.benchmarks.Trials.Venue;
import dev.holdfast.lock.benchmarks.contenders.Client;
import dev.holdfast.lock.benchmarks.plan.Backend;
import dev.holdfast.lock.benchmarks.plan.Link;
import dev.holdfast.lock.benchmarks.plan.Row;
import dev.holdfast.lock.benchmarks.servers.Site;
import dev.holdfast.lock.spi.LockUrl;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Finds each row a store: the user's own where URLs were given, else a throwaway one. */
final class Venues implements AutoCloseable {
  private final Map<Backend, String> given = new EnumMap<>(Backend.class);
  private final SortedMap<Backend, Site> sites = new TreeMap<>();

  Venues(List<String> urls) {
    for (String text : urls) {
      LockUrl url = LockUrl.parse(text);
      if (url.settings().option("namespace").isPresent()) {
        throw new IllegalArgumentException(
            "Leave namespace out of --url: a run keeps to its own, " + Client.NAMESPACE);
      }
      if (given.put(Backend.of(url), text.strip()) != null) {
        throw new IllegalArgumentException("Give one --url for " + Backend.of(url) + ", not two.");
      }
    }
  }

  /** Nobody else's server is frozen or put behind a proxy. */
  boolean canRun(Row row) {
    return given.isEmpty() || (given.containsKey(row.backend()) && row.link() == Link.DIRECT);
  }

  /** Starts RedLock's masters ahead of their rows, since new ones grant nothing for a while. */
  void prepare(List<Row> rows) throws IOException, InterruptedException {
    if (given.isEmpty() && rows.stream().anyMatch(row -> row.backend() == Backend.REDLOCK)) {
      site(Backend.REDLOCK);
    }
  }

  Venue of(Row row) throws IOException, InterruptedException {
    if (row.backend() == Backend.LOCAL || !given.isEmpty()) {
      return new Venue(given.getOrDefault(row.backend(), "local:"), Optional.empty());
    }
    // Rows come backend by backend, and an idle JVM would still take its share of the processor.
    Map<Backend, Site> finished = sites.headMap(row.backend());
    finished.values().forEach(Site::close);
    finished.clear();
    Site site = site(row.backend());
    return new Venue(site.url(row.link()), Optional.of(site.control()));
  }

  private Site site(Backend backend) throws IOException, InterruptedException {
    Site site = sites.get(backend);
    if (site == null) {
      site = Site.start(backend);
      sites.put(backend, site);
    }
    return site;
  }

  @Override
  public void close() {
    sites.values().forEach(Site::close);
  }
}
