"""A table gets its one sensible reading, or a question whose choices settle it."""

import shlex

import pytest

import hypspace as hs
from hypspace.cli.console import as_flag
from hypspace.errors import AmbiguousError
from hypspace.sources import read_text
from hypspace.sources.loading import parse_puzzle, puzzle_doubts, puzzle_names, puzzle_text


def column(name, cells, labels="yes no"):
    """A table of one column to try, a plain feature, and a label."""
    cells, labels = cells.split("|"), labels.split()
    rows = (f"{cell};{'uuv'[row % 3]};{labels[row % len(labels)]}" for row, cell in enumerate(cells))
    return "\n".join([f"{name};a;out", *rows])


def summary(data):
    """The examples, the features with # after the numeric ones, and the label with its positive class."""
    names = [each.name + ("#" if isinstance(each, hs.NumericFeature) else "") for each in data.domain]
    return f"{len(data)}: {', '.join(names)} -> {data.target.name} {data.target.positive}"


def question(read, *source, **options):
    with pytest.raises(AmbiguousError) as raised:
        read(*source, **options)
    return raised.value


READ = {
    "bipolar.csv": "4: x1#, x2# -> t 1",
    "brackets.txt": "4: x1, x2 -> y yes",
    "chinese-names.csv": "4: 天气, 风 -> 出门 是",
    "cp1250.csv": "4: Niebo, Wiatr -> Wyjść tak",
    "cp1251.csv": "4: Небо, Ветер -> Гулять None",
    "cp1252-degrees.csv": "4: Temp °C# -> Frost yes",
    "gbk.csv": "4: 天气, 风 -> 出门 是",
    "label-first-no-header.data": "8: x1, x2, x3 -> y yes",
    "label-first-yesno.csv": "6: Go, Sky -> Place None",
    "label-twice.csv": "6: size, colour, kind -> kind_code 1",
    "label-unnamed.tsv": "4: colour, size -> y yes",
    "names-nearly-unique.csv": "12: fur, eggs -> group 1",
    "pandas-header.csv": "4: 0, 1 -> 2 1",
    "positive-admitted.csv": "4: Study -> Result None",
    "positive-negated.csv": "4: Fur -> Kind mammal",
    "positive-russian.csv": "4: Небо -> Гулять None",
    "three-classes.csv": "4: Fur, Flies -> Kind None",
    "totals.csv": "4: a, b -> y 1",
    "truth-vf.csv": "4: p, q -> r V",
    "units.csv": "6: Height# -> Tall yes",
}
# The reading that one of the choices gives, or else the line to correct.
ASKED = {
    "as-above.csv": "6: Sky, Wind -> Go yes",
    "counts.csv": "120: dept -> status None",
    "empty-means-no.csv": "5: Sky, Wind -> Go yes",
    "full-stop.csv": "line 3",
    "header-doubt.csv": "4: x1, x2, x3 -> y None",
    "id-german.csv": "6: Wetter, Wind -> Spielen ja",
    "kmap.txt": "line 5",
    "label-named-first.csv": "6: stem, ring -> class None",
    "label-second-survived.csv": "6: Deck, Sex, Port -> Survived 1",
    "label-typo.csv": "line 4",
    "minterm-column.csv": "8: A, B, C -> F 1",
    "na-in-numbers.csv": "5: Temp#, Wind -> Go yes",
    "numeric-target.csv": "9: Sky, Wind -> Visitors None",
    "packed-bits.txt": "line 2",
    "remarks-last.csv": "4: Sky, Wind -> Go yes",
    "several-outputs.csv": "4: A, B -> Carry 1",
    "size-line.txt": "line 1",
    "transposed.csv": "line 3",
    "../traps/class-first.csv": "6: soil, lid -> class yes",
    "../traps/stray-word.csv": "5: soil, depth# -> grows yes",
}


def test_every_sample_is_tried(files):
    assert {path.name for path in (files / "defaults").iterdir()} - {*READ, *ASKED} == {"header-only.csv"}


@pytest.mark.parametrize("name", READ)
def test_a_sample_with_one_sensible_reading_gets_it(files, name):
    assert summary(hs.load(files / "defaults" / name)) == READ[name]


