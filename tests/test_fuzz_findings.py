"""What the fuzzers found, as ordinary tests. Some can fail only in a build with sanitizers."""

import pytest

READING = "a,2016-05-14,1\n"


@pytest.mark.parametrize("command", ["stats", "top --per day", "sort --order value", "stats --fixed 1-1,3-12,14-14"])
@pytest.mark.parametrize("blank", ["\n", "\n  \n\r\n", "\t\n", "\r\r", "\ufeff\n"])
def test_a_file_of_blank_lines_is_an_empty_file(keyfold, tmp_path, command, blank):
    (path := tmp_path / "blank.csv").write_bytes(blank.encode())
    assert keyfold.ok(*command.split(), path).stdout == keyfold.ok(*command.split(), stdin="").stdout
    expected = keyfold.ok(*command.split(), stdin=READING).stdout
    assert keyfold.ok(*command.split(), path, "-", path, stdin=READING).stdout == expected


@pytest.mark.parametrize("blank", [",,\n", ";\r\n;\r\n"])
def test_a_file_of_bare_delimiters_is_an_empty_file(keyfold, tmp_path, blank):
    (path := tmp_path / "blank.csv").write_bytes(blank.encode())
    assert keyfold.ok("sort", path, "-", path, stdin=READING).stdout == READING


@pytest.mark.parametrize("command", ["stats", "top", "stats --per day", "stats --where value>0", "sort --order value"])
@pytest.mark.parametrize("blank", [",,\n", '"","",""\n\n,,\n'])
def test_a_header_above_empty_rows_is_a_header_alone(keyfold, tmp_path, command, blank):
    header = "key,time,value\n"
    (path := tmp_path / "blank.csv").write_text(header + blank)
    assert keyfold.ok(*command.split(), path).stdout == keyfold.ok(*command.split(), stdin=header).stdout
    expected = keyfold.ok(*command.split(), stdin=header + READING).stdout
    assert keyfold.ok(*command.split(), path, "-", path, stdin=header + READING).stdout == expected


@pytest.mark.parametrize("command", ["stats", "top --per day", "stats --fixed 1-2,3-4"])
def test_a_header_of_one_column_above_empty_lines(keyfold, command):
    assert (
        keyfold.ok(*command.split(), stdin="name\n\n\n").stdout == keyfold.ok(*command.split(), stdin="name\n").stdout
    )


def test_where_on_an_empty_cell(keyfold):
    result = keyfold.ok("stats", "--stat", "sum", "--no-key", "--where", "1!=a", stdin="a,1\n,2\nb,4\n")
    assert result.stdout == "sum\n6\n"


@pytest.mark.parametrize(
    ("command", "row", "words"),
    [
        ("stats -v 3", b"a,x,1e32", "too large to add up"),
        ("top -v 3 --one-per 2", b"a,\xff,1", "not UTF-8"),
        ("sort --order 2", b"a," + b"x" * 20000 + b",1", "longer than the limit"),
    ],
    ids=["stats", "top", "sort"],
)
def test_a_bad_key_does_not_hide_an_earlier_bad_row(keyfold, command, row, words):
    result = keyfold(*command.split(), "-k", "1", stdin=b"a,x,1\n" * 9 + row + b"\na,x,1\n\xff,x,1\n")
    assert (result.status, ":10: " in result.stderr, words in result.stderr) == (1, True, True), result.stderr
