"""Seeded random chats and templates. The templates are mostly well typed, so that most of them render."""

import re
from random import Random
from typing import Any

WORDS = [
    "a", "Bc", "hello", "WORLD", "x y", " ", "  ", "\n", "\n\n", "\r\n", "\t", "\u00a0", "\u3000", "\x1f", "\x85",
    "é", "Éß", "你好", "😀", "'", '"', "\\", "<b>&", "\x00", "\x7f", "\u200b", ",", "-", "12", "1.5", "1e3", "items",
    "<think>", "</think>", "<tool_response>", "</tool_response>", "/no_think", "\u2028",
]  # fmt: skip
NUMBERS = [0, 1, 2, -3, 7, 2**63 - 1, -(2**63), 10**25, 1.0, -0.0, 0.1, 2.5, 1e16, 1e21, 1e-5, 5e-324, float("inf")]
KEYS = ["city", "Days", "b", "a", "type", "items", "pop", "名"]


def text(random: Random) -> str:
    return "".join(random.choices(WORDS, k=random.randrange(6)))


def data(random: Random, depth: int = 2) -> Any:
    kind = random.randrange(5 if depth else 3)
    if kind == 3:
        return [data(random, depth - 1) for _ in range(random.randrange(4))]
    if kind == 4:
        return record(random, depth - 1)
    return [text(random), random.choice(NUMBERS), random.choice([None, True, False])][kind]


def record(random: Random, depth: int = 2) -> dict[str, Any]:
    return {key: data(random, depth) for key in random.sample(KEYS, random.randrange(5))}


def some(random: Random, **members: Any) -> dict[str, Any]:
    return {key: value for key, value in members.items() if random.random() < 0.4}


def schema(random: Random, depth: int = 2) -> dict[str, Any]:
    kind = random.choice(["string", "integer", "boolean", ["string", "null"], *["array", "object"] * bool(depth)])
    extras = some(random, description=text(random), enum=["x", text(random)], default=data(random, 0), nullable=True)
    if kind == "array":
        extras["items"] = schema(random, depth - 1)
    return {**(object_schema(random, depth - 1) if kind == "object" else {"type": kind}), **extras}


def object_schema(random: Random, depth: int) -> dict[str, Any]:
    properties = {key: schema(random, depth) for key in random.sample(KEYS, random.randrange(4))}
    return {"type": "object", "properties": properties, "required": list(properties)[:1]}


def chat(random: Random) -> dict[str, Any]:
    """The variables of one render."""

    def turn(role: str, **members: Any) -> dict[str, Any]:
        parts = [{"type": "text", "text": text(random)}, *[{"type": "image"}] * random.randrange(2)]
        return {"role": role, "content": parts if has_parts else text(random), **members}

    has_parts, has_tools = random.random() < 0.2, random.random() < 0.5
    messages = [turn("system")] * random.randrange(2)
    for _ in range(random.randint(1, 3)):
        messages.append(turn("user"))
        if has_tools and random.random() < 0.6:
            call = {"id": "call00001", "type": "function", "function": {"name": "look", "arguments": record(random)}}
            messages.append(turn("assistant", tool_calls=[call] * random.choice([1, 1, 2])))
            messages.append(turn("tool", name="look", tool_call_id="call00001"))
        reasoning = dict.fromkeys(["reasoning_content", "thinking"][: random.choice([0, 2])], text(random))
        messages.append(turn("assistant", **reasoning))
    function = {"name": "look", "description": text(random), "parameters": object_schema(random, 2)}
    asks = random.random() < 0.4
    return {
        "messages": messages[:-1] if asks else messages,
        "tools": [{"type": "function", "function": function}] if has_tools else None,
        "documents": None,
        "add_generation_prompt": asks,
        "bos_token": "<s>",
        "eos_token": "</s>",
        **some(random, enable_thinking=random.random() < 0.5),
    }


def variables(random: Random) -> dict[str, Any]:
    """Those that a random template reads."""
    rows = [{"role": random.choice("uUas"), "n": random.randrange(3), **record(random, 0)} for _ in range(4)]
    words = [text(random) for _ in range(random.randrange(4))]
    return {
        "s": text(random),
        "n": random.randrange(-2, 5),
        "d": record(random),
        "x": data(random),
        "ws": words,
        "rows": rows,
    }


