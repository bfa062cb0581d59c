"""The roles, the launcher's refusals and the bundle, none of which needs an engine."""

import gzip
import os
import random
import shlex
import subprocess
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from roles import Job, RoleError

BUNDLE = Path(__file__).resolve().parents[2] / "cluster/bundle"
HEADER = "road,time,speed"


def speeds(count, seed=1):
    choose = random.Random(seed)
    moments = (datetime(2016, 3, 26) + timedelta(minutes=choose.randrange(3000)) for _ in range(count))
    values = [*range(20, 60), "NA", "43.25"]
    return [f"{choose.randrange(9)},{moment},{choose.choice(values)}" for moment in moments]


def text_of(rows, line_end="\n"):
    return "".join(row + line_end for row in rows).encode()


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "speeds.csv"
    path.write_bytes(text_of([HEADER, *speeds(400)]))
    return path


@pytest.fixture
def plan(keyfold, tmp_path):
    def plan(*arguments, program=keyfold):
        return Job(program, [*arguments, "--parts", 3, "-o", tmp_path / "unused"], tmp_path / "job")

    return plan


@pytest.fixture
def check(keyfold, plan, tmp_path):
    def check(*arguments, splits=(1500,), program=keyfold):
        program.ok(*arguments, "--parts", 3, "-o", tmp_path / "local")
        expected = [path.read_bytes() for path in sorted((tmp_path / "local").glob("part-*"))]
        job = plan(*arguments, program=program)
        for split in splits:
            assert job.run(split) == expected
        return expected

    return check


@pytest.mark.parametrize("stress", ["0", "256"])
@pytest.mark.parametrize(
    "job",
    [
        "top --per day -n 2 --ties",
        "top --per day --one-per hour --keep speed --no-key --format jsonl",
        "top --no-key -n 1",
        "stats --per 15m --align first",
        "stats --per 1h --every 20m --stat count,missing,stddev,first,last,min-time,harmonic",
        "stats --session 40m --stat median,time-weighted",
        "stats --per 1h --fill linear --from 2016-03-26 --to 2016-03-28 --stat mean",
        "stats -k road,@hour,@file --where road=1|2|3 --where speed>3 --missing 41,x --scale 0.1 --dedupe last",
        "stats --per day --input-tz UTC --tz Europe/Berlin --time-format '%Y-%m-%d %H:%M:%S' --stat p85",
        "sort --order value:desc",
        "sort --per day --format json --threads 2",
    ],
)
def test_parts_are_those_of_a_local_run(check, source, job, stress, monkeypatch):
    monkeypatch.setenv("KEYFOLD_STRESS", stress)
    assert any(check(*shlex.split(job), source))


@pytest.mark.parametrize("name", ["hottest", "road_speed"])
def test_c_jobs(check, example, name, tmp_path):
    rows = [row for row in speeds(400) if "NA" not in row]
    if name == "hottest":
        rows = [f"195{row[0]}{row[6:21]}\t{row[22:24]}°C" for row in rows]
    (tmp_path / "input").write_bytes(text_of(rows))
    assert all(check(tmp_path / "input", program=example(name)))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("above", [["\ufeff"], ["A title", "", HEADER, ""]])
def test_a_file_may_be_cut_at_any_byte(check, source, line_end, above):
    source.write_bytes((line_end.join(above) + line_end.join(speeds(4))).encode())
    assert any(check("sort", source, splits=[1, 1000]))


def test_several_files_of_every_kind(check, tmp_path):
    folder = tmp_path / "input"
    folder.mkdir()
    (folder / "a.csv").write_bytes(text_of(["# title", HEADER, *speeds(200)]))
    (folder / "b.csv.gz").write_bytes(gzip.compress(text_of([HEADER, *speeds(200, seed=2)])))
    (folder / "c.csv").write_bytes(b"")
    (folder / "d.csv").write_bytes(HEADER.encode())
    (folder / "e.csv").write_bytes(text_of([row.replace(",", ";") for row in [HEADER, *speeds(200, seed=3)]]))
    assert all(check("stats", "--per", "hour", "--stat", "count,first,last", os.path.relpath(folder)))


def test_fixed_width_lines(check, source):
    assert any(check("sort", "--fixed", "1-1,3-21", "-k", "1", "-t", "2", "--format", "json", "--skip", 1, source))


def test_without_parts_an_empty_result_keeps_its_header(keyfold, source, tmp_path):
    arguments = ["stats", "--where", "road=none", source]
    assert Job(keyfold, arguments, tmp_path / "job").run(1500) == [keyfold.ok(*arguments).stdout_bytes] != [b""]


def test_a_file_whose_sample_has_quoted_line_breaks_is_not_cut(check, source):
    source.write_bytes(text_of([f"{HEADER},note", *(f'{row},"a\nb"' for row in speeds(50))]))
    assert any(check("sort", "-k", "road", source, splits=[10]))


@pytest.mark.parametrize("options", [[], ["--skip-bad"]])
def test_a_cut_inside_quotes_is_an_error(plan, source, options):
    before = text_of([f"{HEADER},note", *(f"{row},x" for row in speeds(60_000))])
    source.write_bytes(before + b'1,2016-03-26 00:00:00,5,"a\n2,2016-03-26 00:00:00,6,b"\n')
    with pytest.raises(RoleError, match=r"holds a line break.*\n.*split\.minsize"):
        plan("stats", "-k", "road", "-v", "speed", *options, source).run(len(before) - 10)