@pytest.mark.parametrize("name", ASKED)
def test_a_sample_with_several_readings_gets_a_question(files, name):
    path = files / "defaults" / name
    error = question(hs.load, path)
    readings = [summary(hs.load(path, **choice)) for choice in error.choices]
    assert ASKED[name] in (error.doubts[0].question if ASKED[name].startswith("line") else readings)
    assert len(hs.load(path, as_is=True))


def test_a_header_alone_has_no_examples(files):
    with pytest.raises(hs.InputError, match="no examples"):
        hs.load(files / "defaults/header-only.csv")
    assert len(hs.load(files / "defaults/header-only.csv", header=False)) == 1


def test_empty_cells_are_filled_as_chosen(files):
    above = hs.load(files / "defaults/as-above.csv", empty="above")
    assert [example.instance[0] for example in above] == ["sunny"] * 3 + ["rainy"] * 3
    ticked = read_text("soil,wet,weed\nclay,x,\nsand,,spotted\nloam,x,", empty="no")
    assert (ticked.positive.tolist(), ticked.domain["wet"].values) == ([False, True, False], ("x", "not x"))


ANIMALS = "otter|lynx|heron|newt|vole|tern|pike|stoat|adder|hare"
DOUBTFUL = [
    ("class,soil,lid\nyes,clay,0\nno,sand,1", "2: soil, lid -> class yes"),
    ("y,x1,x2\n1,0,0\n0,1,1", "2: x1, x2 -> y 1"),
    ("f,a,b\n1,0,0\n0,1,1", "2: a, b -> f 1"),
    ("+1,0.5,2\n-1,0.7,2\n+1,0.1,3", "3: x1#, x2# -> y +1"),
    ("A,B,AND,OR,XOR\n0,0,0,0,0\n0,1,0,1,1\n1,0,0,1,1\n1,1,1,1,0", "4: A, B -> XOR 1"),
    ("p q | ¬p | f\nT T | F | T\nT F | F | F\nF T | T | T\nF F | T | T", "4: p, q -> f T"),
    ("a,b,c,f\n0,0,0,0\n1,0,1,1\n0,1,1,1\n1,1,0,0", "4: a, b -> f 1"),
    (column("RID", "1|2|3|3|5|6"), "6: a -> out yes"),
    (column("animal", "dog|cat|eagle|snake"), "4: a -> out yes"),
    (column("x", "1|2|3|4"), "4: x#, a -> out yes"),
    (column("Year", "2015|2016|2017|2018|2019|2020"), "6: a -> out yes"),
    (column("when", "|".join(f"2024-01-{day}" for day in range(10, 22))), "12: a -> out yes"),
    (column("index", "0.7|0.2|0.5"), "3: index#, a -> out yes"),
    (column("vitamin", "B12|B6|B1"), "3: vitamin, a -> out yes"),
    (column("count", "5|2|2"), "9: a -> out yes"),
    (column("depth", "12.5|n/a|8|30"), "3: depth#, a -> out yes"),
    (column("depth", "12.5|NA|NA|NA|30"), "2: depth#, a -> out yes"),
    (column("depth", "12.5|-|8|8"), "3: depth#, a -> out yes"),
    (column("depth", "12.5||8|8"), "3: depth#, a -> out yes"),
    (column("depth", "1,234|5|5"), "3: depth#, a -> out yes"),
    ("soil,go,\nclay,yes,\nsand,no,check this\nloam,yes,", "3: soil -> go yes"),
    (column("wet", "yes|NA|no"), "3: wet, a -> out yes"),
    ("soil,grows,Notes\nclay,yes,yes\nsand,no,no", "2: soil -> grows yes"),
    ("soil,go,why\nclay,yes,\nsand,no,dry\nloam,yes,\nsand,no,odd", "4: soil -> go yes"),
    (column("b", "u|v|u|v", "yes no NA yes"), "3: b, a -> out yes"),
    (column("b", "u|v|u|v|u|v", "cat dog ferret #N/A cat dog"), "5: b, a -> out None"),
    ("Sky Temp | Play\nsunny warm | yes\nsunny cold | no", "2: Sky, Temp -> Play yes"),
    (
        "Sky,Air,Enjoy\nState,Temp,Sport\nsun,warm,yes\nrain,cold,no\nsun,cold,no",
        "3: Sky State, Air Temp -> Enjoy Sport yes",
    ),
    ("2019,2020,trend\n5,7,up\n6,2,down\n1,4,up\n3,2,down", "4: 2019#, 2020# -> trend None"),
    (",2019,2020,2021\nann,1,4,0\nbob,2,4,1\ncy,2,5,1", "3: 2019#, 2020# -> 2021 1"),
    ("A,B,C\nA,B,yes\nB,B,no\nA,A,no", "3: A, B -> C yes"),
    ("\n".join(f"{row % 3},{row * 7 % 5},{row * 1.5}" for row in range(9)), "9: x1#, x2# -> y None"),
]


