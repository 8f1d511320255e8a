"""What instrument and study definitions share: strict records, read from and written to YAML."""

import re
from typing import Annotated, Any, Literal, Self, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails
from yaml.composer import Composer

from surveys.refusal import Refusal
from surveys.sentences import counted

MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
_NO_BREAK_SPACE = re.compile(r"^[ -]*+(?:[\w-]++:)?[\xa0\u202f]", re.MULTILINE)
"""In an indent, or after a dash or a key, as text copied from a web page often has."""
ONE_LINE = r"^[^\x00-\x1f]*$"
_NO_CONTROL_CHARACTERS = r"^[^\x00-\x08\x0b\x0c\x0e-\x1f]*$"
_LANGUAGE_CODE = r"^[a-z]{2,3}(-[a-z0-9]{2,8})?$"

Name = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=ONE_LINE)]
Sentence = Annotated[str, StringConstraints(max_length=1000, pattern=_NO_CONTROL_CHARACTERS)]
Prose = Annotated[str, StringConstraints(max_length=50_000, pattern=_NO_CONTROL_CHARACTERS)]
Language = Annotated[str, StringConstraints(pattern=_LANGUAGE_CODE)]


class Definition(BaseModel):
    """An immutable record that refuses keys it does not know."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _keywords_in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        is_keyword = get_origin(cls.model_fields[info.field_name or ""].annotation) is Literal
        return value.strip().lower() if is_keyword and isinstance(value, str) else value

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise Refusal(explain(error)) from None

    @classmethod
    def from_yaml(cls, source: str | bytes) -> Self:
        return cls.parse(read_yaml(source))

    def to_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, by_alias=True)

    def to_yaml(self) -> str:
        return write_yaml(self.to_data())


def explain(error: ValidationError) -> str:
    """Name the first few faults and their places, counting list entries from 1 as people do."""
    faults: list[str] = []
    for fault in error.errors()[:5]:
        # A list whose entries are faulty also counts as too short.
        if fault["type"] != "too_short" or len(fault["input"]) < fault["ctx"]["min_length"]:
            # Pydantic's own parts of a place, such as "[key]", end in a bracket.
            at = [part for part in fault["loc"] if not str(part).endswith("]")]
            place = " > ".join(f"entry {part + 1}" if isinstance(part, int) else part[:100] for part in at)
            faults.append(f"{place}: {in_words(fault)}" if place else in_words(fault))
    return "; ".join(faults) or in_words(error.errors()[0])


_FAULTS = {
    "extra_forbidden": "this is not a known setting; check its spelling, and put a text with commas in quotes",
    "missing": "this is required",
    "greater_than": "this must be above {gt:g}",
    "greater_than_equal": "this must be at least {ge:,.12g}",
    "less_than": "this must be below {lt:g}",
    "less_than_equal": "this must be at most {le:,.12g}",
    "string_too_short": "this cannot be empty",
    "string_too_long": "this can have at most {max_length:,} characters",
    **dict.fromkeys(("model_type", "dict_type"), "expected lines of the form 'name: value'"),
    **dict.fromkeys(("tuple_type", "list_type"), "this must be a list"),
    **dict.fromkeys(("string_type", "string_unicode"), "this must be text"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "this must be true or false"),
    **dict.fromkeys(("int_type", "int_parsing", "int_parsing_size", "int_from_float"), "this must be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "this must be a number"),
}
_PATTERNS = {
    _LANGUAGE_CODE: "give the language as its code in small letters, such as fr for French, de or pt-br",
    ONE_LINE: "this must be one line of text, without tabs",
    _NO_CONTROL_CHARACTERS: "this has an invisible control character, so type it again instead of pasting it",
}


def in_words(fault: ErrorDetails) -> str:
    """What is wrong, without the names that Python and pydantic have for things."""
    limits = fault.get("ctx", {})
    match fault["type"]:
        case "too_short":
            return f"this needs at least {counted(limits['min_length'], 'entry', 'entries')}"
        case "too_long":
            return f"this can have at most {counted(limits['max_length'], 'entry', 'entries')}"
        case "literal_error" | "enum":
            choices = limits["expected"].removeprefix("'', ").removeprefix("'' or ")
            return f"choose {choices}" + (", or leave it empty" if choices != limits["expected"] else "")
        case "string_pattern_mismatch":
            return _PATTERNS.get(limits["pattern"], "use only letters, digits, - and _, and keep it short")
        case kind if kind in _FAULTS:
            return _FAULTS[kind].format(**limits)
    return fault["msg"].removeprefix("Value error, ")


def first_repeat(names: list[str]) -> str | None:
    """The first name that occurs twice. Case is ignored, as spreadsheets and SPSS ignore it."""
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            return name
        seen.add(name.casefold())
    return None


class TooManyValues(Refusal):
    """The API answers this as it does any body that is too large."""


class _TextLoader(Composer, yaml.CBaseLoader):
    """Leaves every scalar as text, so that `No` stays a label and `0123456` a code.

    The C parser accepts `{text: Was it clear?}`, which the Python one refuses. The Python composer stops at deep
    nesting, where the C one would overflow the stack.

    An alias counts towards the limits as all that it stands for, since whatever reads the data will walk through it.
    """

    def __init__(self, source: str | bytes) -> None:
        yaml.CBaseLoader.__init__(self, source)
        Composer.__init__(self)
        self._values = self._characters = 0
        self._anchored: dict[str | None, tuple[int, int]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        values, characters = self._values, self._characters
        node = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            # An alias inside its own anchor has no size yet, and no end.
            more = self._anchored.get(event.anchor, (MAX_VALUES + 1, 0))
        else:
            more = (1, len(event.value) if isinstance(event, yaml.ScalarEvent) else 0)
        self._values += more[0]
        self._characters += more[1]
        if event.anchor:
            self._anchored[event.anchor] = (self._values - values, self._characters - characters)
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            raise TooManyValues(
                f"Line {event.start_mark.line + 1}: a definition may hold at most {MAX_VALUES:,} values and "
                f"{MAX_BYTES:,} characters, counting an alias (*name) as all that it stands for."
            )
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys: set[str] = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in keys:
                    raise Refusal(f"Line {key.start_mark.line + 1}: '{key.value[:100]}' is given twice.")
                keys.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(source: str | bytes) -> Any:
    if len(source) > MAX_BYTES:
        raise Refusal(f"A definition may be at most {MAX_BYTES // 1_000_000} MB.")
    try:
        return yaml.load(source, _TextLoader)
    except yaml.MarkedYAMLError as error:
        text = source if isinstance(source, str) else source.decode(errors="replace")
        if space := _NO_BREAK_SPACE.search(text):
            number = text.count("\n", 0, space.end()) + 1
            raise Refusal(f"Line {number} has a no-break space where YAML needs an ordinary one. Retype it.") from None
        line = f"Line {error.problem_mark.line + 1}" if error.problem_mark else "This"
        advice = "Indent with spaces, and put a text in quotes if it has a colon or starts with a symbol."
        raise Refusal(f"{line} is not valid YAML: {error.problem}. {advice}") from None
    except yaml.YAMLError:
        raise Refusal("This is not a YAML text file. Save it as UTF-8.") from None
    except RecursionError:
        raise Refusal("This YAML is nested too deeply to be a definition.") from None


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)


def write_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
