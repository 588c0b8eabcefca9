package dev.holdfast.lock.benchmarks.report;

import static java.util.stream.Collectors.groupingBy;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.plan.Estimate;
import dev.holdfast.lock.benchmarks.plan.Loop;
import dev.holdfast.lock.benchmarks.plan.Metric;
import dev.holdfast.lock.benchmarks.plan.Row;
import dev.holdfast.lock.benchmarks.plan.Rows;
import dev.holdfast.lock.benchmarks.plan.Target.Lead;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.Paint;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.imageio.ImageIO;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.CategoryAxis;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.DatasetRenderingOrder;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.CategoryItemRenderer;
import org.jfree.chart.renderer.category.LineAndShapeRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.renderer.category.StatisticalBarRenderer;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.data.category.CategoryDataset;
import org.jfree.data.category.DefaultCategoryDataset;
import org.jfree.data.statistics.DefaultStatisticalCategoryDataset;

/** Draws the lead in every row, and each backend's throughput and waits, as PNG files. */
public final class Charts {
  private static final int PANEL_WIDTH = 480;
  private static final int COLUMNS = 3;
  private static final Font TITLE = new Font(Font.SANS_SERIF, Font.BOLD, 14);
  private static final Font NOTE = new Font(Font.SANS_SERIF, Font.PLAIN, 11);

  /** By a contender's place in its row. People who confuse red and green can tell these apart. */
  private static final List<Color> COLORS =
      List.of(new Color(0x0072B2), new Color(0xE69F00), new Color(0x009E73), new Color(0xCC79A7));

  private static final List<Metric> WAITS =
      List.of(Metric.P50, Metric.P99, Metric.P999, Metric.LONGEST);

  private final Results results;

  /** Creates charts of these results. */
  public Charts(Results results) {
    this.results = results;
  }

  /** Writes the charts for which there are results, and returns their files. */
  public List<Path> write(Path directory) throws IOException {
    List<Row> loops = results.rows().stream().filter(row -> has(row, Metric.THROUGHPUT)).toList();
    List<Path> files = new ArrayList<>();
    List<Row> compared = loops.stream().filter(row -> lead(row).isPresent()).toList();
    if (!compared.isEmpty()) {
      Path file = directory.resolve("lead.png");
      files.add(draw(List.of(leads(compared)), 900, 130 + 22 * compared.size(), file));
    }
    for (var backend :
        loops.stream()
            .collect(groupingBy(Row::backend, TreeMap::new, Collectors.toList()))
            .entrySet()) {
      List<Row> rows = backend.getValue();
      Path throughput = directory.resolve(backend.getKey() + "-throughput.png");
      files.add(draw(panels(rows, this::throughput), PANEL_WIDTH, 190, throughput));
      List<Row> contended = rows.stream().filter(row -> has(row, Metric.SHARE)).toList();
      if (!contended.isEmpty()) {
        Path waits = directory.resolve(backend.getKey() + "-waits.png");
        files.add(draw(panels(contended, this::waits), PANEL_WIDTH, 320, waits));
      }
    }
    return files;
  }

  private boolean has(Row row, Metric metric) {
    return row.workload() instanceof Loop
        && row.contenders().stream().anyMatch(each -> results.find(row, each, metric).isPresent());
  }

  private static List<JFreeChart> panels(List<Row> rows, Function<Row, JFreeChart> panel) {
    return rows.stream().map(panel).toList();
  }

  /** A ratio of zero or infinity has no place on a logarithmic axis. */
  private Optional<Estimate> lead(Row row) {
    return results
        .lead(row, row.peers(), Metric.THROUGHPUT)
        .filter(lead -> !row.peers().contains(Contender.BY_HAND))
        .filter(lead -> lead.value() > 0 && Double.isFinite(lead.value()));
  }

  private JFreeChart leads(List<Row> rows) {
    var measured = new DefaultCategoryDataset();
    var targets = new DefaultCategoryDataset();
    for (Row row : rows) {
      measured.addValue(lead(row).orElseThrow().value(), "measured", row.name());
      targets.addValue(null, "target", row.name());
      for (var target : Rows.targets(row)) {
        if (target instanceof Lead lead && lead.metric() == Metric.THROUGHPUT) {
          targets.addValue(lead.times(), "target", row.name());
        }
      }
    }
    BarRenderer bars = flat(new BarRenderer());
    bars.setBase(1);
    bars.setSeriesPaint(0, COLORS.get(0));
    CategoryPlot plot = plot(measured, logAxis("times the best peer", 2, "#,##0.####x"), bars);
    LineAndShapeRenderer marks = new LineAndShapeRenderer(false, true);
    marks.setSeriesPaint(0, COLORS.get(1));
    marks.setSeriesShape(0, new Rectangle(-2, -8, 4, 16));
    plot.setDataset(1, targets);
    plot.setRenderer(1, marks);
    plot.setDatasetRenderingOrder(DatasetRenderingOrder.FORWARD);
    plot.setOrientation(PlotOrientation.HORIZONTAL);
    return chart("Holdfast's throughput", "Left of 1x, a peer is faster", plot, true);
  }