@pytest.mark.parametrize(("text", "meant"), DOUBTFUL)
def test_each_choice_settles_its_question_and_one_gives_what_was_meant(text, meant):
    assert meant in [summary(read_text(text, **choice)) for choice in question(read_text, text).choices]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (column("soil", "clay|sand|clay."), "'clay.' in line 4"),
        (column("soil", "wet clay|sand|wet-clay"), "'wet-clay' in line 4"),
        (column("sky", "sunny|rainy|suny|sunny"), "a slip for 'sunny'"),
        (column("b", "u|v|u|v|u", "mammal bird mamal mammal bird"), "'mamal' in line 4"),
        (column("b", "u|v|u|v", "yes no yess no"), "'yess' in line 4"),
        (column("b", "u|v|u", "yes no yse"), "'yse' in line 4"),
        (column("b", "u|v|u|v|u", "yes no 1 no yes"), "'1' in line 4"),
        (column("depth", "1|2|three|4|4"), "'three' in line 4"),
        (column("depth", "1,5|2.5|3.5|3.5"), "'1,5' in line 2"),
        (column("size", "150 cm|1.8 m|160 cm|172 cm|165 cm|190 cm"), "meant as a number"),
        (column("bits", "001|010|110"), "several values"),
        (column("point", "(1, 2)|(0, 3)"), "several values"),
        ("x1 0 0 1 1\nx2 0 1 0 1\ny 0 1 1 0", "transpose"),
        ("A 0 0 1 1\nB 0 1 0 1\nQ 0 1 1 0", "transpose"),
        ("Day,1,2,3,4\nSky,sun,rain,sun,rain\nWind,weak,weak,high,high\nGo,yes,no,yes,no", "transpose"),
        ("Sky,sun,rain,sun,rain\nWind,weak,weak,high,high\nGo,yes,no,yes,no", "transpose"),
        ("<Sunny, Warm> +\n<Rainy, Cold> -\n<Sunny, Cold> +", "remove the brackets"),
        ("a,b,f,a,b,f\n0,0,0,1,0,1\n0,1,1,1,1,0", "side by side"),
        ("4,2,setosa\n5.1,3.5,0\n4.9,3,0\n7,3.2,1\n6.4,3.2,1", "the size of the table"),
        ("hours,ok\n2,0\n6,1\n4,1\n4,0.67", "line 5 sum up"),
        (column("b", "u|v|u", "yes no ???"), "'???' in line 4"),
        ("a\\b 0 1\n0 0 1\n1 1 0", "Karnaugh"),
        ("00 01 11 10\n0 1 0 0 1\n1 0 1 1 0", "line"),
        ("soil,depth,y\nclay,1,1\nsand,2,0\nclay,4,1\nSumme,7,2", "line 5 sum up"),
        ("soil,depth,y\nclay,1,1\nsand,2,0\nclay,3,0\nMean,2,0.33", "line 5 sum up"),
        ("a & y \\\\\n\\sun & yes \\\\\nrain & no \\\\", "LaTeX command \\sun in line 2"),
        ("w\ta\ty\nc\td\td\nweight\t\tclass\n0.5\tu\tyes\n1\tv\tno", "weights in w"),
        ("line,y\n" + "\n".join(f"so {word} it,1" for word in "abcdef"), "text="),
    ],
)
def test_what_only_the_file_can_settle_is_named(text, words):
    with pytest.raises(hs.InputError) as raised:
        read_text(text)
    assert words in str(raised.value)
    for choice in getattr(raised.value, "choices", ()):
        assert len(read_text(text, **choice))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("x,y,hit\n4,4,+\n5,3,-\n1,3,-", "3: x#, y# -> hit +"),
        ("Class,Sex,Survived\n1st,m,yes\n2nd,f,no", "2: Class, Sex -> Survived yes"),
        (
            "soil,wind,Play\nclay,low,Play\nsand,low,Don't Play\nclay,high,Play\nsand,high,Play",
            "4: soil, wind -> Play Play",
        ),
        ("soil,exam\nclay,pass\nsand,fail", "2: soil -> exam pass"),
        ("petal,species\n1.4,setosa\n4.7,versicolor\n6,virginica", "3: petal# -> species None"),
        ("a,b,y\n0,0,0\n0,1,-\n1,0,1", "2: a, b -> y 1"),
        ("x0,x1,x2,y\n1,0,0,0\n1,0,1,1\n1,1,0,1\n1,1,1,0", "4: x0, x1, x2 -> y 1"),
        ("a,b,f\n-,-,-\n-,+,+\n+,-,+\n+,+,-", "4: a, b -> f +"),
        ("a,b,f\n-,-,no\n-,yes,yes\nyes,-,yes\nyes,yes,no", "4: a, b -> f yes"),
        ("a,b,f\n0,x,0\n1,0,1", "3: a, b -> f 1"),
        ("a,b,f\n0,-,0\n1,0,1\n1,1,0", "4: a, b -> f 1"),
        ("fur,tail,y\nx,0,1\n,1,0\nx,1,1", "3: fur, tail -> y 1"),
        ("A,B,F\nT,T,T\nT,F,F\nF,T,F\nF,F,F", "4: A, B -> F T"),
        ("1,1,yes\n1,0,no\n0,1,no\n0,0,no\n0,0,no", "5: x1, x2 -> y yes"),
        ("0,1,2\n0,0,0\n0,1,1\n1,1,0", "3: 0, 1 -> 2 1"),
        ("(1, 2, yes),\n(3, 2, no),", "2: x1#, x2# -> y yes"),
        (
            "Inputs,,Output\nsoil,light,grows\nclay,low,yes\nsand,low,no\nclay,high,no",
            "3: soil, light -> grows yes",
        ),
        (
            "soil,depth,grows\n-,[cm],yes/no\nclay,1,yes\nsand,2,no\nclay,4,yes",
            "3: soil, depth# -> grows yes",
        ),
        ("hours,passed\n1,no\n2,no\n3,no\n4,yes\n5,yes\n6,yes", "6: hours# -> passed yes"),
        ("grade,age,y\nlow,1,0\nhigh,2,1\nlow,3,0\naverage,4,1", "4: grade, age# -> y 1"),
        ("dem,y,n,y\nrep,n,y,y\ndem,y,y,n\nrep,n,n,n", "4: x1, x2, x3 -> y y"),
        (column("response_time", "0.31|0.42|0.5|0.77|0.9|1.2"), "6: response_time#, a -> out yes"),
        (column("b", "u|v|u|v|u", "yes no maybe yes no"), "5: b, a -> out None"),
        (column("b", "u|v|u|v|u", "good vgood good acc unacc"), "5: b, a -> out None"),
        (column("b", "u|v|u|v|u", "A B C D A"), "5: b, a -> out None"),
        (column("soil", "clay|sand||clay|loam|"), "6: soil, a -> out yes"),
        (column("wet", "yes|unknown|no"), "3: wet, a -> out yes"),
        (column("doors", "2|3|4|5more|2|3|4|5more"), "8: doors, a -> out yes"),
        (column("kids", "0|1|2|3+|1"), "5: kids, a -> out yes"),
        (column("wait", "0-10|10-30|30-60|>60"), "4: wait, a -> out yes"),
        (column("term", "1 month|1 year|2 years|1 year"), "4: term, a -> out yes"),
        (column("net", "3G|4G|5G|4G"), "4: net, a -> out yes"),
        (column("patrons", "None|Some|Full|None"), "4: patrons, a -> out yes"),
        (column("square", "x|o|b|x"), "4: square, a -> out yes"),
        (column("price", "$3|-$4|$5"), "3: price#, a -> out yes"),
        (column("rain", "10%|12.5%|0%"), "3: rain#, a -> out yes"),
        (column("age", "1 year|2 years|5 years"), "3: age#, a -> out yes"),
        (column("depth", "(3)|4|5-"), "3: depth#, a -> out yes"),
        (column("income", "125K|100K|70K|120K|95K|60K"), "6: income#, a -> out yes"),
        (column("pay", "$52,000|$9,900|$101,250"), "3: pay#, a -> out yes"),
        (column("smoker", "Yes|no|yes|NO|Y|N"), "6: smoker, a -> out yes"),
        (column("sky", "Sun|rain|sun|RAIN"), "4: sky, a -> out yes"),
        ("a,b,c,flu\nyes,yes,no,+\nno,yes,no,-\nyes,no,yes,+\nno,no,yes,-", "4: a, b, c -> flu +"),
        ("data = [\n  ['red', 3, 'yes'],\n  ['red', 1, 'no'],\n]", "2: x1, x2# -> y yes"),
        ("# size wet ok\n1.5e+00 1.0e+00 1.0e+00\n2.5e+01 0.0e+00 0.0e+00", "2: size#, wet -> ok 1"),
        (column("Day", "D1|D2|D3"), "3: a -> out yes"),
        (column("ID", "17|5|230"), "3: a -> out yes"),
        (column("animal", ANIMALS), "10: a -> out yes"),
    ],
)
def test_an_ordinary_table_gets_no_question(text, meant):
    assert summary(read_text(text)) == meant


