package keyfold;

import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.util.StringUtils;

/**
 * A job on either engine: plan it, let the engine write its parts into a hidden folder, and publish them. The launcher
 * learns the outcome from a file in the stage folder, `summaries` or `failure`.
 */
abstract class Driver {
  final String stage;

  Driver(String stage) {
    this.stage = stage;
  }

  /** The user's Hadoop configuration. */
  abstract Configuration configuration() throws Exception;

  /** Maps, shuffles and reduces with the formats and number of reducers that `job` names. */
  abstract void execute(JobConf job) throws Exception;

  /** Stops whatever is still running. */
  abstract void stop() throws IOException;

  final void runAndExit() throws IOException {
    System.setOut(System.err);
    try {
      run(new JobConf(configuration()));
    } catch (Exception e) {
      Files.write(Paths.get(stage, "failure"), Failure.in(StringUtils.stringifyException(e)).lines);
      System.exit(1);
    }
    System.exit(0);
  }

  private void run(JobConf job) throws Exception {
    job.set(Ranges.INPUTS, stage + "/inputs");
    var plan = new Planner(job, stage);
    plan.run(job.get(Ranges.INPUTS));

    Path output = plan.output.isEmpty() ? null : pathOf(plan.output);
    if (output != null) {
      checkOutput(Parts.systemOf(output, job), output, plan);
    }
    Path beside = output == null ? FileSystem.get(job).getWorkingDirectory() : output.getParent();
    Path draft = new Path(beside, ".keyfold-" + UUID.randomUUID());
    FileSystem system = Parts.systemOf(draft, job);
    ShutdownHookManager.get().addShutdownHook(() -> cleanUp(system, draft), FileSystem.SHUTDOWN_HOOK_PRIORITY + 100);

    job.setInputFormat(Ranges.class);
    job.setOutputFormat(Parts.class);
    job.set(Parts.SUFFIX, plan.suffix);
    job.setOutputKeyClass(BytesWritable.class);
    job.setOutputValueClass(BytesWritable.class);
    job.setNumReduceTasks(Math.max(plan.parts, 1));
    job.setBoolean("mapreduce.fileoutputcommitter.marksuccessfuljobs", false);
    FileOutputFormat.setOutputPath(job, draft);
    execute(job);

    takeSummaries(system, draft, job.getNumReduceTasks());
    Path first = new Path(draft, Parts.partName(job, 0));
    if (output == null) {
      IOUtils.copyBytes(system.open(first), new FileOutputStream(FileDescriptor.out), 1 << 16, true);
    } else if (plan.parts == 0) {
      FileContext.getFileContext(system.getUri(), job).rename(first, output, Options.Rename.OVERWRITE);
    } else {
      system.create(new Path(draft, "_SUCCESS")).close();
      checkOutput(system, output, plan);
      if (!system.rename(draft, output)) {
        throw new Failure("cannot create " + plan.output, "");
      }
    }
  }

  /** A name without a scheme is a shared path, whatever Hadoop's default file system is. */
  private static Path pathOf(String name) throws IOException {
    boolean isUrl = name.matches("(?s)[A-Za-z0-9+.-]+://.*");
    return isUrl ? new Path(name) : new Path(new File(name).getCanonicalFile().toURI());
  }

  private static void checkOutput(FileSystem system, Path output, Planner plan) throws IOException {
    if (system.exists(output) && (plan.parts > 0 || system.getFileStatus(output).isDirectory())) {
      throw new Failure(plan.output + " already exists", "remove it, or name another with -o");
    }
    if (plan.listed.contains(system.makeQualified(output))) {
      throw new Failure(plan.output + " is also an input", "name another output with -o");
    }
  }

  /** A part without a summary was not finished, so this also proves the result whole. */
  private void takeSummaries(FileSystem system, Path draft, int parts) throws IOException {
    try (var out = new DataOutputStream(new FileOutputStream(stage + "/summaries"))) {
      for (int part = 0; part < parts; part++) {
        Path summary = new Path(draft, Parts.summaryName(part));
        if (!system.exists(summary)) {
          throw new Failure("part " + part + " did not arrive in " + draft.getParent(),
              "the output must lie on a file system that this machine and all nodes share");
        }
        try (InputStream in = system.open(summary)) {
          in.transferTo(out);
        }
        system.delete(summary, false);
      }
      new Frame(Frame.END).write(out);
    }
  }

  private void cleanUp(FileSystem system, Path draft) {
    try {
      stop();
      system.delete(draft, true);
    } catch (IOException e) {
      System.err.println("cannot remove " + draft + ": " + e);
    }
  }
}
