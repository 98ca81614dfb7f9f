"""Imported by a benchmark that is run as a file: starts it again as a module, on a Python with the libraries."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(CHECKOUT))

from zeref import bootstrap  # noqa: E402

python = sys.executable
if os.name == "posix" and (os.path.exists(bootstrap.PYTHON) or not bootstrap.has_libraries()):
    subprocess.run([CHECKOUT / "scripts" / "zeref", "--version"], stdout=subprocess.DEVNULL, check=True)
    python = bootstrap.PYTHON
command = [python, "-m", f"benchmarks.{Path(sys.argv[0]).stem}", *sys.argv[1:]]
sys.exit(subprocess.run(command, env=os.environ | {"PYTHONPATH": str(CHECKOUT)}).returncode)
