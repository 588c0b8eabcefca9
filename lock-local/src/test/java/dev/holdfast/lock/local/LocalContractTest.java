package dev.holdfast.lock.local;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.testkit.contract.LockContract;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

class LocalContractTest extends LockContract {
  @Override
  protected String url() {
    return "local:";
  }

  @Override
  protected Set<Capability> capabilities() {
    return EnumSet.allOf(Capability.class);
  }

  @Override
  protected Duration shortLease() {
    return Duration.ofSeconds(1);
  }

  @Override
  protected List<String> leftovers(String namespace) {
    return List.copyOf(new LocalStore(namespace).namesInUse());
  }
}
