package dev.holdfast.lock.redlock;

class ThreeMastersContractTest extends RedLockContract {
  ThreeMastersContractTest() {
    super(THREE);
  }
}
