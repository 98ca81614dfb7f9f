"""The facade. The command line, the MCP server and the raw tools reach the memory only through this package.

`Memory` is public, and each of its methods is a promise. The other classes here hold what only Zeref's own commands
need, and promise nothing. A method opens a session, hands each function the parts that it needs, and returns values.
"""

from zeref.memory.public import Memory

__all__ = ["Memory"]
