"""Cited code is compared as syntax, and `path#Symbol` follows a definition."""

import pytest

from zeref.evidence.pins import Source

WAIT = "def wait():\n    # In seconds.\n    return 60\n\n\ndef other():\n    return 1\n"


def still_stands(name, before, lines, after):
    old = Source.of(before.encode(), name)
    pin = old.pin(old.between(*lines) if lines else None)
    return Source.of(after.encode(), name).find(pin, lines[0] if lines else 0) is not None


@pytest.mark.parametrize(
    ("name", "before", "lines", "after"),
    [
        ("a.py", WAIT, (1, 3), 'def wait():\n\t"""Pause."""\n\treturn 60  # Seconds.\n'),
        ("a.py", WAIT, None, WAIT.replace("    # In seconds.\n", "")),
        ("a.py", "x = f(a, 'b')\n", (1, 1), 'x = f(\n    a,\n    "b",\n)\n'),
        ("a.py", "f(\n    a=1,\n    b=2,\n)\n", (3, 3), "f(a=1, b=2)\n"),
        ("a.py", "x = a + b\n", (1, 1), "x = (\n    a\n    + b\n)\n"),
        ("a.py", "from m import a, b\n", (1, 1), "from m import (\n    a,\n    b,\n)\n"),
        ("a.py", "if a:\n    b()\n", (1, 2), "if a:\n  b()\n  c()\n"),
        ("a.ts", "const f = x => a && b || c\n", (1, 1), "const f = (x) =>\n  (a && b) || c;\n"),
        ("a.js", "const a = {b: 'c'} // why\n", (1, 1), '/** Doc. */\nconst a = {\n  b: "c",\n};\n'),
        ("a.tsx", "const a = <p>one two</p>\n", (1, 1), "const a = (\n  <p>\n    one\n    two\n  </p>\n);\n"),
        ("a.go", "package a\nvar x = T{A: 1}\n", (2, 2), "package a\n\n// X is.\nvar x = T{\n\tA: 1,\n}\n"),
        ("a.rs", "fn f(a: u8) -> u8 { a }\n", (1, 1), "/// Doc.\nfn f(\n    a: u8,\n) -> u8 {\n    a\n}\n"),
        ("A.java", "class A {\n int f() { return 1; }\n}\n", (2, 2), "class A\n{\n int f()\n {\n  return 1;\n }\n}\n"),
        ("a.rb", "LIMIT = {a: 1} # why\n", (1, 1), "LIMIT = { a: 1 }\n"),
        ("a.json", '{"a": [1, 2]}\n', None, '{\n  "a": [\n    1,\n    2\n  ]\n}\n'),
        ("a.yaml", "db:\n  image: 'pg:16'\n", (2, 2), "db:\n    image: pg:16 # Why.\n"),
        ("a.py", "x = 1\ny = 2\n", (1, 1), "x = 1\ny = (\n"),
    ],
)
def test_comments_and_formatting_change_nothing(name, before, lines, after):
    assert still_stands(name, before, lines, after)


@pytest.mark.parametrize(
    ("name", "before", "lines", "after"),
    [
        ("a.py", "if a:\n    b()\n    c()\n", (1, 3), "if a:\n    b()\nc()\n"),
        ("a.py", "if a:\n    b()\n    c()\n", (3, 3), "if a:\n    b()\nc()\n"),
        ("a.py", "if a:\n    b()\n    c()\n", None, "if a:\n    b()\nc()\n"),
        ("a.py", "x = 60\n", (1, 1), "x = 60 * 5\n"),
        ("a.py", "x = a\n", (1, 1), "x = a.b\n"),
        ("a.py", "x = (a + b) * c\n", (1, 1), "x = a + b * c\n"),
        ("a.py", "x = (a,)\n", (1, 1), "x = (a)\n"),
        ("a.py", "x = 'a b'\n", (1, 1), "x = 'a  b'\n"),
        ("a.py", "x = 'a # b'\n", (1, 1), "x = 'a # c'\n"),
        ("a.py", "# Never retry.\nx = 1\n", (1, 1), "# Always retry.\nx = 1\n"),
        ("a.py", 'q = """\nselect a\nfrom t\n"""\n', (2, 2), 'q = """\nselect b\nfrom t\n"""\n'),
        ("a.js", "start()\nstop()\n", (1, 1), "/*\nstart()\n*/\nstop()\n"),
        ("a.js", "start()\nstop()\n", (1, 1), "stop(start())\n"),
        ("a.css", "a { width: 10px; color: #fff }\n", (1, 1), "a { width: 20px; color: #fff }\n"),
        ("a.yaml", "a:\n  b: 1\n  c: 2\n", (3, 3), "a:\n  b: 1\nc: 2\n"),
        ("a.yaml", "run: |\n  make a\n", (1, 2), "run: |\n  make b\n"),
        ("a.py", "if a:\n    x = 1\nif b:\n    x = 1\n", (2, 2), "if a:\n    x = 2\nif b:\n    x = 1\n"),
        ("a.txt", "x = 1 # a\n", (1, 1), "x = 1\n"),
    ],
)  # fmt: skip
def test_a_change_of_meaning_is_noticed(name, before, lines, after):
    assert not still_stands(name, before, lines, after)


