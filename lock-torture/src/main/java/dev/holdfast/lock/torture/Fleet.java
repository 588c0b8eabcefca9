package dev.holdfast.lock.torture;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.testkit.ChildJvm;
import dev.holdfast.lock.torture.client.Client;
import dev.holdfast.lock.torture.client.Terms;
import dev.holdfast.lock.torture.faults.Fault;
import dev.holdfast.lock.torture.faults.Testbed;
import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.Kind;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The client JVMs, and the faults that strike them. One thread drives it. */
final class Fleet implements AutoCloseable {
  private final List<Member> members = new ArrayList<>();
  private final AtomicReference<@Nullable CompletableFuture<ChildJvm>> trap =
      new AtomicReference<>();
  private final Testbed testbed;
  private final Journal journal;
  private final Counters counters;
  private final Path directory;
  private final Random seeds;
  private int started;

  Fleet(Testbed testbed, Journal journal, Path directory, long seed) {
    this.testbed = testbed;
    this.journal = journal;
    this.directory = directory;
    counters = new Counters(journal::record);
    seeds = new Random(seed);
  }

  void start() throws InterruptedException {
    for (int slot = 0; slot < Terms.CLIENTS; slot++) {
      members.add(new Member(slot));
    }
    awaitReady();
  }

  private void awaitReady() throws InterruptedException {
    for (Member member : members) {
      if (!member.ready.await(90, SECONDS)) {
        throw new IllegalStateException(member.name + " did not open its factory in 90 s");
      }
    }
  }

  List<Fault> faults() {
    return List.of(
        new Fault("kill-client", this::kill),
        new Fault(
            "pause-client",
            random -> {
              ChildJvm jvm = Fault.pick(members, random).jvm;
              jvm.pause();
              return jvm::resume;
            }),
        new Fault("pause-holder", random -> pauseHolder()));
  }

  private Fault.Cure kill(Random random) throws InterruptedException {
    awaitReady();
    int slot = random.nextInt(members.size());
    members.get(slot).kill();
    return () -> members.set(slot, new Member(slot));
  }

  /** Freezes the next holder between its read and its write, for longer than its lease. */
  private Fault.Cure pauseHolder() throws InterruptedException {
    CompletableFuture<ChildJvm> caught = new CompletableFuture<>();
    trap.set(caught);
    Thread.sleep(Terms.LEASE.toMillis());
    return () -> {
      if (trap.getAndSet(null) == null) {
        caught.join().resume();
      }
    };
  }

  @Override
  public void close() {
    members.forEach(Member::kill);
  }

  private final class Member {
    final String name = "client" + ++started;
    final CountDownLatch ready = new CountDownLatch(1);
    final ChildJvm jvm;
    private final CompletableFuture<Void> drained;
    private volatile boolean killed;

    Member(int slot) {
      List<String> flags = new ArrayList<>(List.of("-Xmx128m", "-XX:+ExitOnOutOfMemoryError"));
      Logs.settingsFor(directory.resolve(name + ".log"))
          .forEach((key, value) -> flags.add("-D" + key + "=" + value));
      jvm = ChildJvm.start(flags, Client.class, name, testbed.url(slot), "" + seeds.nextLong());
      drained = CompletableFuture.runAsync(this::listen, work -> new Thread(work, name).start());
    }

    private void listen() {
      try {
        for (Optional<String> line = nextLine(); line.isPresent(); line = nextLine()) {
          hear(line.get());
        }
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
      if (!killed) {
        journal.record(Event.now(name, Kind.ERROR, "", "its JVM ended unasked", 0));
      }
    }

    private Optional<String> nextLine() throws InterruptedException {
      return jvm.nextLine(Duration.ofMinutes(2));
    }

    private void hear(String line) {
      if (line.startsWith(Client.REQUEST)) {
        String[] threadAndRequest = line.substring(Client.REQUEST.length()).split(" ", 2);
        serve(threadAndRequest[0], threadAndRequest[1]);
      } else {
        Event event = Event.parse(line);
        journal.record(event);
        if (event.kind() == Kind.READY) {
          ready.countDown();
        }
      }
    }

    private void serve(String thread, String request) {
      String reply = counters.answer(name, request);
      CompletableFuture<ChildJvm> caught =
          request.startsWith("read " + Terms.HOT) ? trap.getAndSet(null) : null;
      if (caught != null) {
        try {
          jvm.pause();
        } finally {
          caught.complete(jvm);
        }
      }
      try {
        jvm.send(thread + " " + reply);
      } catch (UncheckedIOException e) {
        if (!killed) {
          throw e;
        }
      }
    }

    void kill() {
      if (!killed) {
        killed = true;
        Event death = Event.now(name, Kind.KILLED, "", "", 0);
        jvm.close();
        drained.join();
        journal.record(death);
      }
    }
  }
}