  private JFreeChart throughput(Row row) {
    var data = new DefaultStatisticalCategoryDataset();
    List<Color> colors = new ArrayList<>();
    for (Contender contender : row.contenders()) {
      results
          .find(row, contender, Metric.THROUGHPUT)
          .ifPresent(
              rate -> {
                data.add(rate.value(), rate.error(), "rate", contender.toString());
                colors.add(color(row, contender));
              });
    }
    StatisticalBarRenderer bars =
        new StatisticalBarRenderer() {
          @Override
          public Paint getItemPaint(int series, int category) {
            return colors.get(category);
          }
        };
    bars.setErrorIndicatorPaint(Color.BLACK);
    NumberAxis axis = new NumberAxis("cycles a second, with the 95% confidence interval");
    NumberFormat compact =
        NumberFormat.getCompactNumberInstance(Locale.US, NumberFormat.Style.SHORT);
    compact.setMaximumFractionDigits(2);
    axis.setNumberFormatOverride(compact);
    CategoryPlot plot = plot(data, axis, flat(bars));
    axis.setLowerBound(0);
    plot.setOrientation(PlotOrientation.HORIZONTAL);
    return chart(row.name(), row.description(), plot, false);
  }

  private JFreeChart waits(Row row) {
    var data = new DefaultCategoryDataset();
    LineAndShapeRenderer lines = new LineAndShapeRenderer();
    for (Contender contender : row.contenders()) {
      Optional<Estimate> share = results.find(row, contender, Metric.SHARE);
      if (share.isPresent()) {
        lines.setSeriesPaint(data.getRowCount(), color(row, contender));
        String series = contender + " (share " + Metric.SHARE.format(share.get().value()) + ")";
        for (Metric wait : WAITS) {
          double millis = results.find(row, contender, wait).orElseThrow().value() / 1e3;
          data.addValue(millis, series, wait.heading());
        }
      }
    }
    LogAxis axis = logAxis("ms", 10, "#,##0.#####");
    CategoryPlot plot = plot(data, axis, lines);
    // Out to whole decades, or a narrow range would have no tick on it.
    axis.setRange(
        0.95 * Math.pow(10, Math.floor(Math.log10(axis.getLowerBound()))),
        1.05 * Math.pow(10, Math.ceil(Math.log10(axis.getUpperBound()))));
    return chart(row.name(), row.description(), plot, true);
  }

  private static Color color(Row row, Contender contender) {
    return COLORS.get(row.contenders().indexOf(contender));
  }

  private static BarRenderer flat(BarRenderer bars) {
    bars.setBarPainter(new StandardBarPainter());
    bars.setShadowVisible(false);
    return bars;
  }

  private static LogAxis logAxis(String label, int base, String format) {
    LogAxis axis = new LogAxis(label);
    axis.setBase(base);
    axis.setTickUnit(new NumberTickUnit(1));
    axis.setNumberFormatOverride(new DecimalFormat(format));
    return axis;
  }

  private static CategoryPlot plot(
      CategoryDataset data, ValueAxis axis, CategoryItemRenderer renderer) {
    axis.setLabelFont(NOTE);
    CategoryAxis categories = new CategoryAxis();
    categories.setMaximumCategoryLabelWidthRatio(0.9f);
    categories.setLowerMargin(0.01);
    categories.setUpperMargin(0.01);
    CategoryPlot plot = new CategoryPlot(data, categories, axis, renderer);
    plot.setOutlineVisible(false);
    return plot;
  }

  private static JFreeChart chart(String title, String note, CategoryPlot plot, boolean legend) {
    JFreeChart chart = new JFreeChart(title, TITLE, plot, legend);
    chart.addSubtitle(new TextTitle(note, NOTE));
    chart.setBackgroundPaint(Color.WHITE);
    chart.setPadding(new RectangleInsets(6, 6, 6, 14));
    return chart;
  }

  private static Path draw(List<JFreeChart> panels, int width, int height, Path file)
      throws IOException {
    int columns = Math.min(panels.size(), COLUMNS);
    int lines = (panels.size() + columns - 1) / columns;
    var image = new BufferedImage(columns * width, lines * height, BufferedImage.TYPE_INT_RGB);
    Graphics2D graphics = image.createGraphics();
    graphics.fillRect(0, 0, image.getWidth(), image.getHeight());
    for (int i = 0; i < panels.size(); i++) {
      Rectangle area = new Rectangle(i % columns * width, i / columns * height, width, height);
      panels.get(i).draw(graphics, area);
    }
    ImageIO.write(image, "png", file.toFile());
    return file;
  }
}
