package dev.holdfast.lock.benchmarks.plan;

import static dev.holdfast.lock.benchmarks.contenders.Operation.LOCK;

import dev.holdfast.lock.benchmarks.contenders.Operation;
import dev.holdfast.lock.benchmarks.plan.Loop.Names;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Every workload, in the order of the report. */
final class Workloads {
  private final List<Workload> all = new ArrayList<>();

  private Workloads() {}

  static List<Workload> all() {
    Workloads workloads = new Workloads();
    workloads.addExclusive();
    workloads.addKinds();
    workloads.addInterfaces();
    Collections.addAll(workloads.all, Probe.values());
    return workloads.all;
  }

  private void addExclusive() {
    for (int threads : new int[] {1, 2, 4, 7, 16, 64, 100, 256}) {
      free("" + threads, "lock()", LOCK, threads);
    }
    for (int threads : new int[] {1, 64}) {
      String description = "names never used before, " + threads(threads);
      add("fresh-" + threads, description, LOCK, Names.FRESH, threads);
    }
    hot("hot", "lock()", List.of(LOCK), 10);
    hot("hot-0", "lock()", List.of(LOCK), 0);
    hot("hot-1ms", "lock()", List.of(LOCK), 1000);
    shared("hot-wide", "one name, 3 clients of 37 threads", Names.ONE, 1, 3, 111);
    shared("hot-thin", "one name, 6 clients of 1 thread", Names.ONE, 1, 6, 6);
    shared("jvms", "one name, 4 JVMs of 4 threads", Names.ONE, 4, 1, 4);
    shared("zipf", "1,000 skewed names, 4 clients of 16 threads", Names.ZIPF, 1, 4, 64);
  }

  private void addKinds() {
    List<Operation> readMostly = new ArrayList<>(Collections.nCopies(9, Operation.READ));
    readMostly.add(Operation.WRITE);
    aloneAndLoaded("read", "a read lock", Operation.READ);
    aloneAndLoaded("write", "a write lock", Operation.WRITE);
    hot("rw-hot", "nine reads to one write", readMostly, 10);
    everyWay("semaphore", "one of four permits", Operation.SEMAPHORE);
    everyWay("fair", "a fair lock", Operation.FAIR);
    everyWay("multi", "three names at once", Operation.MULTI);
    free("multi-large", "100 names at once", Operation.MULTI_LARGE, 1);
  }

  private void addInterfaces() {
    aloneAndLoaded("annotation", "@DistributedLock with a SpEL key", Operation.ANNOTATION);
    everyWay("fixed", "a fixed lease", Operation.FIXED_LEASE);
    aloneAndLoaded("try", "tryLock for one second", Operation.TRY_LOCK);
    everyWay("withlock", "withLock", Operation.WITH_LOCK);
    everyWay("lease", "a Lease", Operation.LEASE);
    everyWay("async", "acquireAsync and closeAsync", Operation.ASYNC);
    free("reentry", "lock() with ten re-entries", Operation.REENTRY, 1);
    add("islocked", "isLocked() of a held name, 1 thread", Operation.IS_LOCKED, Names.OWN, 1);
    add("busy", "tryLock() of a held name, 1 thread", Operation.BUSY, Names.OWN, 1);
  }

  private void everyWay(String id, String what, Operation operation) {
    aloneAndLoaded(id, what, operation);
    hot(id + "-hot", what, List.of(operation), 10);
  }

  private void aloneAndLoaded(String id, String what, Operation operation) {
    free(id + "-1", what, operation, 1);
    free(id + "-64", what, operation, 64);
  }

  private void free(String id, String what, Operation operation, int threads) {
    add(id, what + ", free names, " + threads(threads), operation, Names.OWN, threads);
  }

  private void add(String id, String description, Operation operation, Names names, int threads) {
    all.add(new Loop(id, description, List.of(operation), names, 1, 1, threads, 0));
  }

  private void hot(String id, String what, List<Operation> mix, int workMicros) {
    String description = what + ", contended by 4 clients of 4 threads" + work(workMicros);
    all.add(new Loop(id, description, mix, Names.ONE, 1, 4, 16, workMicros));
  }

  private void shared(String id, String what, Names names, int jvms, int clients, int threads) {
    all.add(new Loop(id, what + work(10), List.of(LOCK), names, jvms, clients, threads, 10));
  }

  private static String threads(int count) {
    return count + (count == 1 ? " thread" : " threads");
  }

  private static String work(int micros) {
    return micros == 0 ? ", no work" : ", " + Metric.ELAPSED.format(micros) + " of work";
  }
}
