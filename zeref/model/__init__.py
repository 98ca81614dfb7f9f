"""Plain values: claims, events, results and errors. Nothing here touches a disk."""

from typing import Any

Json = dict[str, Any]
