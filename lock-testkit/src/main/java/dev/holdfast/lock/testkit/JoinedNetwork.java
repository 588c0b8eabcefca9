package dev.holdfast.lock.testkit;

import java.time.Duration;
import java.util.List;

/** Several networks that every fault strikes together. */
record JoinedNetwork(List<Network> paths) implements Network {
  @Override
  public void delay(Direction direction, Duration delay) {
    paths.forEach(path -> path.delay(direction, delay));
  }

  @Override
  public void hold(Direction direction) {
    paths.forEach(path -> path.hold(direction));
  }

  @Override
  public void drop(Direction direction) {
    paths.forEach(path -> path.drop(direction));
  }

  @Override
  public void cut() {
    paths.forEach(Network::cut);
  }

  @Override
  public void refuse() {
    paths.forEach(Network::refuse);
  }

  @Override
  public void heal() {
    paths.forEach(Network::heal);
  }

  @Override
  public long pendingBytes(Direction direction) {
    return paths.stream().mapToLong(path -> path.pendingBytes(direction)).sum();
  }

  @Override
  public int connections() {
    return paths.stream().mapToInt(Network::connections).sum();
  }

  @Override
  public void close() {
    paths.forEach(Network::close);
  }
}
