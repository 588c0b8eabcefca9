package dev.holdfast.lock.benchmarks.plan;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/**
 * A measured value.
 *
 * @param error half the width of its 95% confidence interval; zero for a lone observation
 */
public record Estimate(double value, double error) {
  /** Divides by an independent estimate. */
  public Estimate over(Estimate other) {
    double ratio = value / other.value;
    return new Estimate(ratio, Math.hypot(error, ratio * other.error) / other.value);
  }

  /** Writes the value with its margin. */
  public String format(Metric metric) {
    return metric.format(value) + margin();
  }

  /** Writes the value as a ratio, with its margin. */
  public String formatRatio() {
    return round(value) + "x" + margin();
  }

  private String margin() {
    return error == 0 || value == 0 ? "" : " ±" + Math.round(100 * error / Math.abs(value)) + "%";
  }

  static String round(double value) {
    if (!Double.isFinite(value)) {
      return "∞";
    }
    BigDecimal rounded = new BigDecimal(value, new MathContext(3)).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(rounded.scale(), 0) + "f", rounded);
  }
}
