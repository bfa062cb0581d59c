package keyfold;

import java.io.BufferedInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/**
 * Cuts the planned inputs into ranges of bytes, and gives a map role its range as frames: RANGE, then the bytes
 * themselves unless the role can open the file.
 */
public final class Ranges implements InputFormat<BytesWritable, BytesWritable> {
  /** The setting that names the planner's file of INPUT frames. */
  static final String INPUTS = "keyfold.inputs";

  /** The setting that says how many of a file's blocks make a range. */
  static final String BLOCKS = "keyfold.range.blocks";

  private static final String SPLIT = "mapreduce.input.fileinputformat.split.";
  private static final long SHARED_BLOCK_SIZE = 128 << 20;
  private static final int DATA_SIZE = 1 << 18;

  /** The rows of one file that start at or after `start` and before `end`. */
  public static final class Range implements InputSplit {
    int source;
    long start, end, firstRow, fileSize;
    byte lineEnd; // 0 if the file cannot be cut
    String url; // empty for a shared path
    String[] hosts = {};

    @Override
    public long getLength() {
      return end - start;
    }

    @Override
    public String[] getLocations() {
      return hosts;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(source);
      out.writeLong(start);
      out.writeLong(end);
      out.writeLong(firstRow);
      out.writeLong(fileSize);
      out.writeByte(lineEnd);
      Text.writeString(out, url);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      source = in.readInt();
      start = in.readLong();
      end = in.readLong();
      firstRow = in.readLong();
      fileSize = in.readLong();
      lineEnd = in.readByte();
      url = Text.readString(in);
    }
  }

  @Override
  public InputSplit[] getSplits(JobConf conf, int hint) throws IOException {
    List<Range> ranges = new ArrayList<>();
    try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(conf.get(INPUTS))))) {
      for (Frame input; (input = Frame.read(in)) != null; ) {
        cut(input, conf, ranges);
      }
    }
    return ranges.toArray(InputSplit[]::new);
  }

  private static void cut(Frame input, JobConf conf, List<Range> ranges) throws IOException {
    ByteBuffer fields = ByteBuffer.wrap(input.bytes);
    long firstRow = fields.getLong();
    long size = fields.getLong();
    byte lineEnd = fields.get();
    String url = StandardCharsets.UTF_8.decode(fields).toString();

    long step = SHARED_BLOCK_SIZE;
    BlockLocation[] blocks = {};
    if (!url.isEmpty()) {
      Path path = new Path(url);
      FileStatus status = path.getFileSystem(conf).getFileStatus(path);
      step = status.getBlockSize();
      blocks = path.getFileSystem(conf).getFileBlockLocations(status, 0, size);
    }
    step *= conf.getInt(BLOCKS, 1);
    step = Math.min(step, conf.getLong(SPLIT + "maxsize", step));
    step = Math.max(step, Math.max(conf.getLong(SPLIT + "minsize", 1), 1));

    long start = firstRow;
    int block = 0;
    do {
      Range range = new Range();
      range.source = input.number;
      range.start = start;
      // Ranges end where blocks do, but a short tail is not worth a task.
      long left = size - start / step * step;
      range.end = lineEnd == 0 || left - step <= step / 10 ? size : size - left + step;
      range.firstRow = firstRow;
      range.fileSize = size;
      range.lineEnd = lineEnd;
      range.url = url;
      while (block + 1 < blocks.length && blocks[block + 1].getOffset() <= start) {
        block++;
      }
      if (blocks.length > 0) {
        range.hosts = blocks[block].getHosts();
      }
      ranges.add(range);
      start = range.end;
    } while (start < size);
  }

  @Override
  public RecordReader<BytesWritable, BytesWritable> getRecordReader(InputSplit split, JobConf conf, Reporter reporter)
      throws IOException {
    return new Reader((Range) split, conf);
  }

  private static final class Reader implements RecordReader<BytesWritable, BytesWritable> {
    private final Range range;
    private FSDataInputStream file;
    private long start, position, end;
    private byte next = Frame.RANGE;

    Reader(Range range, JobConf conf) throws IOException {
      this.range = range;
      start = range.start;
      end = range.end;
      position = end;
      if (!range.url.isEmpty()) {
        Path path = new Path(range.url);
        file = path.getFileSystem(conf).open(path);
        end = rowStart(end);
        position = start = rowStart(start);
        if (start < end) {
          file.seek(start);
        }
      }
    }

    /** Where the first row at or after an offset starts. */
    private long rowStart(long offset) throws IOException {
      if (offset == range.firstRow || offset == range.fileSize) {
        return offset;
      }
      file.seek(offset - 1);
      InputStream in = new BufferedInputStream(file);
      while (offset < range.fileSize && in.read() != range.lineEnd) {
        offset++;
      }
      return offset;
    }

    @Override
    public boolean next(BytesWritable key, BytesWritable value) throws IOException {
      if (next == Frame.END) {
        return false;
      }
      key.set(new BytesWritable(new Frame(next, range.source, null).key()));
      if (next == Frame.RANGE) {
        value.set(new BytesWritable(ByteBuffer.allocate(16).putLong(start).putLong(end).array()));
      } else {
        value.setSize((int) Math.min(end - position, DATA_SIZE));
        file.readFully(value.getBytes(), 0, value.getLength());
        position += value.getLength();
      }
      next = position < end ? Frame.BARE : Frame.END;
      return true;
    }

    @Override
    public BytesWritable createKey() {
      return new BytesWritable();
    }

    @Override
    public BytesWritable createValue() {
      return new BytesWritable();
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public float getProgress() {
      return position < end ? (float) (position - start) / (end - start) : 1;
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }
}
