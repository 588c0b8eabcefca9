module com.example {
  requires dev.holdfast.lock;
}