# Each <name> is replaced by one of that name's rules. Once a template is deep enough, only the first two are used.
GRAMMAR = {
    "string": [
        "s", "<literal>", "<literal> <literal>", "(<string> + <string> + <string>)", "(<any> ~ <any>)", "<any>|string",
        "<any>|tojson", "<any>|tojson(<json>)", "<string>|safe", "<any>|trim", "<string>|trim(<string>)",
        "<string>|<case>", "(<string>).<strip>()", "(<string>).<strip>(<string>)", "(<string>)[<slice>]",
        "<string>|replace(<string>, <any>)", "(<string>).replace(<string>, <string>, <int>)", "<list>|join(<string>)",
        "rows|join(attribute='role')", "<string>|indent(<int>, <bool>, blank=<bool>)", "(<string> * <int>)",
        "(<string>).upper()", "(<string>).capitalize()", "<literal>.join(<strings>)", "<string>|reverse",
        "'{} {{{k}}}'.format(<any>, k=<any>)", "m(<any>)", "m(b=<any>)", "m(<any>, <any>)",
        "(<string> if <bool> else s)", "strftime_now('%a %-d %B %Y, %H:%M %%')",
        "('%s, %d%%' % (<any>, <int>))", "('[%s]' % <any>)", "'%s%s'|format(<any>, <any>)", "(<literal> % ())",
        "(<string>).title()", "(<string>).removeprefix(<literal>)", "(<string>).removesuffix(<literal>)",
    ],
    "int": [
        "n", "<digit>", "-<digit>", "(<int> + <int> - <int>)", "(<int> * <int>)", "(<int> // <int>)", "(<int> % <int>)",
        "<list>|length", "<string>|length", "<any>|int", "ns.n", "(<bool> + 1)", "(<string>).find(<literal>)",
    ],
    "number": ["<int>", "1.5e-7", "(<number> / <int>)", "(<number> * 0.1 + 1)", "<any>|float", "-(<number>)"],
    "bool": [
        "true", "false", "(<any> == <any>)", "(<any> != <any>)", "(<int> < <number> <= <int>)", "(<string> > <string>)",
        "(<list> >= <list>)", "(<string> in <string>)", "(<any> not in <list>)", "(<any> in <dict>)", "(not <any>)",
        "(<any> is <test>)", "(<any> is not <test>)", "(<bool> and <any> or <bool>)", "(<string>).startswith(<string>)",
        "(<string>).endswith((<string>, <string>))", "(<any> is sameas false)", "(<int> is odd)",
    ],
    "strings": [
        "ws", "['b', 'A', 'a']", "(<string>).split()", "(<string>).split(<literal>)", "(<string>).split(None, <int>)",
        "(<string>).splitlines()", "<string>|list", "(<dict>).keys()|list", "<strings>|sort", "<strings>|unique|list",
        "<strings>|sort(true, <bool>)", "<strings>|map('<case>')|list", "rows|map(attribute='role')|list",
    ],
    "list": [
        "rows", "[]", "<strings>", "<strings>", "[<any>, <any>,]", "(<any>,)", "(<list>)[<slice>]", "(<list> + <list>)",
        "<iterable>|list", "<dict>|dictsort", "rows|sort(attribute='<key>', reverse=<bool>)", "(<int> * <list>)",
    ],
    "iterable": [
        "rows", "ws", "<list>", "<dict>", "<string>", "(<dict>).items()", "(<dict>).values()", "<dict>|items",
        "missing", "rows|unique(attribute='role')", "range(<int>)",
        "range(<int>, <int>, <int>)", "<iterable>|select", "<iterable>|reject('<test>')",
        "rows|selectattr('n', 'gt', <int>)", "rows|rejectattr('<key>')", "<iterable>|select('in', <list>)",
        "rows|map(attribute='<key>', default=<any>)", "<iterable>|reverse",
    ],
    "dict": [
        "d", "rows[0]", "{<string>: <any>, 'a': <any>}", "{1: <any>, true: 2, none: 1.0}", "dict(<dict>, a=<any>)",
        "dict(**<dict>)",
    ],
    "any": [
        "x", "<name>", "<name>", "<string>", "<string>", "<number>", "<bool>", "<list>", "<dict>", "none", "missing",
        "(<dict>).<key>", "(<dict>)['<key>']", "(<dict>).get(<string>, <any>)", "(<list>)[<int>]", "(<string>)[<int>]",
        "(<any>).<key>", "rows.0.n", "<iterable>|<pick>", "<any>|default(<any>)", "<any>|d(<any>, true)", "ns.v",
        "(<any> or <any>)", "(<any> and <any>)", "(<any> if <any>)", "(<any> + <any>)", "(<iterable> is <test>)",
    ],
    "statement": [
        "<text>", "<{> <any> <}>", "<{> <string> + <string> <}>", "<{> <name> <}>", "<text><comment><text>",
        "<%> set <name> = <any> </%>", "<%> set <name> = <any> </%>", "<%> set a, b = <any>, <any> </%>",
        "<%> set ns.n = ns.n + 1 </%>", "<%> set ns.v = <any> </%>",
        "<%> set <name> </%><body><%> endset </%>", "<%> set <name> | trim </%><body><%> endset </%>",
        "<%> filter replace('a', <name>) | trim </%><body><%> endfilter </%>",
        "<%> if <any> </%><body><%> endif </%>",
        "<%> if <bool> </%><body><%> elif <any> </%><body><%> else </%><body><%> endif </%>",
        "<%> for <name> in <iterable> </%><in_loop><in_loop><%> endfor </%>",
        "<%> for <name> in <iterable> if <filter> </%><in_loop><in_loop><%> else </%><body><%> endfor </%>",
        "<%> for a, b in <dict>|items if <filter> </%><in_loop><%> endfor </%>",
        "<%> generation </%><body><%> endgeneration </%>",
        "<%> raw </%><text><comment><%> <text><%> endraw </%>",
    ],
    "in_loop": [
        "<body>", "<{> loop.<loop> <}>", "<{> loop.<loop> <}><%> set ns.n = ns.n + 1 </%>",
        "<%> if <bool> </%><%> <jump> </%><%> endif </%>",
    ],
    "body": ["<statement>", "<text><statement><text>", "<statement><statement><statement>"],
    "template": [
        "{% set ns = namespace(n=0, v='') %}<%> macro m(a, b=c) </%><{> [a, b, c] <}><%> set c = a </%>"
        "{% if a is string and a %}{{ m(a[1:3][1:]) }}{% endif %}{{ c }}<%> endmacro </%><body><body>"
    ],
}  # fmt: skip
CHOICES = {
    "literal": ["''", "'a'", '" "', r"'\n'", r"'\x1fé\u00a0\q\101'", "','", '''"<'>"''', "'}} %}'", "'l\r\n'"],
    "digit": ["0", "1", "2", "3"],
    "name": ["a", "b", "c", "s", "x"],
    "key": ["role", "n", "city", "items", "pop", "a", "index"],
    "case": ["upper", "lower", "capitalize", "title"],
    "strip": ["strip", "lstrip", "rstrip"],
    "pick": ["first", "last", "min", "max"],
    "slice": ["1:", ":-1", "::-1", "n:", "-2:n", "n::-2", "1:9:2", ":"],
    "json": ["indent=2", "true", "sort_keys=true", "separators=(',', ':')", "indent=0", "indent='\t'"],
    "test": ["string", "defined", "none", "mapping", "iterable", "sequence", "boolean", "true", "integer", "number"],
    "loop": ["index", "index0", "first", "last", "length", "previtem", "nextitem", "revindex", "revindex0"],
    "filter": ["a", "ns.n < 2", "ns.n is even", "b is not string"],
    "jump": ["break", "continue"],
    "text": ["", "t", " ", "\n", "  \n\t", "u\n  ", "\r\n", "\u00a0", " } ", "\x1f\n"],
    "comment": ["{# c #}", "{#- c -#}", "{#+ {{ +#}", "{#-#}"],
    "{": ["{{", "{{", "{{-", "{{+"],
    "}": ["}}", "}}", "-}}"],
    "%": ["{%", "{%", "{%-", "{%+"],
    "/%": ["%}", "%}", "-%}", "+%}"],
}


def template(random: Random, rule: str = "<template>", depth: int = 0) -> str:
    def expand(match: re.Match[str]) -> str:
        if match[1] in CHOICES:
            return random.choice(CHOICES[match[1]])
        rules = GRAMMAR[match[1]]
        return template(random, random.choice(rules if depth < random.randint(4, 8) else rules[:2]), depth + 1)

    return re.sub(r"<([a-z_]+|[{}%]|/%)>", expand, rule)
