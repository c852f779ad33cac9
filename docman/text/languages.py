"""Stemming, function words, and telling a collection's language from them."""

from collections.abc import Mapping, Sequence
from functools import cache

import Stemmer

from docman.text.words import words

NO_STEMMING = "none"
DEFAULT_LANGUAGE = "english"
# Another language takes over only with this many times the function words, so that an evenly mixed
# collection does not switch back and forth.
_SWITCHING_RATIO = 1.2

_FUNCTION_WORDS = {
    "english": """
        a about above across after again against all almost along already also although always am among an
        and another any anyone anything are aren around as at be became because become been before being
        below between both but by can cannot could couldn d did didn do does doesn doing don done down during
        each either else enough etc even ever every few for from further get go had has have having he her
        here hers herself him himself his how however i if in into is isn it its itself just last least less
        ll m many may me might more most mostly much must my myself neither never next no nor not nothing now
        of off often on once one only onto or other others otherwise our ours out over own per perhaps please
        put rather re s same see seem seems several she should since so some someone something sometimes
        still such t take than that the their them themselves then there therefore these they this those
        though three through thus to together too toward towards two under until up upon us ve very via was
        wasn we well were what whatever when where whereas whether which while who whole whom whose why will
        with within without would wouldn yet you your yours yourself""",
    "german": """
        aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim bereits bin bis
        da dabei damit dann das dass dazu dem den denen denn der deren des dessen die dies diese diesem diesen
        dieser dieses doch dort du durch ein eine einem einen einer eines er es etwa etwas für gegen gibt
        habe haben hat hatte hatten hier ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im immer in ins ist
        jetzt kann kein keine können man mehr mich mir mit muss nach nicht noch nun nur ob oder ohne schon
        sehr sei seien sein seine seinem seinen seiner seit sich sie sind so soll sollen sondern sowie über
        um und uns unser unsere unter vom von vor war waren was weil wenn wer werde werden wie wieder wir
        wird wo worden wurde wurden zu zum zur zwischen""",
    "french": """
        à ainsi alors après au aussi autre aux avait avant avec avoir avons c ce cela ces cet cette chez
        comme d dans de depuis des donc dont du elle elles en entre est et étaient était été être fait il
        ils j je l la le les leur leurs lui mais me même mes mon n ne ni nos notre nous on ont ou par pas peu
        peut plus pour qu quand que qui s sa sans se sera ses si son sont sous sur tous tout toute très un
        une vers vos votre vous y""",
    "spanish": """
        a al algo ante antes aunque como con contra cuando de del desde donde durante e el él ella ellos en
        entre era es esa ese eso esta están este esto estos fue ha han hasta hay la las le les lo los más me
        mi muy ni no nos o otra otro para pero por porque que quien se ser si sido sin sobre son su sus
        también tiene todo todos un una uno y ya yo""",
    "italian": """
        a ad agli ai al alla alle anche che chi ci come con cui da dal dalla degli dei del dell della delle
        di dopo e ed era essere gli ha hanno i il in io l la le lo loro ma mi ne nei nel nella nelle non o
        per perché più quando quella quello questa questo se si sono stato su sua sul sulla suo tra tutti
        un una uno""",
    "portuguese": """
        a ao aos as até com como da das de depois do dos e ela ele eles em entre era essa esse esta este eu
        foi foram há isso já mais mas me muito na não nas no nos o os ou para pela pelo por quando que são
        se sem ser seu seus sua suas também tem um uma você""",
    "dutch": """
        aan al als bij daar dan dat de deze die dit door een en er geen haar had heb hebben heeft het hij
        hoe hun ik in is je kan kunnen maar meer met moet na naar niet nog nu of om onder ons ook op over te
        tegen toen tot u uit uw van veel voor waar was wat we wel werd wij worden wordt zal ze zich zij zijn
        zo zou""",
    "swedish": """
        alla att av blev bli de dem den denna det detta där efter eller en ett från för ha hade han har hon
        hur i inte jag kan man med men mot mycket när nu och också om på sig sin ska skulle som så till
        under upp ut vad var vara vi vid är även över""",
    "danish": """
        af alle at blev blive bliver da de dem den denne der det dette efter eller en er et for fra ham han
        har havde hun hvad hvis hvor i ikke jeg kan man med meget men mod noget nogle nu når og også om op på
        sig sin skal som så til ud under var ved vi vil være""",
    "norwegian": """
        alle at av ble bli blir da de dem den denne der det dette eller en er et etter for fra hadde han har
        hun hva hvis hvor i ikke jeg kan man med men mot mye noe noen nå når og også om opp på seg sin skal
        som så til under ut var ved vi vil være""",
    "finnish": """
        ei eivät että he hän hänen ja jo joka jonka jos jotka kanssa koska kuin kun me minä mitä mukaan mutta
        myös ne niin nyt ole olen oli olisi olla ollut on ovat se sekä sen siitä sitä tai tämä tämän vaan
        vain vielä voi""",
    "russian": """
        а без бы был была были было быть в во вот все вы да для до его ее если есть еще же за и из или им их
        к как когда который которые ли мы на не нет ни но о об он она они от по под после при с со так также
        там то того только у уже что чтобы это этого этом я""",
}


def known_languages() -> list[str]:
    return [*Stemmer.algorithms(), NO_STEMMING]


def stems(found: Sequence[str], language: str) -> list[str]:
    """The stem of each folded word."""
    if language == NO_STEMMING:
        return list(found)
    # A stemmer is cheap to make but not safe to share between threads.
    stemmed: list[str] = Stemmer.Stemmer(language, 0).stemWords(found)
    return [stem or word for stem, word in zip(stemmed, found, strict=True)]


@cache
def function_words(language: str) -> frozenset[str]:
    return frozenset(words(_FUNCTION_WORDS.get(language, "")))


def stop_words(language: str) -> frozenset[str]:
    """Words that say nothing of a subject. English ones turn up in collections of any language."""
    return function_words(language) | function_words(DEFAULT_LANGUAGE)


def all_function_words() -> frozenset[str]:
    return frozenset().union(*map(function_words, _FUNCTION_WORDS))


def detect_language(counts: Mapping[str, int], current: str = DEFAULT_LANGUAGE) -> str:
    """The language whose function words are clearly the commonest, else the current one."""

    def occurrences(language: str) -> int:
        # Single letters are as often initials, variables or list markers.
        return sum(counts.get(word, 0) for word in function_words(language) if len(word) > 1)

    best = max(_FUNCTION_WORDS, key=occurrences)
    return best if occurrences(best) > _SWITCHING_RATIO * occurrences(current) + 2 else current
