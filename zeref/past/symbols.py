"""The names that source code defines, found by one pattern for all languages so that a hook can afford it."""

import re

_DEFINITION = r"""(?mx)
    \b(?:def|class|func|function|fn|fun|struct|interface|enum|trait|type)\ (?:\([^()\n]*\)\ )?(\w{3,})\ ?[(<\[{:=si]
  | ^(?:export\ )?(?:const\ |let\ |var\ |\#define\ )(\w{3,})
  | ^([A-Z][A-Z0-9_]{2,})\ ?[=:]
  | ^(?:\ *(?:public|private|protected)\ |\w+\ )[\w<>\[\]*\ ]*?\b(\w{3,})\("""


def defined_in(source: str) -> set[str]:
    return set(map("".join, re.findall(_DEFINITION, source)))