def test_no_course_file_gets_a_question(data_dir):
    folders = [data_dir / name for name in ("uci", "formats", "cp4im", "pla")]
    assert all(len(hs.load(path)) for folder in folders for path in folder.iterdir())


def test_all_doubts_are_asked_together_and_a_script_gets_their_flags(cli):
    text = "Tag,class,depth,lid\n1,yes,NA,0\n2,no,3,0\n3,no,5,1\n4,yes,5,1"
    error = question(read_text, text)
    assert (len(error.doubts), len(error.choices)) == (3, 8)
    run = cli("check", "-", "--rule", "true", input=text)
    assert run.status == 2 and "--label class" in run.err and "--na NA --missing drop" in run.err
    for choice in error.choices:
        flags = shlex.split(" ".join(as_flag(name, value) for name, value in choice.items()))
        reading = cli("check", "-", "--rule", "true", "--json", *flags, input=text).json["reading"]
        assert reading["features"] == list(read_text(text, **choice).domain.names)
    assert (
        cli("check", "-", "--rule", "true", "--json", "--as-is", input=text).json["reading"]["label"] == "lid"
    )


def test_a_point_may_group_thousands_where_semicolons_part_the_cells():
    text = column("price", "1.250|980|12.400")
    first = [read_text(text, **choice)[0].instance[0] for choice in question(read_text, text).choices]
    assert first == [1.25, 1250]
    for plain in (text.replace(";", ","), text.replace("980", "9.8"), as_puzzle(text)):
        assert read_text(plain)[0].instance[0] == 1.25


