"""C# expressions, good and bad, over the names that Values.cs has at `@everything`."""

from fuzz.damage import TEXT
from hypothesis import strategies as st


def one_of(words):
    return st.sampled_from(words.split())


def written(form, *parts):
    return st.builds(form.format, *parts)


VALUES = one_of("""
    amount label small unsigned huge letter tenth third price alive text nothing mood odd gear some none boxed
    boxedMood point being named untouched million grid jagged list stock loose ranks set queue bag anonymous
    error twice this friend Mood.Calm Math Hero int string System null true 0 1 -1 2147483647 4294967295
    18446744073709551615 1e308 1e-45f (0.0/0) (1/0f) 0m 79228162514264337593543950335m 'a' "" "cape" "\\ud800"
""")
MEMBERS = one_of("Length Count Value HasValue x Name Speed Broken Sum Title Keys MaxValue Item value__ nope")
METHODS = one_of("Take Maybe Bump Only Kind Marked Equals ToString GetType Contains Max Substring Invoke")
TYPES = st.recursive(
    one_of(
        "int ulong char float decimal bool string object void Mood Gear Point Hero INamed Enum Action Nope"
    ),
    lambda inner: (
        written("{}{}", inner, one_of("? [] [,] [][]"))
        | written("{}<{}>", one_of("List Nullable Registry Span Func Chest"), inner)
        | written("Dictionary<{}, {}>", inner, inner)
    ),
    max_leaves=3,
)
OPERATORS = one_of("+ - * / % << >> & | ^ && || ?? == != < >=")


def _larger(inner):
    arguments = st.lists(inner, max_size=3).map(", ".join)
    return st.one_of(
        written("({} {} {})", inner, OPERATORS, inner),
        written("({}{})", one_of("- + ! ~"), inner),
        written("({} ? {} : {})", inner, inner, inner),
        written("{}{}{}", inner, one_of(". ?."), MEMBERS),
        written("{}[{}]", inner, arguments),
        written("{}.{}({})", inner, METHODS, arguments),
        written("{}({})", METHODS, arguments),
        written("{}<{}>()", one_of("Only Kind"), TYPES),
        written("(({}){})", TYPES, inner),
        written("({} {} {})", inner, one_of("is as"), TYPES),
        written("new {}({})", TYPES, arguments),
        written("typeof({})", TYPES),
    )


GRAMMATICAL = _larger(st.recursive(VALUES, _larger, max_leaves=3))
JUMBLED = st.lists(VALUES | OPERATORS | TEXT | one_of("( ) [ ] ? : . , new is not @ 0x 1e _"), max_size=8)
ANY = st.one_of(GRAMMATICAL, GRAMMATICAL.map(str), GRAMMATICAL.map(str.strip), JUMBLED.map("".join))

HARD = [
    "(" * 149 + "1" + ")" * 149,
    "-" * 3 + "- " * 290 + "1",
    "1+" * 149 + "1",
    "friend" + "?.friend" * 140,
    "list" + "[0]" * 99,
    "none" + " ?? none" * 39,
    "(" * 19 + "none" + " ?? none)" * 19,
    "a<" * 149 + "a",
    "typeof(" + "List<" * 35 + "int" + ">" * 36 + ")",
    "typeof(int[" + "," * 32 + "])",
    "typeof(int[" + "," * 280 + "])",
    "typeof(int" + "[]" * 140 + ")",
    "typeof(Nullable<string>)",
    "new Nullable<Hero>(this)",
    "((Nullable<Hero>)none)[1]",  # The line above has made the runtime try to load that type.
    "Only<int>()",
    "typeof(" + "a." * 140 + "a)",
    "9" * 4000,
    "1e9999m",
    "0." + "0" * 3990 + "1m",
    '"' + "\\" * 3999,
    "a" * 4001,
]
