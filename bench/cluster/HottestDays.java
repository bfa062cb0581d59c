import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * HottestDays INPUT OUTPUT: each year's ten hottest days as a plain MapReduce job, with a combiner and three reducers.
 * It takes dates as text and checks nothing.
 */
public final class HottestDays extends Configured implements Tool {
  private static final int DAYS = 10;

  /** A line such as "1949-10-01 14:21:01\t34.5°C". Hotter comes first, then earlier. */
  record Reading(String time, double degrees) {
    static final Comparator<Reading> RANK =
        Comparator.comparingDouble((Reading reading) -> -reading.degrees).thenComparing(Reading::time);

    static Reading of(String line) {
      return new Reading(line.substring(0, 19), Double.parseDouble(line.substring(20, line.length() - 2)));
    }
  }

  static List<Reading> hottest(Iterable<Text> lines) {
    Map<String, Reading> days = new HashMap<>();
    for (Text line : lines) {
      Reading reading = Reading.of(line.toString());
      days.merge(reading.time.substring(0, 10), reading, (a, b) -> Reading.RANK.compare(a, b) <= 0 ? a : b);
    }
    return days.values().stream().sorted(Reading.RANK).limit(DAYS).toList();
  }

  public static final class ByYear extends Mapper<LongWritable, Text, IntWritable, Text> {
    private final IntWritable year = new IntWritable();

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      year.set(Integer.parseInt(line.toString().substring(0, 4)));
      context.write(year, line);
    }
  }

  public static final class KeepHottest extends Reducer<IntWritable, Text, IntWritable, Text> {
    @Override
    protected void reduce(IntWritable year, Iterable<Text> lines, Context context)
        throws IOException, InterruptedException {
      for (Reading reading : hottest(lines)) {
        context.write(year, new Text(reading.time + "\t" + reading.degrees + "°C"));
      }
    }
  }

  public static final class Rank extends Reducer<IntWritable, Text, Text, NullWritable> {
    @Override
    protected void reduce(IntWritable year, Iterable<Text> lines, Context context)
        throws IOException, InterruptedException {
      int rank = 0;
      for (Reading reading : hottest(lines)) {
        context.write(new Text(year + "," + ++rank + "," + reading.time + "," + reading.degrees), NullWritable.get());
      }
    }
  }

  @Override
  public int run(String[] arguments) throws Exception {
    Job job = Job.getInstance(getConf(), "hottest days");
    job.setJarByClass(HottestDays.class);
    job.setMapperClass(ByYear.class);
    job.setCombinerClass(KeepHottest.class);
    job.setReducerClass(Rank.class);
    job.setNumReduceTasks(3);
    job.setMapOutputKeyClass(IntWritable.class);
    job.setMapOutputValueClass(Text.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(NullWritable.class);
    FileInputFormat.setMinInputSplitSize(job, 512 << 20); // as large as keyfold's
    FileInputFormat.addInputPath(job, new Path(arguments[0]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
    return job.waitForCompletion(false) ? 0 : 1;
  }

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new HottestDays(), arguments));
  }
}
