"""A list to place parses correctly, or the error names the line and the resolving argument."""

import pytest

import cpfill
from cpfill import Dialect, InputError

PETS = {"CAT": "Purrs a lot", "GUINEAPIG": "Squeaks", "OWL": "Hoots, at night"}


@pytest.fixture
def read_list(tmp_path):
    def read_list(content, name="list.txt", **dialect):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cpfill.read_words(tmp_path / name, dialect=Dialect(**dialect), to_place=True)

    return read_list


def format_pet_list(line, *heading):
    words = ("cat", "guinea pig", "owl")
    rows = zip((1, 2, 3), "abc", words, PETS.values(), strict=True)
    return "\n".join([*heading, *(line.format(n=n, a=a, w=w, c=c) for n, a, w, c in rows)])


@pytest.mark.parametrize(
    "text",
    [
        format_pet_list("{w},{c}"),
        format_pet_list('{w},"{c}"', "Vocabulary Word,Definition"),
        format_pet_list("{c},{w}", "Clue,Answer"),
        format_pet_list("{w};{c}", "Wort;Hinweis"),
        format_pet_list("{c};{w}", "Définition;Mot"),
        format_pet_list("{w};{c}", "СЛОВО;Подсказка"),
        format_pet_list("{w};{c}", "Kelime;İpucu"),
        format_pet_list("{w};{c}", "Spanish;English"),
        format_pet_list("{w};noun;{c}", "Word;Word class;Meaning"),
        format_pet_list("{w};{c}", "Our pets", "Ms Lee", "", "Term;Hint"),
        format_pet_list("{w};{c}", "Our pets", ""),
        format_pet_list("{w};{c}", "sep=;"),
        format_pet_list("{n};{w};{c}"),
        format_pet_list("{n}.\t{w}\t{c}", "#\tWord\tClue"),
        format_pet_list("{n}.\t{w}\t{c}"),
        format_pet_list("{n}.\xa0\xa0{w} – {c}", "Unit 4"),
        format_pet_list("({n}) {w} = {c}"),
        format_pet_list("{w}:{c}"),
        format_pet_list("☐ {w} ...... {c}"),
        format_pet_list("2{n}\t{w}\t{c}"),
        format_pet_list("| {w} | {c} |", "| Word | Explanation |", "|---|:--|"),
        format_pet_list("{w} n. - {c}"),
        format_pet_list("{w}, n.;{c}"),
        format_pet_list("{n} - {w} - {c}"),
        format_pet_list("{a}) {w}: {c}", "Pets:"),
        format_pet_list("•\t{w}: {c}"),
        format_pet_list("- **{w}** - {c}"),
        format_pet_list("\uf0b7 {w} (n.)—{c}"),
        format_pet_list("¡{w}! [noun] | {c}"),
        "cat - Purrs a lot\nguinea pig– Squeaks\nowl: Hoots, at night",
    ],
)
def test_list_formatting_variants(read_list, text):
    words = read_list(text)
    assert (words.ordered_words, words.clues) == (list(PETS), PETS)
    assert words.phrases == {"GUINEAPIG": "GUINEA PIG"}


@pytest.mark.parametrize(
    "text",
    [
        "Hund,dog\nKatze,cat\nMaus,mouse\nPferd,horse",
        "el perro,dog\nla casa,house\nel sol,sun",
        "New York,City\nTexas,State\nOhio,River",
        "DNA,Genetic material\nenzyme,Catalyst\ncell,Unit of life\ngene,Unit of heredity",
        "solution,Solute mixed with a solvent\nacid,Turns litmus red\nbase,Turns litmus blue",
        "español,Spanish\nfrancés,French\nalemán,German",
        "cat,Purrs\nice cream,Cold\ndog,Barks",
        "cat,Purrs\ndog,\ncow,Moos\nhen",
        "cat,Purrs a lot\neel,\nice cream,\nowl,\ncow,\nhen,",
        "cat\ndog\nMonday\nDNA\n\ncow\nshopping list\nhen",
        "1914,War begins\n1915,Gallipoli\n1916,The Somme",
        "ice cream\ncake\nhot dog\npie",
        "Monday\nTuesday\nFriday\nSunday",
        "cat\n\ndog\n\nowl\n",
        "E. coli\nS. aureus\nyeast\nvirus",
        "1066,Battle of Hastings\n1492,Columbus sails",
        "Größe\nKäse\nÜbung".encode("cp1252"),
    ],
)
def test_plain_lists_need_no_option(read_list, text):
    assert len(read_list(text).ordered_words) == len([line for line in text.splitlines() if line])