def test_naming_a_class_of_the_last_column_settles_the_label():
    assert read_text("class,soil,lid\nyes,clay,on\nno,sand,off", positive="on").target.name == "lid"


def test_a_caller_that_fills_missing_numbers_is_not_told_to_drop_rows():
    text = column("depth", "12.5|n/a|8|30")
    assert question(read_text, text, missing_numbers=True).choices[0] == {"na": ["n/a"]}


def test_a_wide_table_gets_few_questions():
    def wide(odd):
        rows = [[f"c{index}" for index in range(30)], *([cell] * 30 for cell in ("1.5", odd, "2", "7", "7"))]
        return "\n".join(",".join([*row, label]) for row, label in zip(rows, "y10101", strict=True))

    assert len(question(read_text, wide("n/a")).doubts) == 1
    assert len(question(read_text, wide("oops")).doubts) == 8


def as_puzzle(table, keys=""):
    return f"format = 1\n{keys}\ntable = '''\n{table}'''"


@pytest.mark.parametrize(
    ("name", "read", "is_doubtful"),
    [
        ("traps/row-number.csv", "6: RID#, soil, light -> grows yes", True),
        ("traps/x-dont-care.csv", "8: p, q, r -> out 1", True),
        ("traps/x-inputs.csv", "4: a, b, c -> f 1", True),
        ("traps/bar-truth-table.txt", "4: a b -> f 1", True),
        ("traps/two-line-header.csv", "4: in, in_2 -> out 1", False),
        ("traps/string-column.tab", "6: tag, a, b -> y yes", None),
        ("traps/class-first.csv", "6: class, soil -> lid 1", True),
        ("defaults/positive-negated.csv", "4: Fur -> Kind non-mammal", False),
        ("defaults/three-classes.csv", "4: Fur, Flies -> Kind reptile", False),
        ("defaults/names-nearly-unique.csv", "12: creature_name, fur, eggs -> group 1", True),
        ("defaults/units.csv", "6: Height -> Tall yes", True),
        ("defaults/totals.csv", "5: a#, b# -> y 1", True),
        ("defaults/pandas-header.csv", "5: x1#, x2, x3 -> y 1", None),
    ],
)
def test_the_table_of_a_puzzle_is_read_as_it_always_was(files, name, read, is_doubtful):
    text = as_puzzle((files / name).read_text(encoding="utf-8"))
    if name.endswith("pandas-header.csv"):
        assert len(read_text(text, missing_numbers=True)) == 5
    else:
        assert summary(read_text(text)) == read
    assert is_doubtful in (None, bool(puzzle_doubts(parse_puzzle(text))))


