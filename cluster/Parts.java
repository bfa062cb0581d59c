package keyfold;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Paths;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.util.Progressable;

/** Writes a reduce role's DATA as a part, and its SUMMARY beside it. The engine commits both or neither. */
public final class Parts extends FileOutputFormat<BytesWritable, BytesWritable> {
  /** The setting that holds what follows a part's number, such as ".gz". */
  static final String SUFFIX = "keyfold.suffix";

  static String partName(Configuration conf, int part) {
    return String.format(Locale.ROOT, "part-r-%05d%s", part, conf.get(SUFFIX, ""));
  }

  static String summaryName(int part) {
    return "_summary-" + part;
  }

  /** On shared paths, the file system that leaves no .crc files about. */
  static FileSystem systemOf(Path path, Configuration conf) throws IOException {
    FileSystem system = path.getFileSystem(conf);
    if (!(system instanceof LocalFileSystem local)) {
      return system;
    }
    // Throws if Java's locale cannot spell the name, where Hadoop would write question marks.
    Paths.get(path.toUri().getPath());
    return local.getRaw();
  }

  @Override
  public RecordWriter<BytesWritable, BytesWritable> getRecordWriter(
      FileSystem ignored, JobConf conf, String name, Progressable progress) throws IOException {
    int part = conf.getInt("mapreduce.task.partition", -1);
    Path path = getTaskOutputPath(conf, partName(conf, part));
    FileSystem system = systemOf(path, conf);
    OutputStream rows = system.create(path, progress);
    return new RecordWriter<>() {
      @Override
      public void write(BytesWritable key, BytesWritable value) throws IOException {
        if (Frame.kindOf(key) == Frame.DATA) {
          rows.write(value.getBytes(), 0, value.getLength());
          return;
        }
        try (DataOutputStream summary = system.create(new Path(path.getParent(), summaryName(part)))) {
          new Frame(key, value).write(summary);
        }
      }

      @Override
      public void close(Reporter reporter) throws IOException {
        rows.close();
      }
    };
  }
}