@pytest.mark.parametrize(
    ("text", "line", "options", "first"),
    [
        ("Purrs,cat\nHas wheels,cart\nRails,track", 2, {"columns": "clue,word"}, "CAT"),
        ("Purrs,Cat\nHas wheels,Cart\nRails,Track", 2, {"columns": "clue,word"}, "CAT"),
        ("Purrs,CAT\nMoos,COW", 1, {"columns": ["clue", "word"]}, "CAT"),
        ("otter A river animal.\nnewt An amphibian.", 1, {"columns": "word,clue"}, "OTTER"),
        ("break a leg\nspill the beans", 1, {"columns": "word"}, "BREAKALEG"),
        ("cat - Purrs\nowl-Hoots\ncow - Moos", 2, {"columns": "word,clue"}, "CAT"),
        ("cat,Purrs\nowl hoots\ncow,Moos", 2, {"columns": "word,clue"}, "CAT"),
        ("cat\nowl - Hoots\ncow\neel", 2, {"columns": "word,clue"}, "CAT"),
        ("cat\nParis, France\ncow\neel", 2, {"columns": "word,clue"}, "CAT"),
        ("cat-pet\nowl-hoots\ncow-moos", 1, {"columns": "word,clue"}, "CAT"),
        ("sea cow   Grazes a lot\nowl   Hoots at night", 1, {"columns": "word,clue"}, "SEACOW"),
        ("By me, Ms Lee\nWord,Clue\ncow,Moos", 2, {"header": True}, "COW"),
        ("cat\ndog\n\nMay\nowl\neel", 4, {"columns": "word"}, "CAT"),
        ("Cat\nDog\nBonus Words\nOwl", 3, {"columns": "word"}, "CAT"),
        ("1. Cat\n2. Dog\nBirds\n3. Owl", 3, {"columns": "word"}, "CAT"),
        ("cat,Purrs\nBirds,\nowl,Hoots\nhen,Clucks", 2, {"columns": "word,clue"}, "CAT"),
        ("cat - A small\npet\nowl - Hoots\nhen - Clucks", 2, {"columns": "word,clue"}, "CAT"),
        ("Route 66\nRoom 101", 1, {"columns": "word"}, "ROUTE66"),
        ("Bees make ___. (honey)\nA ___ barks. (dog)", 1, {"columns": "clue,word"}, "HONEY"),
        ("Planet,What is it\nMars,Red world\nEarth,Home", 1, {"header": True}, "MARS"),
        ("125\n3.5\n250", 2, {"columns": "word"}, "125"),
        ("uno,1\ndos,2\npi,3.14", 3, {"columns": "word,clue"}, "UNO"),
        ("Ocean Life\nWhale\nShark\nSea Cow\nCrab", 1, {"header": True}, "WHALE"),
        ("Cifra,Valor\nUno,1\nDos,2", 1, {"header": True}, "UNO"),
        ("Numbers\nuno,1\ndos,2", 1, {"header": True}, "UNO"),
        ("cat\nWeek 2\ncow", 2, {"columns": "word"}, "CAT"),
        ("cat,noun,Purrs\nrun,verb,Go", 1, {"columns": "word,skip,clue"}, "CAT"),
        ("Beast,Noise\ncat,purr\ncow,moo", 1, {"header": True}, "CAT"),
        ("Country,Capital\nFrance,Paris\nPeru,Lima", 1, {"header": True}, "FRANCE"),
        ("Part,Job\nRoot,Takes water\nLeaf,Makes food\nStem,Holds up", 1, {"header": True}, "ROOT"),
        ("Word,What does it mean?\ncat,Purrs", 1, {"header": True}, "CAT"),
        ("Answer,Reply\nAsk,Inquire", 1, {"header": False}, "ANSWER"),
        ("Words\nCat\nCow", 1, {"header": True}, "CAT"),
        ("Animals\ncat\ncow", 1, {"header": True}, "CAT"),
        ("Farm Animals\nCat\nCow", 1, {"header": True}, "CAT"),
        ("Animals\ncat,Purrs\ncow,Moos", 1, {"header": True}, "CAT"),
        ("ice cream\n\ncake\npie", 1, {"header": False}, "ICECREAM"),
        ("kedi\nkapı", 2, {"language": "tr"}, "KEDİ"),
        ("школа\nкнига".encode("cp1251"), 1, {"encoding": "cp1251"}, "ШКОЛА"),
        ("dom\nłąka".encode("cp1250"), 2, {"encoding": "cp1250"}, "DOM"),
    ],
)
def test_ambiguous_line_error_names_resolving_argument(read_list, text, line, options, first):
    with pytest.raises(InputError, match=f"list.txt:{line}: .*`{next(iter(options))}`"):
        read_list(text)
    assert read_list(text, **options).ordered_words[0] == first


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (format_pet_list("{w}\n{c}"), "word,clue"),
        (format_pet_list("{n}. {w}\n{c}", "Week 3"), "word,clue"),
        (format_pet_list("{c}\n{w}\n"), "clue,word"),
    ],
)
def test_words_and_clues_on_alternate_lines(read_list, text, columns):
    text, clues = text.replace("Squeaks", "A small pet"), {**PETS, "GUINEAPIG": "A small pet"}
    with pytest.raises(InputError, match=f"on alternate lines; give `columns` .*{columns}"):
        read_list(text)
    assert read_list(text, columns=columns).clues == clues


