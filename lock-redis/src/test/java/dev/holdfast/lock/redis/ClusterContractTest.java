package dev.holdfast.lock.redis;

class ClusterContractTest extends ReplicatedContract {
  ClusterContractTest() {
    super(Layout.CLUSTER);
  }
}