def test_no_built_in_puzzle_has_a_doubt():
    assert [name for name in puzzle_names() if puzzle_doubts(parse_puzzle(puzzle_text(name)))] == []


def test_a_puzzle_can_confirm_a_column():
    assert puzzle_doubts(parse_puzzle(as_puzzle("RID,a,y\n1,u,1\n2,v,0\n3,u,0\n4,u,0", "keep = 'RID'"))) == ()


def test_another_label_of_a_puzzle_has_no_assumed_positive_class():
    assert hs.load("playtennis", label="Wind").target.positive is None


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Počasí;Vítr;Hrát\nslunečno;slabý;ano\ndéšť;silný;ne"),
        ("cp1251", "Погода;Вітер;Грати\nсонячно;слабкий;так\nдощ;сильний;ні"),
        ("cp1252", "Himmel;Stärke;Spielen\nsonnig;mäßig;ja\nbewölkt;stark;nein"),
        ("cp1253", "Καιρός;Άνεμος;Παιχνίδι\nήλιος;ασθενής;ναι\nβροχή;ισχυρός;όχι"),
        ("cp1254", "Hava;Rüzgâr;Oyna\ngüneşli;zayıf;evet\nyağmurlu;güçlü;hayır"),
        ("cp932", "天気,風,遊ぶ\n晴れ,弱い,はい\n雨,強い,いいえ"),
        ("cp949", "날씨,바람,놀이\n맑음,약함,예\n비,강함,아니오"),
    ],
)
def test_a_spreadsheets_code_page_is_recognised_and_named(encoding, text):
    data = hs.load(text.encode(encoding))
    assert data == read_text(text) and "text in " in repr(data)


def test_an_encoding_can_be_named_and_holds_for_the_test_rows():
    content = "Año,y\nniño,yes\nniña,no".encode("mac_roman")
    data = hs.load(content, encoding="mac_roman")
    assert data.domain["Año"].values == ("niño", "niña")
    assert hs.load(content, like=data) == data
    for encoding, message in [
        ("utf-8", "as utf-8, it is neither text"),
        ("nope", "no encoding"),
        ("hex", "no encoding"),
    ]:
        with pytest.raises(hs.InputError, match=message):
            hs.load(content, encoding=encoding)
