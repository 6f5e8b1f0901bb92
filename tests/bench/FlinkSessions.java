import java.time.Duration;
import java.time.LocalDate;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.util.OutputTag;

/** The benchmark's job: FlinkSessions LOG PARALLELISM. It writes nothing, which favours Flink. */
public final class FlinkSessions {
    /** User, event time in milliseconds, and cents. */
    private static Tuple3<String, Long, Long> parse(String line) {
        String[] cells = line.split(",");
        String time = cells[2];
        long day = LocalDate.of(number(time, 0, 4), number(time, 5, 7), number(time, 8, 10)).toEpochDay();
        long seconds = day * 86_400 + number(time, 11, 13) * 3600 + number(time, 14, 16) * 60 + number(time, 17, 19);
        long millis = seconds * 1000 + (time.length() > 20 ? number(time, 20, 23) : 0);
        return Tuple3.of(cells[1], millis, Long.parseLong(cells[5].replace(".", "")));
    }

    private static int number(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }

    private static final class CountAndSum
            implements AggregateFunction<Tuple3<String, Long, Long>, long[], Tuple2<Long, Long>> {
        @Override
        public long[] createAccumulator() {
            return new long[2];
        }

        @Override
        public long[] add(Tuple3<String, Long, Long> event, long[] tally) {
            tally[0]++;
            tally[1] += event.f2;
            return tally;
        }

        @Override
        public long[] merge(long[] one, long[] other) {
            return new long[] {one[0] + other[0], one[1] + other[1]};
        }

        @Override
        public Tuple2<Long, Long> getResult(long[] tally) {
            return Tuple2.of(tally[0], tally[1]);
        }
    }

    public static void main(String[] arguments) throws Exception {
        var configuration = new Configuration();
        configuration.setString("rest.bind-address", "localhost");
        configuration.setString("jobmanager.bind-host", "localhost");
        var environment =
                StreamExecutionEnvironment.createLocalEnvironment(Integer.parseInt(arguments[1]), configuration);
        environment.getConfig().enableObjectReuse();

        var lines = FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(arguments[0])).build();
        var late = new OutputTag<Tuple3<String, Long, Long>>("late", Types.TUPLE(Types.STRING, Types.LONG, Types.LONG));
        // One reader keeps the order of arrival.
        var sessions = environment.fromSource(lines, WatermarkStrategy.noWatermarks(), "log").setParallelism(1)
                .filter(line -> !line.startsWith("id,")).setParallelism(1)
                .map(FlinkSessions::parse, late.getTypeInfo()).setParallelism(1)
                .assignTimestampsAndWatermarks(
                        WatermarkStrategy.<Tuple3<String, Long, Long>>forBoundedOutOfOrderness(Duration.ofSeconds(30))
                                .withTimestampAssigner((event, ignored) -> event.f1))
                .keyBy(event -> event.f0, Types.STRING)
                .window(EventTimeSessionWindows.withGap(Duration.ofMinutes(30)))
                .allowedLateness(Duration.ofHours(1))
                .sideOutputLateData(late)
                .aggregate(new CountAndSum());
        sessions.sinkTo(new DiscardingSink<>());
        sessions.getSideOutput(late).sinkTo(new DiscardingSink<>());
        environment.execute();
    }
}
