"""Bytes become the text that was typed, and a date is read only where one was written."""

import subprocess
import sys
import sysconfig
import time

import pytest
from support import CHECKOUT

from zeref import InputError
from zeref.model.times import instant
from zeref.text.encoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Οι παραγγελίες αποθηκεύονται στην κύρια βάση δεδομένων και ελέγχονται κάθε βράδυ", "cp1253"),
        ("Zamówienia są przechowywane w głównej bazie danych, którą sprawdza się każdej nocy", "cp1250"),
        ("يتم تخزين الطلبات في قاعدة البيانات الرئيسية", "cp1256"),
        ("訂單儲存在主資料庫,每天晚上檢查", "cp950"),
        ("La configuración se revisa cada mañana", "cp1252"),
        ("As configurações não são alteradas em produção", "cp1252"),
        ("The fee is €5 or £4", "cp1252"),
        ("Logs rotate", "utf-16-be"),
        ("}{ ^^ ~~ ±§", "utf-16"),
        ("缓存", "utf-32"),
    ],
)
def test_text_reads_as_it_was_typed(text, encoding):
    assert decode(f"kind: note\r\n{text}\r\n".encode(encoding)) == f"kind: note\n{text}\n"


@pytest.mark.parametrize(
    "data", [b"\0\1", b"ab\0cd\0", b"\0\1\2", b"\0" * 64, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))]
)
def test_binary_data_is_no_text(data):
    assert decode(data) is None


@pytest.mark.parametrize(
    "text",
    [
        *("after release 2.14.0", "2.14.0", "v3.11.10", "3.11.10", "1.2.3", "sprint 12 of 2026, day 3"),
        *("March", "March 2026", "14 March", "Friday", "14:30", "12", "31 February 2026", "9" * 30),
        "14 March 2026 14:30 PST",
    ],
)
def test_what_is_not_a_whole_date_is_refused(text):
    with pytest.raises(InputError, match="is not a date"):
        instant(text)


@pytest.mark.parametrize("text", ["03/02/2026", "3-2-26", "03/02/2026 14:00"])
def test_a_date_with_two_readings_is_refused(text):
    with pytest.raises(InputError, match="day first or month first"):
        instant(text)


@pytest.mark.parametrize(
    "text",
    [
        *("2 March 2026", "2026/3/2", "2026.03.02", "2.3.2026", "02.03.26", "02-Mar-26", "2026年3月2日", "2026 Mar 2"),
        *("Monday, the 2nd of March, 2026", "2 de marzo de 2026", "until 2 March 2026"),
    ],
)
def test_a_day_lasts_to_its_end_however_it_is_spelt(text):
    assert instant(text, end_of_day=True) == "2026-03-02T23:59:59Z"


@pytest.mark.parametrize("clock", ["00:00", "00:00:00 GMT", "12 am", "01:00 UTC+01:00", "at 2:00 +0200"])
def test_a_time_of_day_is_kept(clock):
    assert instant(f"Mon, 2 Mar 2026 {clock}", end_of_day=True) == "2026-03-02T00:00:00Z"


def test_reading_and_recalling_do_not_load_pathlib(project):
    project.store("Rows are kept for a year")
    time.sleep(0.06)
    project.memory.status()
    work = f"memory = zeref.Memory.open({str(project.root)!r}); print(memory.read(), memory.recall('rows').coverage)"
    code = f"import sys; sys.path += {[str(CHECKOUT), sysconfig.get_path('purelib')]}; import zeref; {work}"
    shown = subprocess.check_output([sys.executable, "-S", "-c", f"{code}; print(*sys.modules)"], text=True)
    assert "Rows are kept" in shown and "direct" in shown
    assert "pathlib" not in shown.split()


def test_ordinary_work_loads_none_of_these_libraries(project):
    project.write("memory/config.yaml", "format: 1\n".encode("utf-16"))
    project.memory.status()
    work = f"zeref.Memory.open({str(project.root)!r}).remember('Keep 1000000 rows', expires='2090-01-01', topic='new')"
    code = f"import sys, zeref; {work}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, text=True).split()
    assert not {"charset_normalizer", "dateutil", "inscriptis", "markdown_it", "phonenumbers", "stdnum"} & set(loaded)
