"""Per-language data: case and accent rules, page headings, and column names."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from cpfill.errors import InputError
from cpfill.puzzle.letters import to_upper_case

COMBINING_ACCENTS = re.compile("[\u0300-\u036f]")


class Headings(NamedTuple):
    """Localized text for printed pages and web pages."""

    across: str
    down: str
    name: str
    date: str
    word_bank: str
    answer: str
    answer_after_title: str
    version: str
    letters: str  # heading for the words of one length
    digits: str
    see: str  # cross-reference prefix for a linked entry
    lengths: str
    blackout_rules: str
    fill_in_rules: str
    # The buttons and messages of a web page.
    check: str
    reveal: str
    restart: str
    solved: str
    no_mistakes: str
    mistakes: str


@dataclass(frozen=True)
class Language:
    headings: Headings
    # The next four fields are space-separated word lists.
    word_columns: str  # header names of the word column
    clue_columns: str
    articles: str  # ignored when counting the words of a phrase
    title_words: str  # words that indicate a title line
    uppercase_overrides: Mapping[str, str] = field(default_factory=dict)  # where str.upper is wrong
    digraphs: Mapping[str, str] = field(default_factory=dict)  # two letters that share a cell
    preserved_letters: str = ""  # distinct letters, exempt from accent folding
    expansions: Mapping[str, str] = field(default_factory=dict)  # letters that fold to two

    def to_upper(self, text: str) -> str:
        for lowercase, uppercase in self.uppercase_overrides.items():
            text = unicodedata.normalize("NFC", text).replace(lowercase, uppercase)
        return to_upper_case(text)

    def join_digraphs(self, text: str) -> str:
        """Replace each digraph in uppercase `text` with its single-cell character."""
        for pair, letter in self.digraphs.items():
            text = text.replace(pair, letter)
        return text

    def fold_accents(self, text: str, *, expand: bool) -> str:
        """Remove accents from uppercase `text`. `expand` allows Ä to become AE."""
        if text.isascii():
            return text
        for letter, letters in self.expansions.items() if expand else ():
            text = text.replace(letter, letters)
        if not self.preserved_letters:
            return strip_accents(text)
        return re.sub(f"[^{self.preserved_letters}]+", lambda run: strip_accents(run[0]), text)


def strip_accents(text: str) -> str:
    """Remove combining accents from `text`: É becomes E, and Ñ becomes N."""
    return unicodedata.normalize(
        "NFC", COMBINING_ACCENTS.sub("", unicodedata.normalize("NFD", text))
    )


def get_language(code: str | None) -> Language:
    """Return the Language for a `code` such as "de" or "pt-BR". None selects English."""
    if code is not None and not isinstance(code, str):
        raise TypeError(f"`language` must be a code such as 'de', got {type(code).__name__}")
    language = LANGUAGES.get(re.split("[-_]", "en" if code is None else code.lower())[0])
    if language is None:
        raise InputError(t"`language` must be one of {', '.join(LANGUAGES)}, got {code!r}")
    return language


LANGUAGES = {
    "en": Language(
        Headings(
            across="Across",
            down="Down",
            name="Name",
            date="Date",
            word_bank="Word bank",
            answer="Answer",
            answer_after_title="answer",
            version="Version",
            letters="{} letters",
            digits="{} digits",
            see="See",
            lengths="Lengths",
            blackout_rules=(
                "Black out letters until only words of these lengths remain, reading across and"
                " down. No word appears twice, and no letter stands alone."
            ),
            fill_in_rules=(
                "Write each word in the grid once, across or down, with one letter in each square."
            ),
            check="Check",
            reveal="Reveal",
            restart="Start again",
            solved="Well done! The puzzle is solved.",
            no_mistakes="No mistakes so far.",
            mistakes="Mistakes: {}",
        ),
        word_columns="word answer entry entries term solution vocabulary vocab keyword phrase",
        clue_columns="clue definition hint question meaning description explanation translation",
        articles="the to",
        title_words="words list vocabulary vocab spelling crossword week unit chapter lesson",
    ),
    "de": Language(
        Headings(
            across="Waagerecht",
            down="Senkrecht",
            name="Name",
            date="Datum",
            word_bank="Wörterliste",
            answer="Lösung",
            answer_after_title="Lösung",
            version="Version",
            letters="{} Buchstaben",
            digits="{} Ziffern",
            see="Siehe",
            lengths="Längen",
            blackout_rules=(
                "Schwärze Buchstaben, bis waagerecht und senkrecht nur Wörter dieser Längen "
                "bleiben. Kein Wort kommt zweimal vor, und kein Buchstabe steht allein."
            ),
            fill_in_rules=(
                "Trage jedes Wort einmal waagerecht oder senkrecht ein, einen Buchstaben pro "
                "Kästchen."
            ),
            check="Prüfen",
            reveal="Aufdecken",
            restart="Neu beginnen",
            solved="Gut gemacht! Das Rätsel ist gelöst.",
            no_mistakes="Bisher keine Fehler.",
            mistakes="Fehler: {}",
        ),
        word_columns="wort wörter antwort antworten begriff begriffe lösung lösungswort vokabel",
        clue_columns="hinweis hinweise frage fragen bedeutung erklärung beschreibung übersetzung",
        articles="der die das sich",
        title_words="wörter liste vokabeln wortschatz lernwörter woche kapitel lektion",
        preserved_letters="ÄÖÜ",
        expansions={"Ä": "AE", "Ö": "OE", "Ü": "UE", "ẞ": "SS"},
    ),
    "es": Language(
        Headings(
            across="Horizontales",
            down="Verticales",
            name="Nombre",
            date="Fecha",
            word_bank="Banco de palabras",
            answer="Solución",
            answer_after_title="solución",
            version="Versión",
            letters="{} letras",
            digits="{} cifras",
            see="Ver",
            lengths="Longitudes",
            blackout_rules=(
                "Tacha letras hasta que solo queden palabras de estas longitudes, en horizontal"
                " y en vertical. Ninguna palabra se repite y ninguna letra queda sola."
            ),
            fill_in_rules=(
                "Escribe cada palabra una vez, en horizontal o en vertical, con una letra por "
                "casilla."
            ),
            check="Comprobar",
            reveal="Mostrar",
            restart="Reiniciar",
            solved="¡Muy bien! Lo has resuelto.",
            no_mistakes="Sin errores por ahora.",
            mistakes="Errores: {}",
        ),
        word_columns="palabra respuesta término solución vocabulario",
        clue_columns="pista definición pregunta significado descripción traducción",
        articles="el la los las un una",
        title_words="palabras lista vocabulario semana unidad capítulo lección",
        preserved_letters="Ñ",
    ),
    "fr": Language(
        Headings(
            across="Horizontalement",
            down="Verticalement",
            name="Nom",
            date="Date",
            word_bank="Banque de mots",
            answer="Solution",
            answer_after_title="solution",
            version="Version",
            letters="{} lettres",
            digits="{} chiffres",
            see="Voir",
            lengths="Longueurs",
            blackout_rules=(
                "Noircis des lettres pour ne garder que des mots de ces longueurs, "
                "horizontalement et verticalement. Aucun mot ne figure deux fois, et aucune "
                "lettre ne reste seule."
            ),
            fill_in_rules=(
                "Écris chaque mot une fois, horizontalement ou verticalement, une lettre par case."
            ),
            check="Vérifier",
            reveal="Révéler",
            restart="Recommencer",
            solved="Bravo ! La grille est résolue.",
            no_mistakes="Aucune erreur pour l’instant.",
            mistakes="Erreurs : {}",
        ),
        word_columns="mot réponse terme vocabulaire",
        clue_columns="indice définition signification sens traduction",
        articles="le la les un une se",
        title_words="mots liste vocabulaire semaine unité chapitre leçon",
        expansions={"Œ": "OE", "Æ": "AE"},
    ),
    "it": Language(
        Headings(
            across="Orizzontali",
            down="Verticali",
            name="Nome",
            date="Data",
            word_bank="Elenco delle parole",
            answer="Soluzione",
            answer_after_title="soluzione",
            version="Versione",
            letters="{} lettere",
            digits="{} cifre",
            see="Vedi",
            lengths="Lunghezze",
            blackout_rules=(
                "Annerisci le lettere finché restano solo parole di queste lunghezze, in "
                "orizzontale e in verticale. Nessuna parola si ripete e nessuna lettera resta "
                "isolata."
            ),
            fill_in_rules=(
                "Scrivi ogni parola una volta, in orizzontale o in verticale, una lettera per "
                "casella."
            ),
            check="Controlla",
            reveal="Rivela",
            restart="Ricomincia",
            solved="Complimenti! Lo schema è risolto.",
            no_mistakes="Nessun errore finora.",
            mistakes="Errori: {}",
        ),
        word_columns="parola parole risposta risposte termine soluzione vocabolo",
        clue_columns="indizio indizi definizione definizioni domanda significato traduzione",
        articles="il lo la i gli le",
        title_words="parole elenco vocaboli lessico settimana unità capitolo lezione",
    ),
    "nl": Language(
        Headings(
            across="Horizontaal",
            down="Verticaal",
            name="Naam",
            date="Datum",
            word_bank="Woordenlijst",
            answer="Oplossing",
            answer_after_title="oplossing",
            version="Versie",
            letters="{} letters",
            digits="{} cijfers",
            see="Zie",
            lengths="Lengtes",
            blackout_rules=(
                "Maak letters zwart tot er horizontaal en verticaal alleen woorden van deze "
                "lengtes overblijven. Geen woord komt twee keer voor en geen letter staat "
                "alleen."
            ),
            fill_in_rules=(
                "Vul elk woord één keer in, horizontaal of verticaal, met één letter per vakje."
            ),
            check="Controleer",
            reveal="Toon",
            restart="Opnieuw",
            solved="Goed gedaan! De puzzel is opgelost.",
            no_mistakes="Nog geen fouten.",
            mistakes="Fouten: {}",
        ),
        word_columns="woord woorden antwoord antwoorden begrip oplossing",
        clue_columns="aanwijzing omschrijving vraag betekenis definitie vertaling",
        articles="de het een",
        title_words="woorden woordenlijst woordenschat hoofdstuk",
        digraphs={"IJ": "Ĳ"},
    ),
    "pt": Language(
        Headings(
            across="Horizontais",
            down="Verticais",
            name="Nome",
            date="Data",
            word_bank="Banco de palavras",
            answer="Solução",
            answer_after_title="solução",
            version="Versão",
            letters="{} letras",
            digits="{} algarismos",
            see="Ver",
            lengths="Comprimentos",
            blackout_rules=(
                "Pinte letras de preto até restarem só palavras destes comprimentos, na "
                "horizontal e na vertical. Nenhuma palavra se repete e nenhuma letra fica "
                "sozinha."
            ),
            fill_in_rules=(
                "Escreva cada palavra uma vez, na horizontal ou na vertical, uma letra por "
                "quadrado."
            ),
            check="Verificar",
            reveal="Revelar",
            restart="Recomeçar",
            solved="Muito bem! Está resolvido.",
            no_mistakes="Sem erros até agora.",
            mistakes="Erros: {}",
        ),
        word_columns="palavra resposta termo solução",
        clue_columns="dica pista definição pergunta descrição tradução",
        articles="o os um uma",
        title_words="palavras semana unidade lição",
    ),
    "ru": Language(
        Headings(
            across="По горизонтали",
            down="По вертикали",
            name="Имя",
            date="Дата",
            word_bank="Список слов",
            answer="Ответы",
            answer_after_title="ответы",
            version="Вариант",
            letters="Букв: {}",
            digits="Цифр: {}",
            see="См.",
            lengths="Длины слов",
            blackout_rules=(
                "Закрасьте буквы так, чтобы по горизонтали и вертикали остались только слова "
                "указанной длины. Слова не повторяются, и ни одна буква не стоит отдельно."
            ),
            fill_in_rules=(
                "Впишите каждое слово один раз, по горизонтали или вертикали, по букве в клетку."
            ),
            check="Проверить",
            reveal="Открыть",
            restart="Заново",
            solved="Отлично! Всё решено.",
            no_mistakes="Пока ошибок нет.",
            mistakes="Ошибок: {}",
        ),
        word_columns="слово слова ответ ответы термин",
        clue_columns="подсказка подсказки вопрос вопросы определение значение описание перевод",
        articles="",
        title_words="слова список словарь неделя урок глава",
        preserved_letters="Й",
    ),
    "tr": Language(
        Headings(
            across="Soldan sağa",
            down="Yukarıdan aşağıya",
            name="Adı",
            date="Tarih",
            word_bank="Kelime listesi",
            answer="Çözüm",
            answer_after_title="çözüm",
            version="Sürüm",
            letters="{} harf",
            digits="{} rakam",
            see="Bkz.",
            lengths="Uzunluklar",
            blackout_rules=(
                "Soldan sağa ve yukarıdan aşağıya yalnızca bu uzunluklarda kelimeler kalana "
                "kadar harfleri karalayın. Hiçbir kelime tekrarlanmaz, hiçbir harf tek başına "
                "kalmaz."
            ),
            fill_in_rules=(
                "Her kelimeyi bir kez, yatay veya dikey olarak, her kareye bir harf gelecek "
                "şekilde yazın."
            ),
            check="Kontrol et",
            reveal="Göster",
            restart="Baştan başla",
            solved="Tebrikler! Bulmaca çözüldü.",
            no_mistakes="Şimdilik hata yok.",
            mistakes="Hata: {}",
        ),
        word_columns="kelime kelimeler sözcük cevap yanıt terim",
        clue_columns="ipucu soru tanım anlam anlamı açıklama çeviri",
        articles="",
        title_words="kelimeler kelimeleri listesi hafta ünite",
        uppercase_overrides={"i": "İ"},
        preserved_letters="ÇĞİÖŞÜ",
    ),
}
