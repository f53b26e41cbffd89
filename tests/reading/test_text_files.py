import gzip
import io
import zipfile

import pandas as pd
import pytest

from dagster_bancada.io.reading import MonthFilter, ReadOptions, limits, read_header, read_table

KINDS = {"região": "id", "valor": "amount", "data": "date", "fraude": "outcome"}
HEADER = "região;valor;data;fraude\n"
ROWS = "São Paulo;1.299,50;25/12/2025;não\nPará;12,5;01/11/2025;sim\n"
CLEAN = HEADER + ROWS
EXPECTED = [
    ["São Paulo", 1299.5, pd.Timestamp("2025-12-25"), 0],
    ["Pará", 12.5, pd.Timestamp("2025-11-01"), 1],
]


def each_line(template, joint=";"):
    return "".join(template.format(line.replace(";", joint)) for line in CLEAN.splitlines())


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(";", "\t"),
    "pipes": CLEAN.replace(";", "|"),
    "quoted commas": each_line('"{}"\n', '","'),
    "spaces before quotes": each_line('"{}"\n', '", "'),
    "padded": each_line(" {} \n", " ; "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "unicode text": CLEAN.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
    "decomposed accents": CLEAN.replace("ã", "a\u0303"),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
    "sep line": "sep=;\n" + CLEAN,
    "title": "Fraude, valor e data, 2025\nGerado em;26/12/2025\n;;;\n\n" + CLEAN,
    "empty rows": each_line("{}\n\n;;;\n  \n;\n"),
    "other case": HEADER.upper().replace("Ã", "A") + ROWS,
    "trailing delimiters": each_line("{};;\n"),
    "trailing delimiter in the header": HEADER.replace("\n", ";\n") + ROWS,
    "trailing delimiters in the rows": HEADER + ROWS.replace("\n", ";\n"),
    "one trailing delimiter": CLEAN.replace("não\n", "não;\n"),
    "empty first column": each_line(";{}\n"),
    "total": CLEAN + "Total geral;1.312,00;;1\n",
    "notes": CLEAN + "\n(2 rows affected)\nFonte: sistema;;;\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "repeated header": CLEAN.replace("Pará", "\ufeff" + HEADER + "Pará"),
    "line ends in quotes": each_line('{};"a;\n""b"" c"\n'),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_to_save_gives_the_clean_result(save, way):
    path = save(SAVED_AS[way])
    assert read_table(path, KINDS).frame.to_numpy().tolist() == EXPECTED
    assert [title.lower() for title in read_header(path)[1:4]] == list(KINDS)[1:]


def test_notes_say_how_the_file_was_read(save):
    notes = read_table(save("Casos\n" + SAVED_AS["total"], encoding="cp1252"), KINDS).notes
    assert "cp1252 text separated by semicolons, with the header on line 2" in notes[0]
    assert "line 5 ('Total geral 1.312,00 1')" in notes[1]
    assert "decimal comma" in notes[3]
    assert "day first" in notes[4]


def test_options_replace_detection(save, refusal):
    path = save(CLEAN.replace(";", "~"), encoding="utf-16-le")
    assert "--encoding" in refusal(read_table, path, KINDS)
    assert "--delimiter" in refusal(read_table, path, KINDS, ReadOptions(encoding="utf-16-le"))
    options = ReadOptions(encoding="utf-16-le", delimiter="~")
    assert read_table(path, KINDS, options).frame.to_numpy().tolist() == EXPECTED
    assert "--encoding" in refusal(read_table, path, KINDS, ReadOptions(encoding="utf-8"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_late_accent_decides_the_encoding(save, encoding):
    path = save("y;z\n" + "sim;1\n" * 50_000 + "não;1\n", encoding=encoding)
    assert read_table(path, {"y": "outcome"}).frame["y"].iloc[-1] == 0


@pytest.mark.parametrize("name", ["°", "BaA%ÇbÇ%", 'Loja, "A"', "中文"])
def test_odd_text_stays_as_written(save, name):
    path = save('g,y\n"' + name.replace('"', '""') + '",1\n')
    assert read_table(path, {"g": "id"}).frame["g"].tolist() == [name]


def test_a_case_with_blank_mapped_cells_is_kept(save):
    path = save("id,s,y\n1,0.5,1\n2,,\n,,\nMaria Silva,0.1,0\n4,,\n")
    frame = read_table(path, {"s": "score", "y": "outcome"}).frame
    assert frame["s"].isna().tolist() == [False, True, False, True]


def test_a_merchant_called_total_is_kept(save):
    assert len(read_table(save("m,s\nTotal,1\nShell,2\nTotal,3\n"), {"s": "score"}).frame) == 3


def test_a_single_column_and_a_header_alone(save):
    assert read_table(save("s\n0,5\n0,25\n"), {"s": "score"}).frame["s"].tolist() == [0.5, 0.25]
    assert read_table(save(HEADER), KINDS).frame.shape == (0, 4)


def test_lines_are_the_files_own(save, refusal):
    path = save('Title\n\ns,note\n1,"a\nb"\n\nbad,c\n')
    assert "'bad' on line 7" in refusal(read_table, path, {"s": "score"})


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("s,y,n\n1,0,a\n2,1\n3,0,b\n", "line 3 has 2"),
        ("s,y,n\n1,0,a\n2", "line 3 has 1"),
        ("s,y,n\n1,0,\n1,1,0,\n1,0,\n", "line 3 has 4"),
        ("s,y\n0,5,1\n0,7,0\n", "line 2 has 3"),
        ("s,y\n" + "1,0,\n" * 200 + "0,5,1\n", "line 202 has 3"),
        ('s,y,n\n1,0,"a\n2,1,b\n3,0,c\n', "Line 2 opens a quote"),
        ('s,y,n\n1,0,"a\n2,1,"b\n3,0,c\n', "Line 2 opens a quote"),
        ("s,y,s\n1,0,2\n", "appears 2 times"),
        ("1,0\n2,1\n", "'s' was not found"),
        ("", "empty"),
        ("\ufeff\n,,\n", "empty"),
    ],
)
def test_a_broken_file_is_refused_by_cause(save, refusal, text, named):
    assert named in refusal(read_table, save(text), {"s": "score", "y": "outcome"})


def test_what_is_not_a_table(save, refusal, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as folder:
        folder.writestr("cases.csv", CLEAN)
    assert "Unzip" in refusal(read_table, save(archive.getvalue()), KINDS)
    assert "damaged" in refusal(read_table, save(SAVED_AS["gzip"][:-12]), KINDS)
    assert "damaged" in refusal(read_table, save(b"PAR1\x15" + bytes(50)), KINDS)
    assert "spreadsheet" in refusal(read_table, save(b"\xd0\xcf\x11\xe0" + bytes(600)), KINDS)
    assert "not CSV" in refusal(read_table, save(bytes(range(256))), KINDS)
    assert "no file" in refusal(read_table, tmp_path / "absent.csv", KINDS)


def test_features_get_their_numbers_back(save):
    path = save("n;x;code;word\n1;0,5;007;NA\n2;;8;b\n")
    frame = read_table(path, dict.fromkeys(["n", "x", "code", "word"], "raw")).frame
    assert frame.iloc[0].tolist() == [1, 0.5, "007", "NA"]
    assert frame["n"].dtype == "int64"


def test_months_are_cut_after_the_convention_is_settled(save):
    path = save(CLEAN + "Acre;1;;sim\n")
    frame = read_table(path, KINDS, months=MonthFilter("data", "2025-11", "2025-11")).frame
    assert frame["região"].to_dict() == {0: "Pará", 1: "Acre"}


def test_limits(save, refusal, monkeypatch):
    kinds = {"s": "id"}
    assert "20,000" in refusal(read_table, save("s" + ",c" * 20_000), kinds)
    long_field = "s,y\n" + "1,0\n" * 200 + "x" * 131_073 + ",0\n1,0\n"
    assert "Line 202 is over the limit" in refusal(read_table, save(long_field), kinds)
    assert "over the limit" in refusal(read_table, save(gzip.compress(bytes(2**23))), kinds)
    packed = save(gzip.compress(b"s\n" + b"1\n" * 1_000))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000)
    assert "Unpacked" in refusal(read_table, packed, kinds)
    monkeypatch.setattr(limits, "MAX_ROWS", 999)
    assert "more rows" in refusal(read_table, packed, kinds)