@pytest.mark.parametrize(
    ("name", "text", "symbol", "lines"),
    [
        ("a.py", "class A:\n    def f(self): ...\n@cache\ndef f():\n    pass\n", "f", (3, 5)),
        ("a.py", "class A:\n    def f(self): ...\nclass B:\n    def f(self): ...\n", "B.f", (4, 4)),
        ("a.py", "print(LIMIT)\nLIMIT: int = 3\n", "LIMIT", (2, 2)),
        ("a.ts", "import { b } from 'b'\nexport const f = () => {\n  b()\n}\n", "f", (2, 4)),
        ("a.ts", "class A {\n  run() {}\n}\n", "A.run", (2, 2)),
        ("a.go", "package a\nfunc (s *A) F() {}\nfunc (s *B) F() {}\n", "B.F", (3, 3)),
        ("a.rs", "struct A;\nimpl A {\n    fn new() {}\n}\n", "A::new", (3, 3)),
        ("a.rs", "struct A;\nimpl A {\n    fn new() {}\n}\n", "A", (1, 1)),
        ("a.rb", "module M\n  class A\n    def ok?; end\n  end\nend\n", "A#ok?", (3, 3)),
        ("A.java", "class A {\n void f() {}\n void f(int a) {}\n}\n", "f", (2, 3)),
        ("a.kt", "class A {\n    fun f() = 1\n}\n", "f", (2, 2)),
        ("a.c", "int g(void);\nint *f(int a) {\n  return 0;\n}\n", "f", (2, 4)),
        ("a.json", '{"test": 1,\n"scripts": {"test": "x"}}', "scripts.test", (2, 2)),
        ("a.yaml", "services:\n  db:\n    image: pg\n  web: 1\n", "services.db", (2, 3)),
    ],
)
def test_a_definition_is_found_by_its_name(name, text, symbol, lines):
    assert Source.of(text.encode(), name).definition(symbol).lines == lines


def test_a_symbol_is_followed_through_moves_until_it_changes(project):
    def evidence():
        (item,) = project.memory.show(claim).evidence
        return item.ref, item.state

    project.write("a.py", WAIT)
    claim = project.store("The pause is a minute", evidence=["a.py#wait"], kind="fact")
    project.commit()
    assert [item.id for item in project.memory.recall("", file="a.py").items] == [claim]

    project.git("mv", "a.py", "b.py")
    project.commit()
    assert evidence() == ("b.py#wait", "fresh")
    project.write("b.py", "def other():\n    return 1\n")
    project.write("tests/fake.py", "def wait():\n    return 0\n")
    assert evidence() == ("a.py#wait", "missing")
    project.write("time/c.py", "class Clock:\n    def wait():\n        return 60\n")
    assert evidence() == ("time/c.py#wait", "fresh")

    project.memory.confirm(claim)
    project.commit()
    project.write("time/c.py", "class Clock:\n    def wait():\n        return 300\n")
    assert evidence() == ("time/c.py#wait", "changed")
    assert project.json("show", claim)["changes"] == ["time/c.py#wait has changed.", "  - return 60", "  + return 300"]
    assert not project.memory.confirm(claim).stale


def test_a_symbol_that_is_not_there_is_no_evidence(project):
    project.write("a.py", WAIT)

    assert "Not found: a.py#pause" in project.memory.remember("It waits", kind="fact", evidence=["a.py#pause"]).reason
    assert project.memory.remember("It waits", evidence=["../a.py#wait"]).outcome == "refused"