@pytest.mark.parametrize(
    "text",
    [
        "cat\teel\ncow\then\nowl",
        "1. cat\t4. eel\n2. cow\t5. hen\n3. owl",
        "cat    eel\ncow    hen\nowl",
        "cat, eel, hen,\ncow, owl",
    ],
)
def test_words_side_by_side(read_list, text):
    with pytest.raises(InputError, match="word,word"):
        read_list(text)
    assert sorted(read_list(text, columns="word,word").ordered_words) == [
        "CAT",
        "COW",
        "EEL",
        "HEN",
        "OWL",
    ]


@pytest.mark.parametrize("line", ["el/la estudiante", "f(x)", "a", "R&B", "(a) " * 50])
def test_invalid_word_is_an_error_only_for_place(tmp_path, line):
    (tmp_path / "list.txt").write_text(f"cat\n{line}\ncow")
    words = cpfill.read_words(tmp_path / "list.txt")
    assert {"CAT", "COW"} <= set(words.ordered_words)
    with pytest.raises(InputError, match=r"list.txt:2: read .* cannot be a word"):
        cpfill.Place.empty(words)


def test_numbers_are_clues_unless_they_are_marked_as_scores(read_list):
    assert read_list("uno,1\ncero,0").clues == {"UNO": "1", "CERO": "0"}
    assert not read_list("uno;1\ncero;0", "list.dict").clues
    assert not read_list("word,score\nuno,1\ncero,0").clues
    assert not read_list("uno;50\ncero;50").clues


def test_a_title_line_is_the_title(read_list):
    assert read_list("Week 3 spelling\n\ncat\ncow").title == "Week 3 spelling"
    assert read_list("Animals\ncat\ncow", header=True).title == "Animals"


@pytest.mark.parametrize(
    ("language", "fold", "text", "words"),
    [
        ("tr", False, "ışık iki", "IŞIK İKİ"),
        ("tr", True, "kâğıt çiçek", "KAĞIT ÇİÇEK"),
        ("nl-BE", False, "ijs RIJST", "ĲS RĲST"),
        ("es", True, "niño árbol", "NIÑO ARBOL"),
        ("ru", True, "йод ёж", "ЙОД ЕЖ"),
        ("de", True, "Käse Straße", "KAESE STRASSE"),
        ("fr", True, "cœur été", "COEUR ETE"),
        (None, True, "niño йод", "NINO ИОД"),
    ],
)
def test_letter_rules(read_list, language, fold, text, words):
    options = {"language": language, "fold_accents": fold, "header": False}
    assert read_list(text.replace(" ", "\n"), **options).ordered_words == words.split()
    assert cpfill.parse_words(text, Dialect(**options)).ordered_words == words.split()


@pytest.mark.parametrize(
    "arguments", [{"language": "xx"}, {"columns": "clue"}, {"columns": "word,word,clue"}]
)
def test_invalid_dialect_error_names_argument(arguments):
    with pytest.raises(InputError, match=f"`{next(iter(arguments))}`"):
        Dialect(**arguments)
