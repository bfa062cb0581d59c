package keyfold;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.List;

/** The job's program, running in one of its roles, from a folder that holds `bundle`, `arguments` and `plan`. */
final class Role implements Closeable {
  private final Process process;
  private final DataOutputStream input;
  private final DataInputStream output;

  static List<String> command(String folder, String role) {
    String lib = folder + "/bundle/lib";
    return List.of(
        lib + "/ld.so", "--library-path", lib, folder + "/bundle/libexec/program", "--cluster-role", role, folder);
  }

  Role(String folder, String role) throws IOException {
    var builder = new ProcessBuilder(command(folder, role)).redirectError(ProcessBuilder.Redirect.INHERIT);
    // Spark unpacks an archive without its permissions.
    new File(builder.command().get(0)).setExecutable(true);
    builder.environment().put("TMPDIR", folder);
    process = builder.start();
    input = new DataOutputStream(new BufferedOutputStream(process.getOutputStream()));
    output = new DataInputStream(new BufferedInputStream(process.getInputStream()));
  }

  /** False if the role has stopped listening; `receive` then tells why. */
  boolean send(Frame frame) {
    try {
      frame.write(input);
      input.flush();
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  void endInput() {
    try {
      input.close();
    } catch (IOException e) {
      // As in `send`.
    }
  }

  /** Null once the role has finished. */
  Frame receive() throws IOException {
    return Frame.read(output);
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
