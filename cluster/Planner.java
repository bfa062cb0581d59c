package keyfold;

import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Runs the plan role, and lists and opens for it the files that only Hadoop's client can reach. */
final class Planner {
  /** By bytes, like the files of a local folder. */
  private static final Comparator<FileStatus> BY_NAME =
      Comparator.comparing(file -> file.getPath().toString().getBytes(StandardCharsets.UTF_8), Arrays::compareUnsigned);

  private final Configuration conf;
  private final String stage;
  private volatile Failure unreadable;

  /** Set by `run`. No parts means a single file, and no output means standard output. */
  int parts;
  String suffix, output;
  final List<Path> listed = new ArrayList<>();

  Planner(Configuration conf, String stage) {
    this.conf = conf;
    this.stage = stage;
  }

  /** Leaves the INPUT frames in the file `inputs`. */
  void run(String inputs) throws IOException {
    try (var role = new Role(stage, "plan"); var saved = new DataOutputStream(new FileOutputStream(inputs))) {
      for (Frame frame; (frame = role.receive()) != null; ) {
        switch (frame.kind) {
          case Frame.LIST -> {
            listMatches(frame.text(), role);
            role.send(new Frame(Frame.END));
          }
          case Frame.OPEN -> serve(frame.text(), stage + "/head-" + frame.number);
          case Frame.PARTS -> {
            parts = frame.number;
            String[] names = frame.text().split("\n", 2);
            suffix = names[0];
            output = names[1];
          }
          default -> frame.write(saved);
        }
      }
      new Frame(Frame.END).write(saved);
    } catch (IOException e) {
      throw unreadable != null ? unreadable : e;
    }
    if (unreadable != null) {
      throw unreadable;
    }
  }

  private void listMatches(String pattern, Role role) throws IOException {
    Path path = new Path(pattern);
    FileSystem system = path.getFileSystem(conf);
    FileStatus[] matches = system.exists(path)
        ? new FileStatus[] {system.getFileStatus(path)}
        : system.globStatus(path, match -> !match.getName().startsWith("."));
    if (matches == null || matches.length == 0) {
      throw new Failure("cannot open " + pattern + ": No such file or directory", "");
    }
    List<FileStatus> files = new ArrayList<>();
    addFiles(system, matches, files);
    if (files.isEmpty()) {
      throw new Failure(pattern + " holds no files", "names that start with . or _ are left out");
    }
    for (FileStatus file : files) {
      listed.add(file.getPath());
      byte[] name = nameLike(path, file.getPath()).getBytes(StandardCharsets.UTF_8);
      ByteBuffer fields = ByteBuffer.allocate(Long.BYTES + name.length).putLong(file.getLen()).put(name);
      role.send(new Frame(Frame.INPUT, 0, fields.array()));
    }
  }

  /** Messages and @file name a file as the user did, which may be without its server. */
  private static String nameLike(Path typed, Path found) {
    return typed.toUri().getAuthority() == null
        ? typed.toUri().getScheme() + "://" + found.toUri().getPath()
        : found.toString();
  }

  private static void addFiles(FileSystem system, FileStatus[] entries, List<FileStatus> files) throws IOException {
    Arrays.sort(entries, BY_NAME);
    for (FileStatus entry : entries) {
      if (entry.isDirectory()) {
        addFiles(system, system.listStatus(entry.getPath(), Planner::isVisible), files);
      } else {
        files.add(entry);
      }
    }
  }

  private static boolean isVisible(Path path) {
    return !path.getName().startsWith("_") && !path.getName().startsWith(".");
  }

  /** Copies a file into a named pipe for as long as the role cares to read. */
  private void serve(String name, String pipe) throws IOException {
    Path path = new Path(name);
    InputStream file = path.getFileSystem(conf).open(path);
    Thread copier = new Thread(() -> {
      try (file; var out = new FileOutputStream(pipe)) {
        byte[] buffer = new byte[1 << 16];
        for (int size; (size = read(name, file, buffer)) >= 0; ) {
          out.write(buffer, 0, size);
        }
      } catch (IOException e) {
        // The role has seen enough.
      }
    });
    copier.setDaemon(true);
    copier.start();
  }

  /** The role would take a failure for the end of the file, so it is kept for `run`. */
  private int read(String name, InputStream in, byte[] buffer) {
    try {
      return in.read(buffer);
    } catch (IOException e) {
      unreadable = new Failure("cannot read " + name + ": " + e.toString().split("\n", 2)[0], "");
      return -1;
    }
  }
}
