import pytest

from khive_desktop.formats.references.latex import plain_text
from khive_desktop.formats.references.name_lists import names_text, parse_names
from khive_desktop.formats.references.names import Name


def org(name):
    return Name(name, is_organisation=True)


RUIZ = Name("Ruiz", "Ana")
WEBER = Name("Weber", "Tom")
SHORT = [Name("Ruiz", "A."), Name("Weber", "T. J.")]
HALE = Name("Hale", "Robert", suffix="Jr.")
CASES = {
    "Ruiz, Ana and Tom Weber": [RUIZ, WEBER],
    "Ruiz, Ana; Weber, Tom;": [RUIZ, WEBER],
    "Ana Ruiz; Tom Weber": [RUIZ, WEBER],
    "Ana Ruiz & Tom Weber": [RUIZ, WEBER],
    "Ruiz, Ana, Weber, Tom": [RUIZ, WEBER],
    "Ruiz, Ana and and Weber, Tom and": [RUIZ, WEBER],
    "Ana Ruiz, Tom Weber, Li Na": [RUIZ, WEBER, Name("Na", "Li")],
    "Ana Ruiz, Tom Weber and Per Lind": [RUIZ, WEBER, Name("Lind", "Per")],
    "Ana Ruiz, Tom Weber, and Robert Hale, Jr.": [RUIZ, WEBER, HALE],
    "Ana Ruiz, Robert Hale, Jr., Tom Weber": [RUIZ, HALE, WEBER],
    "Ana Ruiz, Tom Weber, Garden Survey Team": [RUIZ, WEBER, org("Garden Survey Team")],
    "Ana Ruiz, Tom Weber": [RUIZ, WEBER],
    "José Soto, Wei Zhang": [Name("Soto", "José"), Name("Zhang", "Wei")],
    "Jose Soto, Elena Maria": [Name("Jose Soto", "Elena Maria")],
    "Lloyd Webber, Andrew Baron": [Name("Lloyd Webber", "Andrew Baron")],
    "Dr. Ana Ruiz, PhD and Tom Weber, MD, MPH": [RUIZ, WEBER],
    "Ana Ruiz, MD, Tom Weber, Ph.D.": [RUIZ, WEBER],
    "Soto Vargas, MD and Ruiz, MD": [Name("Soto Vargas", "MD"), Name("Ruiz", "MD")],
    r"Ana Ruiz\thanks{Paid by us}$^{1,2}$ and : and Tom Weber*": [RUIZ, WEBER],
    "Ruiz E\u0301, Weber TJ": [Name("Ruiz", "É."), SHORT[1]],
    "A. Ruiz, T. J. Weber": SHORT,
    "Ruiz, A., Weber, T. J.": SHORT,
    r"Ruiz, A., \& Weber, T. J.": SHORT,
    "Ruiz A., Weber T. J.": SHORT,
    "Ruiz A, Weber TJ": SHORT,
    "Ruiz A. and Weber TJ": SHORT,
    "{Ruiz, A. and Weber, T. J.}": SHORT,
    "Hale, Robert, Jr.": [HALE],
    "Hale, Jr., Robert": [HALE],
    "Hale Jr., Robert": [HALE],
    "Hale, Robert Jr.": [HALE],
    "Robert Hale Jr.": [HALE],
    "Petrov, IV": [Name("Petrov", "IV")],
    "Smith, JR": [Name("Smith", "JR")],
    "J. Hijmans, Robert": [Name("Hijmans", "Robert J.")],
    "Wei LI": [Name("LI", "Wei")],
    "Soto Vargas, Elena Maria": [Name("Soto Vargas", "Elena Maria")],
    "Soto Vargas, Elena M. and Tom Weber": [Name("Soto Vargas", "Elena M."), WEBER],
    "Soto Vargas, Ana MJ": [Name("Soto Vargas", "Ana MJ")],
    "Elena {Soto Vargas}": [Name("Soto Vargas", "Elena")],
    "Ortega y Gasset, José": [Name("Ortega y Gasset", "José")],
    "van der Berg, K.": [Name("Berg", "K.", "van der")],
    "Beethoven, Ludwig van": [Name("Beethoven", "Ludwig", "van")],
    "Ludwig van Beethoven": [Name("Beethoven", "Ludwig", "van")],
    r"Fran{\c c}ois {\v S}imek": [Name("Šimek", "François")],
    "Jos&eacute; Ruiz": [Name("Ruiz", "José")],
    "Aristotle": [Name("Aristotle")],
    "Council, Ann": [Name("Council", "Ann")],
    "王, 小明 and 李, 华": [Name("王", "小明"), Name("李", "华")],
    "王小明, 李华": [Name("王小明"), Name("李华")],
    "{王小明} and {北京大学}": [Name("王小明"), org("北京大学")],
    "山田, 太郎": [Name("山田", "太郎")],
    "{Barnes and Noble, Inc.} and Ruiz, Ana": [org("Barnes and Noble, Inc."), RUIZ],
    "World Health Organization": [org("World Health Organization")],
    "Team, R Core": [org("R Core Team")],
    "Food and Agriculture Organization": [org("Food and Agriculture Organization")],
    "Ana Ruiz and Garden Survey Team": [RUIZ, org("Garden Survey Team")],
    "[Anonymous]": [],
}


@pytest.mark.parametrize("written", CASES)
def test_a_list_gives_its_names_in_parts(written):
    assert parse_names(written, plain_text) == (CASES[written], False)


@pytest.mark.parametrize("written", CASES)
def test_a_property_keeps_the_parts(written):
    assert parse_names(names_text(CASES[written])).names == CASES[written]


@pytest.mark.parametrize("written", ["Ana Ruiz and others", "Ruiz, Ana, et al.", "Ana Ruiz et al", "Ruiz, Ana; et al."])
def test_a_list_may_be_cut_short(written):
    assert parse_names(written) == ([RUIZ], True)
