"""Write the tables of docs/troubleshooting.md from recipes/messages.toml.

python scripts/message_table.py
"""

import re

from oplink import files
from oplink.catalog.messages import table
from oplink.resources import RECIPES

PAGE = RECIPES.parent / "docs/troubleshooting.md"
_TABLE = re.compile(r"(?<=<!-- messages -->\n).*?(?=<!-- /messages -->)", re.DOTALL)


def quoted(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def messages() -> str:
    rows = ["| Code: meaning | Messages and error codes |", "|---|---|"]
    for code, meaning in table().codes.items():
        own = [message for message in table().messages if message.code == code]
        examples = [quoted(message.example) for message in own if message.example]
        numbers = [
            "/".join(f"0x{one:X}" if one >> 16 else str(one) for one in message.numbers)
            for message in own
            if message.numbers
        ]
        rows.append(f"| `{code}`: {meaning} | {'<br>'.join([*examples, *numbers])} |")
    return "\n".join([*rows, ""])


def updated() -> str:
    return _TABLE.sub(lambda _: messages(), PAGE.read_text("utf-8"))


if __name__ == "__main__":
    files.write_whole(PAGE, updated().encode())
