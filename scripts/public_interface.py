#!/usr/bin/env python3
"""Doxygen's filter. It prints a header's public part, with a contract on every call.

In our headers a comment covers the declarations below it, up to a blank line or the next comment.
"""

import re
import sys
from pathlib import Path

PRIVATE_NAMESPACE = re.compile(
    r"^namespace (haloark::)?detail \{\n.*?^\}  // namespace .*?$", re.M | re.S
)
BASE_CLASS = re.compile(r"^(?:///[^\n]*\n)*class Basic\w+\b[^;]*?\{\n.*?^\};$", re.M | re.S)
PRIVATE_MEMBERS = re.compile(
    r"^(?: protected:| private:|  // For haloark's own use).*?(?=^\};)", re.M | re.S
)
CALL = re.compile(r"[^={]*(?:\(|operator)")
CONTRACT = re.compile(r"\\[a-z]+$", re.M)


def base_classes_of(namespace: re.Match[str]) -> str:
    opening = namespace[0].splitlines()[0]
    return "\n\n".join([opening, *BASE_CLASS.findall(namespace[0]), "}"])


def with_contracts(text: str) -> str:
    lines: list[str] = []
    comment = ""
    declaration = ""
    for line in text.splitlines(keepends=True):
        code = line.split("//")[0].strip()
        if not declaration and line.lstrip().startswith("///"):
            comment = (comment if lines[-1] == "" else "") + line
            lines.append("")
        elif not declaration and (not code or re.match(r"#|\}|namespace|public:", code)):
            lines.append(comment + line if code.startswith("#") else line)
            comment = ""
        else:
            declaration += line
            opens_type = re.search(r"^ *(class|struct|enum) ", declaration, re.M) and code.endswith(
                "{"
            )
            is_closed = declaration.count("{") == declaration.count("}") and code.endswith(
                (";", "}")
            )
            if opens_type or is_closed:
                head = re.sub(r"template <.*>|//.*", "", declaration)
                is_call = not opens_type and CALL.match(head) and "static_assert" not in head[:20]
                contract = "/// \\local\n" if is_call and not CONTRACT.search(comment) else ""
                lines.append(comment + contract + declaration)
                declaration = ""
                comment = comment if is_call else ""
    return "".join(lines) + declaration


def main() -> None:
    text = Path(sys.argv[1]).read_text()
    text = PRIVATE_MEMBERS.sub("", PRIVATE_NAMESPACE.sub(base_classes_of, text))
    print(with_contracts(text))


if __name__ == "__main__":
    main()
