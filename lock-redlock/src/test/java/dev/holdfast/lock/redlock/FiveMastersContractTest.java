package dev.holdfast.lock.redlock;

class FiveMastersContractTest extends RedLockContract {
  FiveMastersContractTest() {
    super(FIVE);
  }
}
