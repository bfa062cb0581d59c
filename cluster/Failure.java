package keyfold;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An error for the user's terminal: a line each for its status, message and hint. The engines hand back a task's
 * exception only as text, so the message also holds these lines in a form that survives that.
 */
final class Failure extends IOException {
  private static final long serialVersionUID = 1;
  private static final Pattern PACKED = Pattern.compile("\\[keyfold:([A-Za-z0-9+/=]+)\\]");

  final byte[] lines;

  Failure(byte[] lines) {
    super("[keyfold:" + Base64.getEncoder().encodeToString(lines) + "] "
        + new String(lines, StandardCharsets.UTF_8).split("\n", -1)[1]);
    this.lines = lines;
  }

  Failure(String message, String hint) {
    this(("1\n" + message + "\n" + hint).getBytes(StandardCharsets.UTF_8));
  }

  /** The failure that an engine's report holds, or else the first line of its deepest cause. */
  static Failure in(String report) {
    Matcher packed = PACKED.matcher(report);
    String cause = report.strip().replaceFirst("(?s).*\nCaused by: ", "").split("\n", 2)[0];
    return packed.find()
        ? new Failure(Base64.getDecoder().decode(packed.group(1)))
        : new Failure("the job failed: " + cause, "the engine's log may say more");
  }
}
