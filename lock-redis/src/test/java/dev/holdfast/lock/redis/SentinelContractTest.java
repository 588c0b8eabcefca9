package dev.holdfast.lock.redis;

class SentinelContractTest extends ReplicatedContract {
  SentinelContractTest() {
    super(Layout.SENTINEL);
  }
}
