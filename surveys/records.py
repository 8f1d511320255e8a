"""What instrument and study definitions share: strict records, read from and written to YAML."""

from typing import Annotated, Any, Literal, Self, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, ValidationInfo, field_validator
from yaml.composer import Composer

from surveys.refusal import Refusal

MAX_BYTES = 2_000_000
ONE_LINE = r"^[^\x00-\x1f]*$"
_NO_CONTROL_CHARACTERS = r"^[^\x00-\x08\x0b\x0c\x0e-\x1f]*$"

Name = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=ONE_LINE)]
Sentence = Annotated[str, StringConstraints(max_length=1000, pattern=_NO_CONTROL_CHARACTERS)]
Prose = Annotated[str, StringConstraints(max_length=50_000, pattern=_NO_CONTROL_CHARACTERS)]
Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}(-[a-z0-9]{2,8})?$")]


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
    faults = []
    for fault in error.errors()[:5]:
        place = " > ".join(f"entry {part + 1}" if isinstance(part, int) else part for part in fault["loc"])
        message = {
            "extra_forbidden": "this is not a known setting; check its spelling, and put a text with commas in quotes",
            "missing": "this is required",
            "model_type": "expected lines of the form 'name: value'",
            "string_pattern_mismatch": "this has characters that are not allowed here",
        }.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        faults.append(f"{place}: {message}" if place else message)
    return "; ".join(faults)


def first_repeat(names: list[str]) -> str | None:
    """The first name that occurs twice. Case is ignored, as spreadsheets and SPSS ignore it."""
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            return name
        seen.add(name.casefold())
    return None


class _TextLoader(Composer, yaml.CBaseLoader):
    """Leaves every scalar as text, so that `No` stays a label and `0123456` a code.

    The C parser accepts `{text: Was it clear?}`, which the Python one refuses. The Python composer stops at deep
    nesting, where the C one would overflow the stack.
    """

    def __init__(self, source: str | bytes) -> None:
        yaml.CBaseLoader.__init__(self, source)
        Composer.__init__(self)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys: set[str] = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in keys:
                    raise Refusal(f"Line {key.start_mark.line + 1}: '{key.value}' is given twice.")
                keys.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(source: str | bytes) -> Any:
    if len(source) > MAX_BYTES:
        raise Refusal(f"A definition may be at most {MAX_BYTES // 1_000_000} MB.")
    try:
        return yaml.load(source, _TextLoader)
    except yaml.MarkedYAMLError as error:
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