def test_a_bad_row_is_placed_by_line_in_the_first_range_and_by_byte_in_others(plan, source):
    before = source.read_bytes()
    source.write_bytes(before + b"1,2016-03-26 00:00:00,fast\n")
    job = plan("stats", source)
    with pytest.raises(RoleError, match=f"{source}:402: .*'fast' is not a number"):
        job.run(10**6)
    with pytest.raises(RoleError, match=f"{source}: byte {len(before)}: .*'fast' is not a number"):
        job.run(5000)


def test_a_likely_marker_is_judged_on_all_ranges_together(check, plan, source, tmp_path):
    source.write_bytes(text_of([HEADER, "1,2016-03-26 00:00:00,999", *speeds(400)]))
    with pytest.raises(RoleError, match="999 looks like a marker"):
        plan("stats", source).run(1500)
    (tmp_path / "job").rename(tmp_path / "refused")
    source.write_bytes(source.read_bytes() + b"1,2016-03-26 00:00:00,800\n")
    check("stats", source)


@pytest.mark.parametrize(("at", "complaint"), [(7, "another version"), (8, "checksum"), (-1, "checksum")])
def test_a_damaged_block_is_refused(plan, source, at, complaint):
    job = plan("sort", source)
    block = job.map(10**6)[0]
    body = bytearray(block.body)
    body[at] ^= 2
    with pytest.raises(RoleError, match=complaint):
        job.reduce(block.number, [replace(block, body=bytes(body))])


def test_a_block_in_the_wrong_part_is_refused(plan, source):
    job = plan("sort", source)
    with pytest.raises(RoleError, match="checksum"):
        job.reduce(2, [replace(job.map(10**6)[0], number=2)])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["-v", "sped"], "sped"), (["--stat", "mode"], "mode"), (["/dev/null"], "a pipe or a device")],
)
def test_the_plan_refuses_what_every_task_would(plan, source, arguments, complaint):
    with pytest.raises(RoleError, match=f"^2\n.*{complaint}"):
        plan("stats", source, *arguments)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--engine", "flink"], "no engine 'flink'"),
        (["--engine", "spark", "--engine-set", "memory"], "not NAME=VALUE"),
        (["--engine", "spark", "--rejects", "bad.csv"], "--rejects does not work"),
        (["--engine", "spark", "--plot", "a.svg"], "--plot does not work"),
        (["--engine", "spark", "-"], "standard input does not work"),
    ],
)
def test_the_launcher_refuses(keyfold, source, arguments, complaint):
    result = keyfold("stats", source, *arguments)
    assert result.status == 2
    assert complaint in result.stderr


@pytest.mark.parametrize("engine", ["Hadoop", "Spark"])
def test_a_missing_engine_is_named(keyfold, source, engine, tmp_path):
    for folder in ["bin", "temp"]:
        (tmp_path / folder).mkdir()
    for tool in ["sh", "dirname"]:
        (tmp_path / "bin" / tool).symlink_to(f"/bin/{tool}")
    bare = {"PATH": str(tmp_path / "bin"), "HADOOP_HOME": "", "SPARK_HOME": "", "TMPDIR": str(tmp_path / "temp")}
    result = keyfold("stats", source, "--engine", engine.lower(), env=bare)
    assert result.status == 1
    assert f"keyfold: {engine} is not installed" in result.stderr
    assert not list((tmp_path / "temp").iterdir())


@pytest.mark.parametrize(("engine", "flag"), [("hadoop", "-D"), ("spark", "--conf")])
def test_a_dry_run_shows_the_settings_and_none_of_the_job(keyfold, engine, flag):
    setting = "queue=it's $HOME"
    result = keyfold.ok(
        "top", "-v", "TMAX", "hdfs:///weather", "--engine", engine, "--engine-set", setting, "--dry-run"
    )
    submit = shlex.split(result.stdout.splitlines()[-1])
    assert submit[submit.index(flag) + 1] == setting
    assert "TMAX" not in result.stdout


@pytest.mark.parametrize("engine", ["hadoop", "spark"])
def test_the_glue_is_compiled_for_the_oldest_java_of_the_nodes(keyfold, engine):
    assert " --release 17 " in keyfold.ok("top", "hdfs:///weather", "--engine", engine, "--dry-run").stdout


@pytest.mark.parametrize(("temp_dir", "used"), [("chosen", "chosen"), ("on-the-nodes", "usual")])
def test_the_stage_is_in_the_temporary_folder(keyfold, tmp_path, temp_dir, used):
    for folder in ["chosen", "usual"]:
        (tmp_path / folder).mkdir()
    options = ["--engine", "hadoop", "--dry-run", "--temp-dir", tmp_path / temp_dir]
    result = keyfold.ok("stats", "hdfs:///weather", *options, env={"TMPDIR": str(tmp_path / "usual")})
    assert f"{tmp_path / used}/keyfold-" in result.stdout


def test_the_bundle_runs_in_an_empty_root(keyfold, tmp_path):
    root = tmp_path / "root"
    subprocess.run([BUNDLE, keyfold.path, root], check=True)
    job = ["top", "--encoding", "gbk", "--tz", "Asia/Shanghai", "-"]
    rows = "站,时间,气温\n北京,1988-07-01T00:00:00Z,31\n".encode("gbk")
    inside = [
        "unshare",
        "--map-root-user",
        f"--root={root}",
        "/lib/ld.so",
        "--library-path",
        "/lib",
        "/libexec/keyfold",
    ]
    paths = {"PATH": os.environ["PATH"], "GCONV_PATH": "/lib/gconv", "TZDIR": "/zoneinfo"}
    for command, env in [(inside, paths), ([root / "bin/keyfold"], None)]:
        done = subprocess.run([*command, *job], input=rows, env=env, capture_output=True, check=False)
        assert done.stdout.decode() == "站,rank,时间,气温\n北京,1,1988-07-01 09:00:00+09:00,31\n", done.stderr
