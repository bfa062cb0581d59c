import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/**
 * Runs HDFS, YARN and the MapReduce history server in FOLDER until it is killed. Tasks run in processes of their own,
 * as on any cluster. When FOLDER/ready appears, FOLDER/conf has a client's configuration.
 */
void main(String[] arguments) throws Exception {
  Path folder = Path.of(arguments[0]);
  var conf = new Configuration();
  conf.set("hadoop.tmp.dir", folder.resolve("tmp").toString());
  conf.setInt("dfs.replication", 1);
  conf.setInt("dfs.namenode.fs-limits.min-block-size", 0);
  conf.setBoolean("dfs.permissions.enabled", false);
  MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, folder.resolve("hdfs").toFile()).build();
  hdfs.waitActive();

  conf.set("fs.defaultFS", hdfs.getURI().toString());
  conf.set("yarn.app.mapreduce.am.staging-dir", "/staging");
  conf.set("yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", "100");
  conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1.0");
  // The application master, and one task of the default size for each CPU.
  conf.setInt("yarn.app.mapreduce.am.resource.mb", 1024);
  int containers = 1 + Runtime.getRuntime().availableProcessors();
  conf.setInt("yarn.minicluster.yarn.nodemanager.resource.memory-mb", 1024 * containers);
  // By default a short job mostly waits for heartbeats.
  conf.setInt("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 100);
  conf.setInt("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", 100);
  conf.setInt("mapreduce.client.completion.pollinterval", 100);
  conf.setInt("mapreduce.client.progressmonitor.pollinterval", 100);
  conf.set("mapreduce.job.reduce.slowstart.completedmaps", "1.0");
  var yarn = new MiniMRYarnCluster("yarn");
  yarn.init(conf);
  yarn.start();
  while (yarn.getConfig().get("yarn.resourcemanager.address").endsWith(":0")) {
    Thread.sleep(50);
  }

  // Each file is read after its own defaults, which would undo the others.
  for (String site : List.of("core", "hdfs", "yarn", "mapred")) {
    try (OutputStream out = Files.newOutputStream(folder.resolve("conf/" + site + "-site.xml"))) {
      yarn.getConfig().writeXml(out);
    }
  }
  Files.createFile(folder.resolve("ready"));
  Thread.sleep(Long.MAX_VALUE);
}
